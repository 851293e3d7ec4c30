package dev.latchkey.redis;

import dev.latchkey.spi.Batcher;
import dev.latchkey.spi.StoreContext;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;

/**
 * Limits how many of Redlock's elections run at once.
 *
 * <p>Each node takes calls in order. A burst of acquires would keep renewals waiting until their
 * leases ended, and would outdate its own proposed tokens, at the cost of a second round each.
 */
final class Turnstile {
  /** Two full batches for each node, so that none runs short of work. */
  private static final int AT_ONCE = 256;

  private final Batcher<CompletionStage<?>, Boolean> turns;

  Turnstile(StoreContext context) {
    turns = Batcher.create(context, 1, AT_ONCE, Turnstile::giveTurn);
  }

  /**
   * Starts an election in its turn, or fails if none comes within the store timeout. Once started,
   * only the election ends the result, so that the caller can keep two from overlapping.
   *
   * @param election is given a way to end its turn before it ends itself
   */
  <T> CompletionStage<T> inTurn(Function<Runnable, CompletionStage<T>> election) {
    CompletableFuture<Boolean> ended = new CompletableFuture<>();
    return turns
        .submit(ended)
        .thenCompose(turn -> election.apply(() -> ended.complete(true)))
        .whenComplete((result, failure) -> ended.complete(true));
  }

  private static CompletionStage<?> giveTurn(List<Batcher.Call<CompletionStage<?>, Boolean>> one) {
    one.get(0).complete(true);
    return one.get(0).input();
  }
}
