package dev.latchkey.spi.record;

import dev.latchkey.Guarantee;
import dev.latchkey.spi.Durations;
import java.time.Duration;
import java.util.Set;

/** What the kit must know of a {@link RecordStore}. Immutable. */
public final class RecordTraits {
  /** Has room for the longest name and two requests with the longest descriptions. */
  private static final int LEAST_MAX_BYTES = 8_000;

  private static final Duration MILLISECOND = Duration.ofMillis(1);
  private static final Duration HOUR = Duration.ofHours(1);

  private final int maxBytes;
  private final Set<Guarantee> guarantees;
  private final Duration clockTick;
  private final Duration clockMargin;
  private final Duration pollInterval;
  private final int maxCalls;

  private RecordTraits(
      int maxBytes,
      Set<Guarantee> guarantees,
      Duration clockTick,
      Duration clockMargin,
      Duration pollInterval,
      int maxCalls) {
    this.maxBytes = maxBytes;
    this.guarantees = guarantees;
    this.clockTick = clockTick;
    this.clockMargin = clockMargin;
    this.pollInterval = pollInterval;
    this.maxCalls = maxCalls;
  }

  /**
   * Describes a store with one clock that counts milliseconds, whose waiters poll every 100 ms.
   *
   * @param maxBytes the longest text that a record can have: at least 8,000. It limits the length
   *     of a queue.
   * @param guarantees with {@link Guarantee#WAKES_WAITERS} only if {@link RecordStore#watch} works
   * @throws IllegalArgumentException if the size is too small, or no store of records can give one
   *     of the guarantees
   */
  public static RecordTraits of(int maxBytes, Set<Guarantee> guarantees) {
    if (maxBytes < LEAST_MAX_BYTES) {
      throw new IllegalArgumentException(
          "A record must have room for " + LEAST_MAX_BYTES + " bytes, not only " + maxBytes);
    }
    if (guarantees.contains(Guarantee.SURVIVES_CLOCK_JUMP)
        || guarantees.contains(Guarantee.TOKENS_SURVIVE_DATA_LOSS)) {
      throw new IllegalArgumentException(
          "Records expire by the store's wall clock and take their tokens from stored counters, so"
              + " they give neither SURVIVES_CLOCK_JUMP nor TOKENS_SURVIVE_DATA_LOSS");
    }
    return new RecordTraits(
        maxBytes,
        Set.copyOf(guarantees),
        MILLISECOND,
        Duration.ZERO,
        Duration.ofMillis(100),
        Integer.MAX_VALUE);
  }

  /**
   * Returns a copy for a store whose {@link RecordStore#time} is less exact. A dead client's
   * request then outlasts its lease by up to two ticks and the margin.
   *
   * @param tick the unit to which the time is rounded down, such as 1 s for an HTTP {@code Date}
   *     header: 1 ms to 1 h
   * @param margin the most by which the clocks of two of the store's servers differ: up to 1 h
   */
  public RecordTraits withClock(Duration tick, Duration margin) {
    return new RecordTraits(
        maxBytes,
        guarantees,
        check("clock's tick", tick, MILLISECOND),
        check("clock's margin", margin, Duration.ZERO),
        pollInterval,
        maxCalls);
  }

  /**
   * Returns a copy with another pause between the reads of a waiter that is next in line: 1 ms to 1
   * h. It reads more often just after the queue has moved, and at least once a second.
   */
  public RecordTraits withPollInterval(Duration interval) {
    return new RecordTraits(
        maxBytes,
        guarantees,
        clockTick,
        clockMargin,
        check("poll interval", interval, MILLISECOND),
        maxCalls);
  }

  /**
   * Returns a copy for a store that runs only so many calls at once, for want of more threads or
   * connections. The kit leaves a quarter of them, and at least one, to renewals, and a client
   * works on about as many names at a time.
   *
   * @param calls at least 2
   */
  public RecordTraits withMaxCalls(int calls) {
    if (calls < 2) {
      throw new IllegalArgumentException(
          "A store must run at least 2 calls at once, so that one is left for renewals, not "
              + calls);
    }
    return new RecordTraits(maxBytes, guarantees, clockTick, clockMargin, pollInterval, calls);
  }

  /** Returns the longest text that a record can have. */
  public int maxBytes() {
    return maxBytes;
  }

  /** Returns what the store survives. */
  public Set<Guarantee> guarantees() {
    return guarantees;
  }

  /** Returns the unit to which the store's time is rounded down. */
  public Duration clockTick() {
    return clockTick;
  }

  /** Returns the most by which the clocks of two of the store's servers differ. */
  public Duration clockMargin() {
    return clockMargin;
  }

  /** Returns the pause between the reads of a waiter that is next in line. */
  public Duration pollInterval() {
    return pollInterval;
  }

  /** Returns how many calls the store runs at once, which by default has no limit. */
  public int maxCalls() {
    return maxCalls;
  }

  private static Duration check(String what, Duration value, Duration least) {
    if (value.compareTo(least) < 0 || value.compareTo(HOUR) > 0) {
      throw new IllegalArgumentException(
          "The " + what + " must be from " + Durations.format(least) + " to 1h, not " + value);
    }
    return value;
  }
}
