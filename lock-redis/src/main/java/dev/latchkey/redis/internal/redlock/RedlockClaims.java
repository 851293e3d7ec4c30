package dev.latchkey.redis.internal.redlock;

import dev.latchkey.internal.support.Stages;
import dev.latchkey.redis.internal.script.Operation;
import dev.latchkey.redis.internal.transport.Reply;
import dev.latchkey.spi.ClaimStore;
import dev.latchkey.spi.NamePage;
import dev.latchkey.spi.StoredClaim;
import java.io.IOException;
import java.time.Duration;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Claims on a majority of Redlock's nodes. Rivals that split the vote back off and try again. */
final class RedlockClaims implements ClaimStore {
  private static final int MAX_ROUNDS = 8;
  private static final long JITTER_MILLIS = 10;

  private final Quorum quorum;
  private final RedlockViews views;
  private final AtomicLong attempts = new AtomicLong();

  RedlockClaims(Quorum quorum, RedlockViews views) {
    this.quorum = quorum;
    this.views = views;
  }

  @Override
  public CompletionStage<Boolean> take(String name, String id, Duration keep, String description) {
    return quorum.admitting(() -> round(key(name), Operation.claimant(id, description), keep, 1));
  }

  @Override
  public CompletionStage<Optional<StoredClaim>> inspect(String name) {
    return quorum.askAll(Operation.inspectClaim(key(name))).thenApply(this::merge);
  }

  @Override
  public CompletionStage<NamePage> list(String prefix, @Nullable String cursor) {
    return views.list(quorum.setup.keys().ofClaims(), prefix, cursor);
  }

  /** A node that is down keeps its copy, a minority unless a recovery later spreads it. */
  @Override
  public CompletionStage<Boolean> clear(String name, String id) {
    return inspect(name)
        .thenCompose(
            found ->
                found.filter(claim -> claim.id().equals(id)).isPresent()
                    ? quorum
                        .askAll(Operation.clearClaim(key(name), id))
                        .thenApply(tally -> tally.count(Reply::isOk) > 0)
                    : CompletableFuture.completedFuture(false));
  }

  /** A name is free if a majority says so. Otherwise its claim is the one that most nodes have. */
  private Optional<StoredClaim> merge(Tally<Reply> tally) {
    if (tally.count(reply -> reply.status().equals("gone")) >= quorum.majority) {
      return Optional.empty();
    }
    List<StoredClaim> copies =
        tally.answers().values().stream().flatMap(reply -> reply.toClaim().stream()).toList();
    List<String> ids = copies.stream().map(StoredClaim::id).toList();
    return copies.stream()
        .max(Comparator.comparingInt(copy -> Collections.frequency(ids, copy.id())));
  }

  private String key(String name) {
    return quorum.setup.keys().claim(name);
  }

  private CompletionStage<Boolean> round(String key, String claimant, Duration keep, int number) {
    long attempt = attempts.incrementAndGet();
    Operation claim = Operation.claim(key, claimant, attempt, keep);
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
              asked.forEach(node -> node.run(Operation.unclaim(key, claimant, attempt)));
              if (failure != null) {
                return CompletableFuture.<Boolean>failedFuture(failure);
              }
              // A rival that outlasts every round has the rest of its majority on nodes now down.
              return hasRival(tally) || number == MAX_ROUNDS
                  ? CompletableFuture.completedFuture(false)
                  : Stages.afterJitter(
                      quorum.setup.context(),
                      JITTER_MILLIS * number,
                      () -> round(key, claimant, keep, number + 1));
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
