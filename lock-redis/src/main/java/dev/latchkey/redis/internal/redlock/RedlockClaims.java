package dev.latchkey.redis.internal.redlock;

import dev.latchkey.internal.support.Stages;
import dev.latchkey.redis.internal.script.Operation;
import dev.latchkey.redis.internal.transport.Reply;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;

/** Claims on a majority of Redlock's nodes. Rivals that split the vote back off and try again. */
final class RedlockClaims {
  private static final int MAX_ROUNDS = 8;
  private static final long JITTER_MILLIS = 10;

  private final Quorum quorum;
  private final AtomicLong attempts = new AtomicLong();

  RedlockClaims(Quorum quorum) {
    this.quorum = quorum;
  }

  CompletionStage<Boolean> claim(String name, String id, Duration keep) {
    return quorum.admitting(() -> round(quorum.setup.keys().claim(name), id, keep, 1));
  }

  private CompletionStage<Boolean> round(String key, String id, Duration keep, int number) {
    long attempt = attempts.incrementAndGet();
    Operation claim = Operation.claim(key, id, attempt, keep);
    long deadlineNanos = quorum.setup.validUntil(quorum.setup.context().nanoTime());
    List<RedlockNode> asked = quorum.responsive();
    return QuorumCall.<Reply>impatient(quorum, tally -> quorum.agrees(tally) || hasRival(tally))
        .ask(asked, node -> node.run(claim))
        .thenApply(tally -> inTime(tally, deadlineNanos))
        .handle(
            (tally, failure) -> {
              if (failure == null && quorum.agrees(tally)) {
                return CompletableFuture.completedFuture(true);
              }
              // A minority left behind would stand in others' way for the whole period.
              asked.forEach(node -> node.run(Operation.unclaim(key, id, attempt)));
              if (failure != null) {
                return CompletableFuture.<Boolean>failedFuture(failure);
              }
              // A rival that outlasts every round has the rest of its majority on nodes now down.
              return hasRival(tally) || number == MAX_ROUNDS
                  ? CompletableFuture.completedFuture(false)
                  : Stages.afterJitter(
                      quorum.setup.context(),
                      JITTER_MILLIS * number,
                      () -> round(key, id, keep, number + 1));
            })
        .thenCompose(Function.identity());
  }

  /**
   * Refuses a majority that took longer than a lease to gather. In that time a node can vote,
   * restart, and be given the claims of nodes that this claim has yet to reach.
   */
  private Tally<Reply> inTime(Tally<Reply> tally, long deadlineNanos) {
    if (quorum.agrees(tally) && quorum.setup.context().nanoTime() > deadlineNanos) {
      throw new CompletionException(
          new IOException("Redlock's nodes took longer than a lease to agree on a claim"));
    }
    return tally;
  }

  private boolean hasRival(Tally<Reply> tally) {
    return tally.answers().values().stream()
        .anyMatch(reply -> !reply.isOk() && tally.count(reply::equals) >= quorum.majority);
  }
}
