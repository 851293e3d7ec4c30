package dev.latchkey.internal.admin;

import dev.latchkey.ClaimInfo;
import dev.latchkey.LockMode;
import dev.latchkey.Participant;
import dev.latchkey.internal.client.Descriptions;
import dev.latchkey.spi.Occupant;
import dev.latchkey.spi.StoredClaim;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Optional;
import java.util.OptionalLong;

/** A claim with its description read. */
final class DescribedClaim implements ClaimInfo {
  /** The field that a claim's description has beyond a request's: its period in milliseconds. */
  static final String KEEP = "keep";

  /** In an id, the rest is the note. */
  static final char BEFORE_NOTE = '.';

  private final String name;
  private final StoredClaim stored;
  private final Participant claimant;
  private final Instant readAt = Instant.now();

  DescribedClaim(String name, StoredClaim stored) {
    this.name = name;
    this.stored = stored;
    this.claimant =
        new StoredParticipant(Occupant.of(stored.id(), LockMode.EXCLUSIVE, stored.description()));
  }

  @Override
  public String name() {
    return name;
  }

  @Override
  public String id() {
    return stored.id();
  }

  @Override
  public Optional<String> note() {
    int mark = id().indexOf(BEFORE_NOTE);
    return mark < 0 ? Optional.empty() : Optional.of(id().substring(mark + 1));
  }

  @Override
  public Optional<String> owner() {
    return claimant.owner();
  }

  @Override
  public Optional<String> host() {
    return claimant.host();
  }

  @Override
  public OptionalLong pid() {
    return claimant.pid();
  }

  @Override
  public Optional<String> thread() {
    return claimant.thread();
  }

  @Override
  public Optional<Instant> since() {
    return claimant.since().or(() -> endByStore().flatMap(end -> period().map(end::minus)));
  }

  @Override
  public Optional<Instant> until() {
    return endByStore().or(() -> claimant.since().flatMap(start -> period().map(start::plus)));
  }

  @Override
  public Optional<Duration> period() {
    return Optional.ofNullable(Descriptions.parse(stored.description()).get(KEEP))
        .filter(millis -> millis.matches("\\d{1,15}"))
        .map(millis -> Duration.ofMillis(Long.parseLong(millis)))
        .or(stored::period);
  }

  @Override
  public String toString() {
    return stored.description().isEmpty() ? "an unknown client" : claimant.toString();
  }

  private Optional<Instant> endByStore() {
    return stored.timeLeft().map(left -> readAt.plus(left).truncatedTo(ChronoUnit.MILLIS));
  }
}
