package dev.latchkey.internal.record;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.latchkey.spi.StoreContext;
import dev.latchkey.spi.record.RecordStore;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;

/** Makes the calls to the store, brings their answers to the loop, and knows how long they take. */
final class StoreCalls {
  private static final long SHORTEST_TRIP_NANOS = MILLISECONDS.toNanos(1);

  private final RecordStore store;
  private final StoreContext context;
  private final SplittableRandom random;
  private long roundTripNanos = SHORTEST_TRIP_NANOS;

  StoreCalls(RecordStore store, StoreContext context) {
    this.store = store;
    this.context = context;
    this.random = new SplittableRandom(context.clientId().hashCode());
  }

  /** Makes a call that ends in a later task of the loop, even if the store throws or is silent. */
  <T> CompletionStage<T> send(Function<RecordStore, CompletionStage<T>> call) {
    long sentAt = context.nanoTime();
    CompletionStage<T> reply;
    try {
      reply = call.apply(store);
    } catch (RuntimeException | Error e) {
      // Even an error: every later call for the same key waits for this one to end.
      reply = CompletableFuture.failedFuture(e);
    }
    return context
        .bounded(reply)
        .thenApply(
            answer -> {
              roundTripNanos = Math.max(SHORTEST_TRIP_NANOS, context.nanoTime() - sentAt);
              return answer;
            });
  }

  /** Returns how long the call that was answered last took. */
  long roundTripNanos() {
    return roundTripNanos;
  }

  /** Returns a time from zero to a limit, which keeps clients from calling in step. */
  long jitter(long limitNanos) {
    return random.nextLong(limitNanos + 1);
  }
}
