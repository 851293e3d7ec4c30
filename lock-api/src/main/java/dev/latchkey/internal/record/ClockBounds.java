package dev.latchkey.internal.record;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

/**
 * Bounds the store's time from samples of it and the client's monotonic clock.
 *
 * <p>Where a store has several clocks, its time is that of the one that is furthest ahead. So no
 * sample is ahead of it, and none is behind it by more than the margin. Each sample narrows the
 * bounds, and they widen as time passes, since the client's clock may run at another speed.
 *
 * <p>A sample outside the bounds means that some clock has jumped or is wrong, and nobody can say
 * which. Until the samples have agreed again for a while, nothing counts as expired, and deadlines
 * are set by whichever clock was furthest ahead.
 */
final class ClockBounds {
  /** Clocks may differ in speed by one part in this many. */
  private static final int DRIFT_DIVISOR = 100;

  private final long tickNanos;
  private final long marginNanos;
  private final long distrustNanos;

  // The store's time was between these at the client's time boundedAt. All are in nanoseconds.
  private long lower;
  private long upper;
  private long boundedAt;

  /** The highest upper bound that has been contradicted since the clock was last trusted. */
  private long disputedUpper;

  private long trustFrom;
  private boolean sampled;

  /** Whether at least two samples agree, and none has disagreed of late. */
  private boolean trusted;

  ClockBounds(long tickNanos, long marginNanos, long distrustNanos) {
    this.tickNanos = tickNanos;
    this.marginNanos = marginNanos;
    this.distrustNanos = distrustNanos;
  }

  /** Returns whether there is a sample yet. */
  boolean isSampled() {
    return sampled;
  }

  /**
   * Adds a time that the store read between two times of the client, the second being now. Returns
   * whether it is the first contradiction for a while.
   */
  boolean add(long storeMillis, long sentAt, long now) {
    long sampleLower = MILLISECONDS.toNanos(storeMillis);
    long sampleUpper = sampleLower + tickNanos + marginNanos + atMost(now - sentAt);
    lower += atLeast(now - boundedAt);
    upper += atMost(now - boundedAt);
    disputedUpper += atMost(now - boundedAt);
    boundedAt = now;
    if (sampled && sampleLower <= upper && lower <= sampleUpper) {
      lower = Math.max(lower, sampleLower);
      upper = Math.min(upper, sampleUpper);
      trusted = now >= trustFrom;
      return false;
    }
    boolean firstContradiction = sampled && now >= trustFrom;
    if (sampled) {
      disputedUpper = trusted ? upper : Math.max(disputedUpper, upper);
      trustFrom = now + distrustNanos;
    }
    lower = sampleLower;
    upper = sampleUpper;
    sampled = true;
    trusted = false;
    return firstContradiction;
  }

  StoreTime at(long now) {
    long elapsed = now - boundedAt;
    long latest = (trusted ? upper : Math.max(upper, disputedUpper)) + atMost(elapsed);
    return new StoreTime(
        now,
        trusted ? NANOSECONDS.toMillis(lower + atLeast(elapsed)) : 0,
        NANOSECONDS.toMillis(latest) + 1);
  }

  /** Returns the least time that passes on one clock while so much passes on the other. */
  static long atLeast(long nanos) {
    return nanos - nanos / DRIFT_DIVISOR;
  }

  /** Returns the most time that passes on one clock while so much passes on the other. */
  static long atMost(long nanos) {
    return nanos + nanos / (DRIFT_DIVISOR - 1);
  }
}
