package dev.latchkey.tck.history;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.latchkey.LockClient;
import dev.latchkey.LockHandle;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;

/** A flood of acquires from one worker, on names of its own, beside many holds. */
final class Burst {
  /** The line of a worker's input that starts one. */
  static final String ORDER = "burst";

  private static final int ACQUIRES = 1_500;

  /** One grant in this many is kept until the burst ends, and so has to be renewed during it. */
  private static final int KEPT_SHARE = 5;

  private Burst() {}

  /** Starts a burst that ends by itself after {@code length}. */
  static void start(LockClient client, String stem, Duration length) {
    for (int i = 0; i < ACQUIRES; i++) {
      var request = client.lock(stem + "-" + i).acquireAsync(length);
      if (i % KEPT_SHARE == 0) {
        Executor later =
            CompletableFuture.delayedExecutor(length.toNanos(), NANOSECONDS, Runnable::run);
        request.thenAcceptAsync(LockHandle::releaseAsync, later);
      } else {
        request.thenAccept(LockHandle::releaseAsync);
      }
    }
  }
}
