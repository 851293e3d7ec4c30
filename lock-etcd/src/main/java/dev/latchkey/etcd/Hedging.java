package dev.latchkey.etcd;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.latchkey.spi.StoreContext;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Supplier;

/**
 * Sends a call again while it is unanswered, and takes the first answer. A short lease would run
 * out before a call on a silent connection has timed out. So would one whose keep-alive a follower
 * has passed on to a stalled leader: it waits for that leader even after the next is elected.
 */
final class Hedging {
  private static final int PAUSES_IN_A_LEASE = 8;

  /** Shorter, a healthy store would get many calls twice. */
  private static final Duration SHORTEST_PAUSE = Duration.ofMillis(250);

  private Hedging() {}

  /** Returns how long a call goes unanswered before it is first sent again. */
  static Duration pause(StoreContext context) {
    Duration share = context.lease().dividedBy(PAUSES_IN_A_LEASE);
    return share.compareTo(SHORTEST_PAUSE) > 0 ? share : SHORTEST_PAUSE;
  }

  /** Runs a call that is safe to repeat, for the store timeout at most. */
  static <T> CompletionStage<T> call(StoreContext context, Supplier<CompletionStage<T>> command) {
    CompletableFuture<T> first = new CompletableFuture<>();
    send(context, command, first, pause(context));
    return context.bounded(first).whenComplete((reply, failure) -> first.cancel(false));
  }

  /** The pause stays the same: the first repeat often comes just before an election ends. */
  private static <T> void send(
      StoreContext context,
      Supplier<CompletionStage<T>> command,
      CompletableFuture<T> first,
      Duration pause) {
    if (first.isDone()) {
      return;
    }
    completedFuture(command)
        .thenCompose(Supplier::get)
        .whenComplete(
            (reply, failure) -> {
              if (failure == null) {
                first.complete(reply);
              } else {
                first.completeExceptionally(failure);
              }
            });
    StoreContext.Scheduled next =
        context.schedule(pause, () -> send(context, command, first, pause));
    first.whenComplete((reply, failure) -> next.cancel());
  }
}
