package dev.latchkey.redis.internal.transport;

import dev.latchkey.internal.support.Stages;
import dev.latchkey.spi.Blocking;
import dev.latchkey.spi.Failures;
import dev.latchkey.spi.StoreContext;
import java.time.Duration;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;

/** The blocking steps of opening a store, which share one deadline. */
public final class Opening {
  private Opening() {}

  /**
   * Returns the {@link System#nanoTime()} by which the servers must have answered. Ask once the
   * driver is set up: a starved JVM takes seconds to load it, which is not the servers' fault.
   */
  public static long deadline(StoreContext context) {
    return System.nanoTime() + context.connectTimeout().toNanos();
  }

  /** Blocks for a step of opening a store. A timeout is tried again while there is time. */
  public static <T> T await(String what, long deadlineNanos, Supplier<CompletionStage<T>> step) {
    CompletionStage<T> previous = null;
    while (true) {
      CompletionStage<T> current = Stages.attempt(step);
      try {
        return Blocking.get(current, Duration.ofNanos(deadlineNanos - System.nanoTime()));
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        throw RedisErrors.cannotOpen(what, e);
      } catch (TimeoutException e) {
        throw RedisErrors.cannotOpen(what, new TimeoutException("it did not answer in time"));
      } catch (ExecutionException e) {
        if (Failures.unwrap(e) instanceof IllegalArgumentException mistake) {
          throw new IllegalArgumentException(
              "Cannot use " + what + ": " + mistake.getMessage(), mistake);
        }
        if (current.equals(previous) || Failures.find(e, TimeoutException.class).isEmpty()) {
          throw RedisErrors.cannotOpen(what, e);
        }
        previous = current;
      }
    }
  }
}
