package dev.latchkey.internal.support;

import dev.latchkey.LockUnavailableException;
import dev.latchkey.spi.Blocking;
import dev.latchkey.spi.Failures;
import dev.latchkey.spi.StoreContext;
import dev.latchkey.spi.StoreRefusedException;
import java.time.Duration;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;

/** The bounded waits of opening and closing a store. They block the user's thread, in real time. */
public final class StoreLifecycle {
  private static final long RETRY_MILLIS = 100;

  private StoreLifecycle() {}

  /**
   * Repeats a call until the store answers it. Runs {@code close} and throws if it refuses, or
   * stays out of reach for the connect timeout.
   *
   * @param where the store and its addresses, for the message
   */
  public static void connect(
      String where, StoreContext context, Supplier<CompletionStage<?>> call, Runnable close) {
    long deadline = System.nanoTime() + context.connectTimeout().toNanos();
    Throwable cause = new TimeoutException("no answer");
    try {
      while (deadline - System.nanoTime() > 0) {
        try {
          Blocking.get(call.get(), Duration.ofNanos(deadline - System.nanoTime()));
          return;
        } catch (ExecutionException e) {
          cause = Failures.unwrap(e);
        }
        if (cause instanceof StoreRefusedException) {
          break;
        }
        Thread.sleep(RETRY_MILLIS);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      cause = e;
    } catch (TimeoutException ignored) {
      // The failure before this one, if any, says more.
    }
    close.run();
    throw new LockUnavailableException(
        "Cannot connect to " + where + ": " + Failures.describe(cause), cause);
  }

  /** Waits for some tidying up that the store would otherwise do by itself, later. */
  public static void awaitBriefly(CompletionStage<?> tidying, StoreContext context) {
    try {
      Blocking.get(tidying, context.storeTimeout().dividedBy(2));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } catch (ExecutionException | TimeoutException ignored) {
      // Left to the store.
    }
  }
}
