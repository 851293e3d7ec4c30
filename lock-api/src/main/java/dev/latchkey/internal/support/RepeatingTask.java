package dev.latchkey.internal.support;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.latchkey.spi.StoreContext;
import java.time.Duration;
import java.util.concurrent.CompletionStage;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/** Runs a task again and again on the client's timer, each run after the last has ended. */
public final class RepeatingTask {
  private RepeatingTask() {}

  /**
   * Repeats a task until it is not wanted or the client is closed.
   *
   * @param pause comes before the first run, and after one that throws or fails
   * @param task gives the pause before its next run
   */
  public static void start(
      StoreContext context,
      Duration pause,
      BooleanSupplier isWanted,
      Supplier<CompletionStage<Duration>> task) {
    context.schedule(
        pause,
        new Runnable() {
          @Override
          public void run() {
            if (isWanted.getAsBoolean()) {
              completedFuture(task)
                  .thenCompose(Supplier::get)
                  .exceptionally(failure -> pause)
                  .thenAccept(next -> context.schedule(next, this));
            }
          }
        });
  }
}
