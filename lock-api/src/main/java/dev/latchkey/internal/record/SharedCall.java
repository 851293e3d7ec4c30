package dev.latchkey.internal.record;

import dev.latchkey.spi.StoreContext;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A call whose answer serves everyone who asks within some time of its start, unless it fails. */
final class SharedCall<T> {
  private final StoreContext context;
  private final long maxAgeNanos;
  private final Supplier<CompletionStage<T>> call;
  private @Nullable CompletableFuture<T> latest;
  private long startedAt;

  /** A future runs its dependents last first, which would reverse the order of requests. */
  private List<CompletableFuture<T>> waiting = List.of();

  SharedCall(StoreContext context, long maxAgeNanos, Supplier<CompletionStage<T>> call) {
    this.context = context;
    this.maxAgeNanos = maxAgeNanos;
    this.call = call;
  }

  CompletableFuture<T> get() {
    long now = context.nanoTime();
    if (latest == null || latest.isCompletedExceptionally() || now - startedAt > maxAgeNanos) {
      startedAt = now;
      latest = start();
    }
    if (latest.isDone()) {
      return latest;
    }
    CompletableFuture<T> answer = new CompletableFuture<>();
    waiting.add(answer);
    return answer;
  }

  private CompletableFuture<T> start() {
    CompletableFuture<T> started = new CompletableFuture<>();
    List<CompletableFuture<T>> served = new ArrayList<>(List.of(started));
    waiting = served;
    call.get()
        .whenComplete(
            (answer, failure) -> {
              for (CompletableFuture<T> one : served) {
                if (failure == null) {
                  one.complete(answer);
                } else {
                  one.completeExceptionally(failure);
                }
              }
              served.clear();
            });
    return started;
  }
}
