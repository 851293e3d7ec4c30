package dev.latchkey.redis.internal.transport;

import dev.latchkey.internal.support.Stages;
import dev.latchkey.spi.StoreContext;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;
import org.redisson.client.RedisClient;

/**
 * Keeps one connection to a server: opens it on demand, and replaces it if it breaks or is silent.
 *
 * <p>Silence alone may mean a slow network or a busy server, where a new connection would only add
 * work and lose the replies on their way. So a silent connection is replaced only once a second one
 * has had an answer and the first still has had none.
 */
public final class Reconnector {
  private static final Duration RECONNECT_PAUSE = Duration.ofMillis(50);

  /** A hold is renewed with two thirds of its lease left, so this leaves time for several tries. */
  private static final int SILENCES_PER_LEASE = 10;

  private static final long SHORTEST_SILENCE_NANOS = 50_000_000;

  private final StoreContext context;
  private final Endpoint endpoint;
  private final Function<Pipeline, CompletionStage<?>> greeting;
  private final long longestSilenceNanos;

  /** The latest connection, or the attempt to open it. */
  private CompletableFuture<Pipeline> current =
      CompletableFuture.failedFuture(new IOException("Unused"));

  /** Completes with the connection once everything submitted so far has been written to it. */
  private CompletableFuture<Pipeline> tail = current;

  private volatile long nextConnectNanos;
  private volatile boolean closed;

  /**
   * Creates a connector that uses no connection before the stage from {@code greeting} succeeds.
   */
  public Reconnector(
      StoreContext context, Endpoint endpoint, Function<Pipeline, CompletionStage<?>> greeting) {
    this.context = context;
    this.endpoint = endpoint;
    this.greeting = greeting;
    long shareOfLease = context.lease().toNanos() / SILENCES_PER_LEASE;
    this.longestSilenceNanos =
        Math.max(
            SHORTEST_SILENCE_NANOS, Math.min(shareOfLease, context.storeTimeout().toNanos() / 2));
  }

  /** Runs an action on the connection, after those of earlier calls. */
  public synchronized <T> CompletableFuture<T> use(Function<Pipeline, CompletionStage<T>> action) {
    if (tail.isCompletedExceptionally() || (tail.isDone() && !tail.join().isOpen())) {
      current = connect();
      tail = current;
    }
    CompletableFuture<Pipeline> ready = tail;
    CompletableFuture<CompletionStage<T>> started = ready.thenApply(action);
    if (!started.isDone()) {
      tail = started.handle((stage, failure) -> ready).thenCompose(Function.identity());
    }
    return started
        .thenCompose(Function.identity())
        .exceptionallyCompose(e -> CompletableFuture.failedFuture(RedisErrors.translate(e)));
  }

  public boolean isClosed() {
    return closed;
  }

  /** Fails every call at once, also those that wait for a connection to open. */
  public void close() {
    CompletableFuture<Pipeline> last;
    synchronized (this) {
      closed = true;
      last = current;
    }
    last.completeExceptionally(closedError());
    last.thenAccept(Pipeline::close);
  }

  private CompletableFuture<Pipeline> connect() {
    if (closed) {
      return CompletableFuture.failedFuture(closedError());
    }
    CompletableFuture<Pipeline> connected = new CompletableFuture<>();
    CompletionStage<Pipeline> opening =
        context.nanoTime() < nextConnectNanos
            ? Stages.after(context, RECONNECT_PAUSE, () -> open(greeting))
            : Stages.attempt(() -> open(greeting));
    opening.whenComplete(
        (pipeline, failure) -> {
          if (failure != null) {
            nextConnectNanos = context.nanoTime() + RECONNECT_PAUSE.toNanos();
            connected.completeExceptionally(failure);
          } else if (connected.complete(pipeline)) {
            watch(pipeline, longestSilenceNanos);
          } else {
            pipeline.close();
          }
        });
    return connected;
  }

  private CompletionStage<Pipeline> open(Function<Pipeline, CompletionStage<?>> firstCalls) {
    CompletionStage<Pipeline> opening =
        endpoint.connect(context, client -> open(client, firstCalls), Pipeline::close);
    return closingOnFailure(context.bounded(opening), opening);
  }

  private CompletionStage<Pipeline> open(
      RedisClient client, Function<Pipeline, CompletionStage<?>> firstCalls) {
    return Pipeline.open(client, context.storeTimeout())
        .thenCompose(
            made ->
                closingOnFailure(
                    Stages.attempt(() -> firstCalls.apply(made).thenApply(answered -> made)),
                    CompletableFuture.completedFuture(made)));
  }

  private static CompletionStage<Pipeline> closingOnFailure(
      CompletionStage<Pipeline> step, CompletionStage<Pipeline> opened) {
    return step.whenComplete(
        (done, failure) -> {
          if (failure != null) {
            opened.thenAccept(Pipeline::close);
          }
        });
  }

  private void watch(Pipeline pipeline, long delayNanos) {
    context.schedule(
        Duration.ofNanos(delayNanos),
        () -> {
          if (!pipeline.isOpen()) {
            return;
          }
          long nanosLeft = longestSilenceNanos - pipeline.silenceNanos();
          if (nanosLeft > 0) {
            watch(pipeline, nanosLeft);
          } else {
            tryToReplace(pipeline);
          }
        });
  }

  private void tryToReplace(Pipeline silent) {
    // When a stalled server resumes, it answers both. The PING gives the older reply time to land.
    Stages.attempt(
            () ->
                open(
                    pipeline ->
                        greeting.apply(pipeline).thenCompose(done -> pipeline.send("PING"))))
        .whenComplete(
            (spare, failure) -> {
              if (failure != null) {
                watch(silent, longestSilenceNanos);
              } else if (swap(silent, spare)) {
                silent.close();
                watch(spare, longestSilenceNanos);
              } else {
                spare.close();
                watch(silent, longestSilenceNanos);
              }
            });
  }

  private synchronized boolean swap(Pipeline silent, Pipeline spare) {
    // Pipelines are replaced only once they are closed, so an open one is still the current one.
    if (closed || !silent.isOpen() || silent.silenceNanos() < longestSilenceNanos) {
      return false;
    }
    current = CompletableFuture.completedFuture(spare);
    tail = current;
    return true;
  }

  private static IOException closedError() {
    return new IOException("The connection to Redis is closed");
  }
}
