package dev.latchkey.internal.time;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.util.Random;

/** Pauses between retries: doubling, and random, so that clients do not all return at once. */
public final class Backoff {
  private static final long FIRST_NANOS = MILLISECONDS.toNanos(10);

  /** A longer limit spares a sick store, and delays the recovery by as much. */
  private static final long LONGEST_NANOS = MILLISECONDS.toNanos(500);

  private final Random random;
  private long ceiling = FIRST_NANOS;

  /** Starts with the shortest pause. */
  public Backoff(Random random) {
    this.random = random;
  }

  /** Returns the next pause. */
  public long nextNanos() {
    long pause = random.nextLong(ceiling / 2, ceiling);
    ceiling = Math.min(LONGEST_NANOS, ceiling * 2);
    return pause;
  }

  /** Starts again with the shortest pause. */
  public void reset() {
    ceiling = FIRST_NANOS;
  }
}
