package dev.latchkey.redis.internal.redlock;

import dev.latchkey.LockMode;
import dev.latchkey.internal.support.Stages;
import dev.latchkey.redis.internal.redlock.NodeGrants.Vote;
import dev.latchkey.redis.internal.script.Keys;
import dev.latchkey.redis.internal.script.Operation;
import dev.latchkey.redis.internal.transport.Reply;
import dev.latchkey.spi.Renewal;
import dev.latchkey.spi.Request;
import java.io.IOException;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;

/**
 * A grant on a majority of Redlock's nodes. It spreads to the others as they become free, so that
 * it outlasts the next failure of a node.
 */
final class MajorityGrant {
  /** Ahead of every waiter, which then gives up any minority that it holds. */
  private static final long FRONT_OF_QUEUE = 1;

  final long token;
  final int span;

  private final Quorum quorum;
  private final Request request;
  private final NodeGrants grants;

  /**
   * The nodes known to have had this grant. A new grant from one of them shows that this one was
   * removed there, so it is taken over only after a majority has renewed without that node.
   */
  private final BitSet members = new BitSet();

  private volatile LockMode mode;
  private volatile String description;
  private volatile boolean released;

  MajorityGrant(Quorum quorum, Request request, NodeGrants grants, MajorityAcquire.Result won) {
    this.quorum = quorum;
    this.request = request;
    this.grants = grants;
    this.token = won.outcome().token();
    this.span = won.outcome().span();
    this.mode = request.mode();
    this.description = request.description();
    won.confirmed().forEach(node -> members.set(node.index));
  }

  /** Makes one more node's grant part of this one. */
  void adopt(Vote vote) {
    RedlockNode node = vote.node();
    if (!released
        && grants.counts(node, Math.min(token, vote.token()))
        && setMember(node, true)
        && vote.token() != token) {
      node.run(Operation.confirm(keys(), request.id(), vote.token(), token, span));
    }
  }

  CompletionStage<Renewal> renew() {
    long validUntil = quorum.setup.validUntil(quorum.setup.context().nanoTime());
    Keys.Group fewest = quorum.setup.keys().toRenew(request.name(), mode);
    Operation renew = Operation.renew(fewest, request.id(), token);
    Map<RedlockNode, CompletionStage<Reply>> replies = new LinkedHashMap<>();
    quorum.responsive().forEach(node -> replies.put(node, node.run(renew)));
    return quorum
        .askToAgree(List.copyOf(replies.keySet()), replies::get)
        .thenApply(
            tally -> {
              if (!isHeld(tally)) {
                return Renewal.gone();
              }
              replies.forEach((node, reply) -> reply.thenAccept(said -> spread(node, said)));
              return Renewal.validUntil(validUntil);
            });
  }

  CompletionStage<Void> amend(LockMode newMode, String newDescription) {
    if (newMode == LockMode.SHARED) {
      mode = newMode;
    }
    description = newDescription;
    return ask(Operation.amend(keys(), request.id(), token, newMode, newDescription))
        .thenAccept(held -> {});
  }

  CompletionStage<Boolean> raiseTokenFloor(long floor) {
    return Stages.attempt(() -> ask(Operation.raiseAbove(keys(), request.id(), token, floor)));
  }

  /** Spreads no further. */
  void end() {
    released = true;
  }

  private CompletionStage<Boolean> ask(Operation operation) {
    return quorum
        .askToAgree(quorum.responsive(), node -> node.run(operation))
        .thenApply(this::isHeld);
  }

  private boolean isHeld(Tally<Reply> tally) {
    if (quorum.hasDecided(tally)) {
      return quorum.agrees(tally);
    }
    throw new CompletionException(
        new IOException(
            "Only "
                + tally.count(Reply::isOk)
                + " of Redlock's "
                + quorum.nodes.size()
                + " nodes confirmed the hold"));
  }

  private void spread(RedlockNode node, Reply renewal) {
    setMember(node, renewal.isOk());
    if (renewal.isOk() || released) {
      return;
    }
    grants.contact(node);
    node.run(Operation.vote(keys(), request.id(), mode, description, FRONT_OF_QUEUE, 0))
        .thenAccept(
            reply -> {
              if (released) {
                node.run(Operation.release(keys(), request.id(), 0, false));
              } else if (reply.isGranted()) {
                adopt(Vote.of(node, reply));
              }
            });
  }

  /** Returns whether this is a change. */
  private synchronized boolean setMember(RedlockNode node, boolean member) {
    boolean changed = members.get(node.index) != member;
    members.set(node.index, member);
    return changed;
  }

  private Keys.Group keys() {
    return quorum.setup.keys().lock(request.name());
  }
}
