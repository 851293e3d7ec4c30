package dev.latchkey.internal.engine;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.latchkey.internal.client.Context;
import dev.latchkey.internal.time.Nanos;
import java.time.Duration;
import java.time.temporal.ChronoUnit;

/** When one acquire call stops waiting, and how long it may then take to find out why and leave. */
final class Deadline {
  private static final Duration ENDLESS = ChronoUnit.CENTURIES.getDuration();

  // These two together stay under the second by which a call may overrun its deadline.
  static final long LAST_LOOK_NANOS = MILLISECONDS.toNanos(750);
  private static final long CLEAN_UP_NANOS = MILLISECONDS.toNanos(150);

  /** What the store is given for a last look, however late this process comes to ask. */
  private static final long LATE_LOOK_NANOS = MILLISECONDS.toNanos(250);

  private final long start;
  private final long end;
  private final long storeTimeoutNanos;
  private long lookEnd;

  Deadline(Context context, Duration wait) {
    this.start = context.nanoTime();
    this.end = wait.compareTo(ENDLESS) > 0 ? Nanos.NEVER : Nanos.plus(start, Nanos.of(wait));
    this.storeTimeoutNanos = context.storeTimeout().toNanos();
    this.lookEnd = Nanos.plus(end, LAST_LOOK_NANOS);
  }

  long start() {
    return start;
  }

  long end() {
    return end;
  }

  boolean isSingleAttempt() {
    return end == start;
  }

  /** Keeps a pause of this process, up to {@code now}, from being reported as an outage. */
  void allowForPause(long now) {
    lookEnd = Math.max(lookEnd, now + LATE_LOOK_NANOS);
  }

  /** Returns when to stop expecting the answer to a last look that begins now. */
  long lastLookEnd(long now) {
    long bounded = now + storeTimeoutNanos;
    return isSingleAttempt() ? bounded : Math.min(bounded, lookEnd);
  }

  /**
   * Returns when a call that has failed now stops waiting for the store to hear that it has left.
   */
  long cleanUpEnd(long now) {
    long latest = isSingleAttempt() ? start + storeTimeoutNanos : lookEnd;
    return Math.max(now, Math.min(latest, now + LAST_LOOK_NANOS)) + CLEAN_UP_NANOS;
  }
}
