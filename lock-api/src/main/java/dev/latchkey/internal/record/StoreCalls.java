package dev.latchkey.internal.record;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.latchkey.spi.StoreContext;
import dev.latchkey.spi.record.RecordStore;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;

/**
 * Makes the calls to the store, brings their answers to the loop, and knows how long they take.
 *
 * <p>A provider with a few connections serves its calls in order, so a renewal would wait there
 * behind a burst of acquires. The backlog is therefore kept here, where a renewal can pass it. The
 * number of other calls in flight grows while answers are prompt, and shrinks while they are not.
 * Each failure halves it, since the store may be throttling this client.
 */
final class StoreCalls {
  /** Which calls go first. */
  enum Priority {
    /** Sent at once: a holder's call, or a sample of the clock. */
    HOLD,
    RELEASE,
    OTHER
  }

  private static final int FIRST_WINDOW = 16;
  private static final int SMALLEST_WINDOW = 4;
  private static final long SHORTEST_TRIP_NANOS = MILLISECONDS.toNanos(1);

  private final RecordStore store;
  private final StoreContext context;
  private final SplittableRandom random;
  private final long promptNanos;
  private final int largestWindow;
  private final Queue<Runnable> releases = new ArrayDeque<>();
  private final Queue<Runnable> others = new ArrayDeque<>();
  private int window = FIRST_WINDOW;
  private int inFlight;
  private long roundTripNanos = SHORTEST_TRIP_NANOS;

  StoreCalls(RecordStore store, StoreContext context, int maxCalls) {
    this.store = store;
    this.largestWindow = maxCalls - Math.max(1, maxCalls / 4);
    this.context = context;
    this.random = new SplittableRandom(context.clientId().hashCode());
    this.promptNanos =
        Math.min(context.lease().toNanos() / 12, context.storeTimeout().toNanos() / 2);
  }

  <T> CompletionStage<T> send(Function<RecordStore, CompletionStage<T>> call) {
    return send(Priority.OTHER, call);
  }

  /** Makes a call that ends in a later task of the loop, even if the store throws or is silent. */
  <T> CompletionStage<T> send(Priority priority, Function<RecordStore, CompletionStage<T>> call) {
    if (priority == Priority.HOLD) {
      return sendNow(call);
    }
    long giveUpAt = context.nanoTime() + context.storeTimeout().toNanos();
    CompletableFuture<Boolean> turn = new CompletableFuture<>();
    CompletionStage<T> reply =
        turn.thenCompose(
            come ->
                context.nanoTime() < giveUpAt
                    ? sendInWindow(call)
                    : context.bounded(
                        CompletableFuture.<T>failedFuture(
                            new TimeoutException("earlier calls to the store have not ended"))));
    (priority == Priority.RELEASE ? releases : others).add(() -> turn.complete(true));
    fillWindow();
    return reply;
  }

  private void fillWindow() {
    while (inFlight < Math.min(window, largestWindow) && hasBacklog()) {
      (releases.isEmpty() ? others : releases).remove().run();
    }
  }

  private boolean hasBacklog() {
    return !releases.isEmpty() || !others.isEmpty();
  }

  private <T> CompletionStage<T> sendInWindow(Function<RecordStore, CompletionStage<T>> call) {
    long sentAt = context.nanoTime();
    inFlight++;
    return sendNow(call)
        .whenComplete(
            (answer, failure) -> {
              inFlight--;
              window = Math.min(window, largestWindow);
              if (failure != null) {
                window = Math.max(SMALLEST_WINDOW, window / 2);
              } else if (context.nanoTime() - sentAt > promptNanos) {
                window = Math.max(SMALLEST_WINDOW, window - 1);
              } else if (!hasBacklog()) {
                // The link may be slower by the next burst.
                window = Math.max(FIRST_WINDOW, Math.min(window, 2 * inFlight));
              } else {
                window++;
              }
              fillWindow();
            });
  }

  private <T> CompletionStage<T> sendNow(Function<RecordStore, CompletionStage<T>> call) {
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
