package dev.latchkey.internal.support;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Keeps one call in flight, whose answer serves all who ask meanwhile. Thread-safe.
 *
 * @param <T> the call's answer
 */
public final class SingleFlight<T extends @Nullable Object> {
  private final boolean keepsAnswer;
  private @Nullable CompletableFuture<T> latest;

  /** Starts with no call in flight. */
  public SingleFlight() {
    this(false);
  }

  private SingleFlight(boolean keepsAnswer) {
    this.keepsAnswer = keepsAnswer;
  }

  /** Returns one whose first answer also serves all who ask later. Only a failure is repeated. */
  public static <T> SingleFlight<T> untilItSucceeds() {
    return new SingleFlight<>(true);
  }

  /** Gives the answer of the call in flight, or else makes this one, with no lock held. */
  public CompletionStage<T> share(Supplier<CompletionStage<T>> call) {
    CompletableFuture<Void> start = new CompletableFuture<>();
    CompletableFuture<T> shared;
    synchronized (this) {
      if (latest == null || (keepsAnswer ? latest.isCompletedExceptionally() : latest.isDone())) {
        latest = start.thenCompose(now -> call.get());
      }
      shared = latest;
    }
    start.complete(null);
    return shared;
  }
}
