package dev.latchkey.internal.record;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.latchkey.Guarantee;
import dev.latchkey.spi.record.RecordTraits;

/** Decides when a client's first waiter for a name reads the record again. */
final class Polling {
  /** Just after the queue has moved, the next in line reads this many times as often. */
  private static final int SPEED_UP = 16;

  /** For each so many requests ahead, a waiter pauses for one more interval. */
  private static final int PLACES_PER_INTERVAL = 4;

  private final RecordTraits traits;
  private int lastPlace = -1;
  private long movedAt;

  Polling(RecordTraits traits) {
    this.traits = traits;
  }

  long pauseNanos(LockRecord record, int place, StoreTime now) {
    if (place != lastPlace) {
      lastPlace = place;
      movedAt = now.nanos();
    }
    long interval = traits.pollInterval().toNanos();
    if (traits.guarantees().contains(Guarantee.WAKES_WAITERS)) {
      // Nobody announces an expiry.
      long firstDeadline = Long.MAX_VALUE;
      for (Entry ahead : record.entries().subList(0, place)) {
        firstDeadline = Math.min(firstDeadline, ahead.deadline());
      }
      return Math.max(interval, MILLISECONDS.toNanos(firstDeadline - now.earliest()));
    }
    long eager = Math.max(interval / SPEED_UP * place, (now.nanos() - movedAt) / 2);
    return Math.min(eager, interval * (1 + place / PLACES_PER_INTERVAL));
  }
}
