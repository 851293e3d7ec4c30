package dev.latchkey.redis.internal.redlock;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.latchkey.internal.support.Stages;
import dev.latchkey.redis.internal.redlock.NodeGrants.Vote;
import dev.latchkey.redis.internal.script.Keys;
import dev.latchkey.redis.internal.script.Operation;
import dev.latchkey.redis.internal.transport.Reply;
import dev.latchkey.spi.Outcome;
import dev.latchkey.spi.Request;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Wins a majority of Redlock's nodes for one request.
 *
 * <p>The first round takes the nodes that are free, and reads where the others' queues end. If that
 * is no majority, the request joins every queue at one place, behind all those ends. Two majorities
 * share a node, so that is behind every request that was queued before. All queues then have one
 * order, and a request gives back any grant behind which an earlier one waits: a split vote ends in
 * favour of the earliest.
 *
 * <p>A majority becomes a grant once its counters have all reached the grant's token. The next
 * majority includes one of those nodes, and so gets a larger token.
 */
final class MajorityAcquire {
  /** How often a call starts over, after a split vote or a majority that had expired. */
  private static final int MAX_ROUNDS = 4;

  private static final long JITTER_MILLIS = 8;

  /** The end of one call, and if it is a grant, the nodes that have its token. */
  record Result(Outcome outcome, List<RedlockNode> confirmed) {
    Result(Outcome outcome) {
      this(outcome, List.of());
    }
  }

  private final Quorum quorum;
  private final Request request;
  private final NodeGrants grants;
  private final Consumer<Vote> onVote;

  private volatile long place;
  private volatile boolean over;

  /** Passes each node's grant to {@code onVote}, even if it comes after its round has ended. */
  MajorityAcquire(Quorum quorum, Request request, NodeGrants grants, Consumer<Vote> onVote) {
    this.quorum = quorum;
    this.request = request;
    this.grants = grants;
    this.onVote = onVote;
  }

  /** Takes the request as far as it can go now. Calls must not overlap. */
  CompletionStage<Result> run() {
    return round(1);
  }

  boolean isQueued() {
    return place != 0;
  }

  /** Sends nothing more. */
  void end() {
    over = true;
  }

  private CompletionStage<Result> round(int number) {
    List<Vote> votes = usableVotes();
    if (over) {
      return completedFuture(new Result(request.mayQueue() ? Outcome.gone() : Outcome.busy()));
    }
    if (votes.size() >= quorum.majority) {
      return confirm(votes, number);
    }
    long validUntil = validUntil();
    return quorum.admitting(this::poll).thenCompose(tally -> count(tally, validUntil, number));
  }

  private CompletionStage<Tally<Reply>> poll() {
    if (over) {
      // The survey before a second poll can outlast the request.
      return CompletableFuture.failedFuture(new IOException("The request was withdrawn"));
    }
    Operation vote =
        Operation.vote(
            keys(),
            request.id(),
            request.mode(),
            request.description(),
            place,
            quorum.proposeToken());
    // A waiter hears of later grants anyway. A single try must not say "busy" while it could win.
    Predicate<Tally<Reply>> isSettled =
        tally -> {
          int won = tally.count(Reply::isGranted);
          return request.mayQueue()
              || won >= quorum.majority
              || won + tally.pending() < quorum.majority;
        };
    return QuorumCall.impatient(quorum, isSettled)
        .ask(
            quorum.responsive(),
            node -> {
              grants.contact(node);
              CompletionStage<Reply> answer = node.run(vote);
              if (over) {
                // The release may have been sent just ahead of this vote.
                node.run(Operation.release(keys(), request.id(), 0, false));
              }
              return answer.thenApply(reply -> note(node, reply));
            });
  }

  private Reply note(RedlockNode node, Reply reply) {
    if (reply.isGranted()) {
      quorum.readClock(reply.number(3));
      onVote.accept(Vote.of(node, reply));
    } else {
      grants.remove(node);
    }
    return reply;
  }

  private CompletionStage<Result> count(Tally<Reply> tally, long validUntil, int round) {
    Result unanimous = withOneToken(tally, validUntil);
    if (unanimous != null) {
      return completedFuture(unanimous);
    }
    List<Vote> votes = usableVotes();
    if (votes.size() >= quorum.majority) {
      return confirm(votes, round);
    }
    if (!request.mayQueue()) {
      return votes.isEmpty() || round >= MAX_ROUNDS ? withdraw(tally) : tryAgain(round);
    }
    Stream<Reply> replies = tally.answers().values().stream();
    if (place == 0) {
      place =
          replies.mapToLong(reply -> reply.number(reply.isGranted() ? 3 : 1)).max().orElseThrow();
      return round(round);
    }
    giveBack(Vote::contested);
    long advisedMillis =
        replies
            .mapToLong(reply -> reply.isGranted() ? 0 : reply.number(2))
            .filter(millis -> millis > 0)
            .min()
            .orElse(0);
    return completedFuture(new Result(Outcome.queued(quorum.setup.checkWithin(advisedMillis))));
  }

  /**
   * Returns the grant if a majority gave the same token in this round: nothing is left to write.
   */
  private @Nullable Result withOneToken(Tally<Reply> tally, long validUntil) {
    List<Vote> votes = new ArrayList<>();
    tally
        .answers()
        .forEach(
            (node, reply) -> {
              if (reply.isGranted() && grants.counts(node, reply.number(1))) {
                votes.add(Vote.of(node, reply));
              }
            });
    for (Vote vote : votes) {
      List<RedlockNode> alike =
          votes.stream()
              .filter(other -> other.token() == vote.token() && other.span() == vote.span())
              .map(Vote::node)
              .toList();
      if (alike.size() >= quorum.majority) {
        return new Result(Outcome.granted(vote.token(), vote.span(), validUntil), alike);
      }
    }
    return null;
  }

  private CompletionStage<Result> confirm(List<Vote> votes, int round) {
    Vote top = Collections.max(votes, Comparator.comparingLong(Vote::token));
    Outcome granted = Outcome.granted(top.token(), top.span(), validUntil());
    Map<RedlockNode, CompletionStage<Reply>> writes = new LinkedHashMap<>();
    for (Vote vote : votes) {
      // Whatever comes of the write, only the node can say which token it has now.
      grants.remove(vote.node());
      Operation write =
          Operation.confirm(keys(), request.id(), vote.token(), top.token(), top.span());
      writes.put(vote.node(), vote.node().run(write));
    }
    // A voter may have fallen silent since it voted. The next round can find a majority without it.
    return QuorumCall.impatient(quorum, writes.size() - quorum.minority(), quorum::hasDecided)
        .ask(List.copyOf(writes.keySet()), writes::get)
        .thenCompose(
            tally -> {
              if (quorum.agrees(tally)) {
                return completedFuture(new Result(granted, tally.nodes(Reply::isOk)));
              }
              return round < MAX_ROUNDS
                  ? round(round + 1)
                  : CompletableFuture.failedFuture(
                      new IOException("Redlock's nodes did not keep their grants"));
            });
  }

  /** Rivals that split the vote would otherwise all hear "busy" from a lock that nobody holds. */
  private CompletionStage<Result> tryAgain(int round) {
    giveBack(vote -> true);
    return Stages.afterJitter(
        quorum.setup.context(), JITTER_MILLIS * round, () -> round(round + 1));
  }

  private void giveBack(Predicate<Vote> chosen) {
    for (Vote vote : grants.giveBack(chosen)) {
      vote.node().run(Operation.giveBack(keys(), request.id(), vote.token(), place));
    }
  }

  /** Clears the nodes that granted or have yet to answer, and waits for the former only. */
  private CompletionStage<Result> withdraw(Tally<Reply> tally) {
    end();
    Operation release = Operation.release(keys(), request.id(), 0, false);
    for (RedlockNode node : quorum.nodes) {
      if (grants.wasContacted(node) && !tally.answers().containsKey(node)) {
        node.run(release);
      }
    }
    return Stages.all(tally.nodes(Reply::isGranted).stream().map(node -> node.run(release)))
        .thenApply(cleared -> new Result(Outcome.busy()));
  }

  /** Leaves out nodes that have stalled since they voted, which could not confirm a token. */
  private List<Vote> usableVotes() {
    List<Vote> votes = grants.counted();
    if (!votes.isEmpty()) {
      List<RedlockNode> responsive = quorum.responsive();
      votes.removeIf(vote -> !responsive.contains(vote.node()));
    }
    return votes;
  }

  private long validUntil() {
    return quorum.setup.validUntil(quorum.setup.context().nanoTime());
  }

  private Keys.Group keys() {
    return quorum.setup.keys().lock(request.name());
  }
}
