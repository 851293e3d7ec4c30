package dev.latchkey.internal.support;

import dev.latchkey.spi.Batcher;
import dev.latchkey.spi.StoreContext;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Steps that providers take with stages and batches. */
public final class Stages {
  private Stages() {}

  /** Gives the results of some stages in order, once all have ended. */
  public static <T> CompletionStage<List<T>> all(Stream<? extends CompletionStage<T>> stages) {
    List<CompletableFuture<T>> futures = stages.map(CompletionStage::toCompletableFuture).toList();
    return CompletableFuture.allOf(futures.toArray(CompletableFuture<?>[]::new))
        .thenApply(done -> futures.stream().map(CompletableFuture::join).toList());
  }

  /** Returns the call's stage, or a failed one if it throws. */
  public static <T> CompletionStage<T> attempt(Supplier<? extends CompletionStage<T>> call) {
    try {
      return call.get();
    } catch (RuntimeException e) {
      return CompletableFuture.failedFuture(e);
    }
  }

  /** Makes a call after a random pause, so that rivals that collided do not collide again. */
  public static <T> CompletionStage<T> afterJitter(
      StoreContext context, long mostMillis, Supplier<CompletionStage<T>> call) {
    long millis = ThreadLocalRandom.current().nextLong(1, mostMillis + 1);
    return after(context, Duration.ofMillis(millis), call);
  }

  /** Makes a call after a pause. */
  public static <T> CompletionStage<T> after(
      StoreContext context, Duration pause, Supplier<CompletionStage<T>> call) {
    CompletableFuture<Boolean> due = new CompletableFuture<>();
    context.schedule(pause, () -> due.complete(true));
    return due.thenCompose(now -> call.get());
  }

  /** Fails the calls of a transaction if it fails, and leaves the rest of their batch alone. */
  public static <I, O> CompletionStage<Void> orFail(
      List<Batcher.Call<I, O>> calls, CompletionStage<Void> transaction) {
    return transaction.exceptionally(
        failure -> {
          calls.forEach(call -> call.fail(failure));
          return null;
        });
  }

  /**
   * Splits a batch, in order, into transactions that each have a key once at most. The entries made
   * by one transaction share a revision, so two in one queue would share their tokens.
   */
  public static <T> Stream<List<T>> transactions(List<T> batch, Function<T, String> keyOf) {
    List<List<T>> transactions = new ArrayList<>();
    Map<String, Integer> uses = new HashMap<>();
    for (T call : batch) {
      int index = uses.merge(keyOf.apply(call), 1, Integer::sum) - 1;
      if (index == transactions.size()) {
        transactions.add(new ArrayList<>());
      }
      transactions.get(index).add(call);
    }
    return transactions.stream();
  }
}
