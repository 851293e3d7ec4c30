package dev.latchkey.spi;

import dev.latchkey.internal.time.Nanos;
import dev.latchkey.internal.time.Uninterruptibly;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * Waits for a stage as {@code ReentrantLock} waits for a lock: the thread parks, and does nothing
 * else. Use it wherever a user's thread waits.
 *
 * <p>The waits of {@link CompletableFuture} are unfit for that. On a ForkJoin worker they run the
 * pool's other tasks on the waiting thread, where those would re-enter its locks. They also ask the
 * pool for a spare thread, and throw {@code RejectedExecutionException} once it has none left.
 */
public final class Blocking {
  private Blocking() {}

  /** Returns or throws as {@link CompletableFuture#join} does. An interrupt stays set. */
  public static <T extends @Nullable Object> T join(CompletionStage<T> stage) {
    CompletableFuture<T> future = stage.toCompletableFuture();
    Uninterruptibly.await(future, Nanos.NEVER);
    return future.join();
  }

  /** Returns or throws as the timed {@link CompletableFuture#get} does. Any limit is legal. */
  public static <T extends @Nullable Object> T get(CompletionStage<T> stage, Duration limit)
      throws InterruptedException, ExecutionException, TimeoutException {
    CompletableFuture<T> future = stage.toCompletableFuture();
    long nanos = Nanos.of(limit);
    if (!future.isDone() && !Uninterruptibly.forEnd(future, nanos == Nanos.NEVER).await(nanos)) {
      throw new TimeoutException("no answer within " + Durations.format(limit));
    }
    return future.get();
  }
}
