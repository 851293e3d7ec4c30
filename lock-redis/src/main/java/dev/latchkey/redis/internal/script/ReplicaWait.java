package dev.latchkey.redis.internal.script;

import dev.latchkey.redis.internal.transport.Pipeline;
import dev.latchkey.redis.internal.transport.Reply;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;

/** Holds back the replies that a caller would rely on until enough replicas have the writes. */
final class ReplicaWait {
  private ReplicaWait() {}

  /** Sends one WAIT for a batch, once all its scripts have run: one may have been sent twice. */
  static List<CompletableFuture<Reply>> after(
      List<CompletableFuture<Reply>> replies,
      List<Operation> operations,
      Pipeline pipeline,
      StoreSetup setup) {
    IntPredicate isPromise =
        i -> {
          CompletableFuture<Reply> reply = replies.get(i);
          return operations.get(i).promises()
              && !reply.isCompletedExceptionally()
              && (reply.join().isOk() || reply.join().isGranted());
        };
    CompletableFuture<?> replicated =
        CompletableFuture.allOf(replies.toArray(CompletableFuture<?>[]::new))
            .handle((all, failure) -> IntStream.range(0, replies.size()).anyMatch(isPromise))
            .thenCompose(
                needed -> needed ? await(pipeline, setup) : CompletableFuture.completedFuture(0L));
    return IntStream.range(0, replies.size())
        .mapToObj(
            i ->
                replies
                    .get(i)
                    .thenCompose(
                        reply ->
                            isPromise.test(i)
                                ? replicated.thenApply(enough -> reply)
                                : replies.get(i)))
        .toList();
  }

  private static CompletableFuture<Long> await(Pipeline pipeline, StoreSetup setup) {
    // WAIT blocks the connection, so it gets only part of the time. Zero would mean for ever.
    long millis = Math.max(1, setup.context().storeTimeout().toMillis() / 3);
    return pipeline
        .sendBlocking(Duration.ofMillis(millis), "WAIT", setup.replicas(), millis)
        .thenApply(
            answer -> {
              long count = (Long) answer;
              if (count < setup.replicas()) {
                throw new CompletionException(
                    new IOException(
                        "Only "
                            + count
                            + " of "
                            + setup.replicas()
                            + " replicas of "
                            + pipeline
                            + " confirmed the write within "
                            + millis
                            + "ms"));
              }
              return count;
            });
  }
}
