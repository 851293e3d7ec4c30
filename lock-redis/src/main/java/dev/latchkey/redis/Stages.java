package dev.latchkey.redis;

import dev.latchkey.spi.Blocking;
import dev.latchkey.spi.Failures;
import dev.latchkey.spi.StoreContext;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;
import java.util.function.Supplier;

/** What {@link CompletionStage} lacks. */
final class Stages {
  private Stages() {}

  /** Returns the call's stage, or a failed one if it throws. */
  static <T> CompletionStage<T> attempt(Supplier<? extends CompletionStage<T>> call) {
    try {
      return call.get();
    } catch (RuntimeException e) {
      return CompletableFuture.failedFuture(e);
    }
  }

  /** Makes a call for each item at once, and gives all the results in order. */
  static <I, T> CompletionStage<List<T>> forAll(
      List<I> items, Function<I, ? extends CompletionStage<T>> call) {
    List<CompletableFuture<T>> results =
        items.stream().map(item -> call.apply(item).toCompletableFuture()).toList();
    return CompletableFuture.allOf(results.toArray(CompletableFuture<?>[]::new))
        .thenApply(all -> results.stream().map(CompletableFuture::join).toList());
  }

  /** Makes a call after a random pause, so that rivals that collided do not collide again. */
  static <T> CompletionStage<T> afterJitter(
      StoreContext context, long mostMillis, Supplier<CompletionStage<T>> call) {
    long millis = ThreadLocalRandom.current().nextLong(1, mostMillis + 1);
    return after(context, Duration.ofMillis(millis), call);
  }

  static <T> CompletionStage<T> after(
      StoreContext context, Duration pause, Supplier<CompletionStage<T>> call) {
    CompletableFuture<Boolean> due = new CompletableFuture<>();
    context.schedule(pause, () -> due.complete(true));
    return due.thenCompose(now -> call.get());
  }

  /**
   * Returns the {@link System#nanoTime()} by which the servers must have answered. Ask once the
   * driver is set up: a starved JVM takes seconds to load it, which is not the servers' fault.
   */
  static long openingDeadline(StoreContext context) {
    return System.nanoTime() + context.connectTimeout().toNanos();
  }

  /** Blocks for a step of opening a store. A timeout is tried again while there is time. */
  static <T> T awaitOpening(String what, long deadlineNanos, Supplier<CompletionStage<T>> step) {
    CompletionStage<T> previous = null;
    while (true) {
      CompletionStage<T> current = attempt(step);
      try {
        return Blocking.get(current, Duration.ofNanos(deadlineNanos - System.nanoTime()));
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        throw RedisErrors.cannotOpen(what, e);
      } catch (TimeoutException e) {
        throw RedisErrors.cannotOpen(what, new TimeoutException("it did not answer in time"));
      } catch (ExecutionException e) {
        if (current.equals(previous) || Failures.find(e, TimeoutException.class).isEmpty()) {
          throw RedisErrors.cannotOpen(what, e);
        }
        previous = current;
      }
    }
  }
}
