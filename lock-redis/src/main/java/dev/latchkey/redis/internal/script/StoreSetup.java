package dev.latchkey.redis.internal.script;

import dev.latchkey.spi.StoreContext;
import java.time.Duration;

/**
 * What every part of one store needs to know.
 *
 * @param replicas how many replicas must have a grant before it is reported
 */
public record StoreSetup(
    StoreContext context, Deployment deployment, Keys keys, boolean redissonCompat, int replicas) {
  /** Redis rounds expiry times to the millisecond. */
  private static final long ROUNDING_NANOS = 2_000_000;

  public StoreSetup(
      StoreContext context, Deployment deployment, boolean redissonCompat, int replicas) {
    this(context, deployment, new Keys(context.namespace(), deployment), redissonCompat, replicas);
  }

  /**
   * Returns whether other libraries may lock these keys. None of them picks the default namespace.
   */
  public boolean expectsOthers() {
    return redissonCompat || !context.namespace().equals("latchkey");
  }

  /** Returns when a lease confirmed by a call ends, allowing 1% for the drift of clocks. */
  public long validUntil(long sentNanos) {
    long lease = context.lease().toNanos();
    return sentNanos + lease - lease / 100 - ROUNDING_NANOS;
  }

  /** Returns how soon a waiter asks again, given the script's advice, which is 0 for none. */
  public Duration checkWithin(long advisedMillis) {
    long keepPlace = context.lease().toMillis() / 3;
    return Duration.ofMillis(advisedMillis > 0 ? Math.min(advisedMillis, keepPlace) : keepPlace);
  }
}
