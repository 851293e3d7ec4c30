package dev.latchkey.jdbc.internal.store;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.time.Duration;
import java.util.Optional;

/**
 * How far a polling waiter is from its turn, and so how long it can sleep. In a long queue it asks
 * again when half of those ahead should have gone, so a wait costs a few reads however long it is.
 */
final class QueueDistance {
  /** A guess at one hand-off, until the queue has been seen to move. */
  private static final long FIRST_STEP_NANOS = MILLISECONDS.toNanos(1);

  private long ahead = -1;
  private long movedNanos;
  private long stepNanos = FIRST_STEP_NANOS;

  /** Returns whether the request may be next, so that only a call that can grant it will do. */
  synchronized boolean isNear() {
    return ahead == 0 || ahead == 1;
  }

  synchronized void saw(long nowAhead, long nowNanos) {
    if (nowAhead != ahead) {
      if (nowAhead < ahead) {
        stepNanos = (nowNanos - movedNanos) / (ahead - nowAhead);
      }
      ahead = nowAhead;
      movedNanos = nowNanos;
    }
  }

  /** Returns a pause that grows while the queue stands still, or nothing before the first count. */
  synchronized Optional<Duration> pause(long nowNanos) {
    return ahead < 0
        ? Optional.empty()
        : Optional.of(
            Duration.ofNanos(Math.max(0, ahead - 1) * stepNanos / 2 + (nowNanos - movedNanos) / 4));
  }
}
