package dev.latchkey.internal.engine;

import dev.latchkey.Deadlock;
import dev.latchkey.LockBusyException;
import dev.latchkey.LockDeadlockException;
import dev.latchkey.Participant;
import dev.latchkey.internal.admin.StoredParticipant;
import dev.latchkey.internal.client.LockSpec;
import dev.latchkey.internal.request.Requests;
import dev.latchkey.spi.Durations;
import dev.latchkey.spi.Occupant;
import dev.latchkey.spi.Printable;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/** Builds the error for a call that found its lock busy. */
final class BusyReport {
  private final LockSpec spec;
  private final String busyName;
  private final long waitedNanos;
  private List<Occupant> holders = List.of();

  BusyReport(LockSpec spec, String busyName, long waitedNanos) {
    this.spec = spec;
    this.busyName = busyName;
    this.waitedNanos = waitedNanos;
  }

  /** Asks the store who holds the name. The result never fails: the error can do without. */
  CompletableFuture<?> findHolders(Requests requests) {
    return requests
        .holdersOf(busyName)
        .thenAccept(snapshot -> holders = snapshot.holders())
        .exceptionally(unanswered -> null);
  }

  LockBusyException toError() {
    Participant holder = holders.isEmpty() ? null : new StoredParticipant(holders.get(0));
    return new LockBusyException(summary() + describe(holders), busyName, holder);
  }

  LockDeadlockException toError(Deadlock deadlock) {
    Participant holder =
        deadlock.members().stream()
            .flatMap(member -> Stream.ofNullable(member.holds().get(busyName)))
            .findFirst()
            .orElse(null);
    return new LockDeadlockException(summary() + ". " + deadlock, busyName, holder, deadlock);
  }

  private String summary() {
    return "Could not acquire "
        + spec
        + " after waiting "
        + Durations.format(Duration.ofNanos(waitedNanos));
  }

  private String describe(List<Occupant> found) {
    if (found.isEmpty()) {
      return "";
    }
    return ": "
        + (spec.names().size() == 1 ? "it" : Printable.quote(busyName))
        + " is held by "
        + new StoredParticipant(found.get(0))
        + (found.size() > 1 ? " and " + (found.size() - 1) + " more" : "");
  }
}
