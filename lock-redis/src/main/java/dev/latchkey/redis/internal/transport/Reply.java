package dev.latchkey.redis.internal.transport;

import dev.latchkey.LockMode;
import dev.latchkey.spi.Occupant;
import dev.latchkey.spi.Snapshot;
import dev.latchkey.spi.StoredClaim;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** An array from Redis. That of an {@link Operation} starts with a status. */
public record Reply(List<?> fields) {
  public static Reply of(Object array) {
    return new Reply((List<?>) array);
  }

  public String status() {
    return text(0);
  }

  public boolean isOk() {
    return status().equals("ok");
  }

  public boolean isGranted() {
    return status().equals("granted");
  }

  public String text(int index) {
    return (String) fields.get(index);
  }

  public long number(int index) {
    return (Long) fields.get(index);
  }

  public Reply array(int index) {
    return of(fields.get(index));
  }

  /** Reads the reply to {@link Operation#inspect}. */
  public Snapshot toSnapshot() {
    return Snapshot.of(array(1).occupants(), array(2).occupants(), (int) number(3));
  }

  /** Reads the reply to {@link Operation#inspectClaim}. */
  public Optional<StoredClaim> toClaim() {
    if (!isOk()) {
      return Optional.empty();
    }
    StoredClaim claim = StoredClaim.of(text(1), text(2));
    return Optional.of(number(3) < 0 ? claim : claim.withTimeLeft(Duration.ofMillis(number(3))));
  }

  private List<Occupant> occupants() {
    return fields.stream().map(row -> of(row).toOccupant()).toList();
  }

  private Occupant toOccupant() {
    Occupant occupant =
        switch (text(1)) {
          case "F" -> Occupant.foreign(text(0), text(4));
          case "S" -> Occupant.of(text(0), LockMode.SHARED, text(4));
          default -> Occupant.of(text(0), LockMode.EXCLUSIVE, text(4));
        };
    occupant = number(2) > 0 ? occupant.withToken(number(2)) : occupant;
    return number(3) >= 0 ? occupant.withTimeLeft(Duration.ofMillis(number(3))) : occupant;
  }

  /** Returns the largest number in a reply to HVALS. */
  public static long largest(Object counters) {
    return of(counters).fields().stream()
        .mapToLong(counter -> Long.parseLong((String) counter))
        .max()
        .orElse(0);
  }
}
