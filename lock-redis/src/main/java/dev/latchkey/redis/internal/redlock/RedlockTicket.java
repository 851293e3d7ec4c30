package dev.latchkey.redis.internal.redlock;

import dev.latchkey.LockMode;
import dev.latchkey.redis.internal.redlock.NodeGrants.Vote;
import dev.latchkey.redis.internal.script.HandOff;
import dev.latchkey.redis.internal.script.Keys;
import dev.latchkey.redis.internal.script.Operation;
import dev.latchkey.redis.internal.script.WakeUpListener;
import dev.latchkey.spi.Outcome;
import dev.latchkey.spi.Release;
import dev.latchkey.spi.Renewal;
import dev.latchkey.spi.Request;
import dev.latchkey.spi.Ticket;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * One request on all of Redlock's nodes: an {@link MajorityAcquire}, and then a {@link
 * MajorityGrant}.
 */
final class RedlockTicket implements Ticket, WakeUpListener.Recipient {
  /** A release reaches the nodes at about one time, so the rest of a majority is worth a wait. */
  private static final Duration MORE_VOTES_WAIT = Duration.ofMillis(5);

  private final Quorum quorum;
  private final Request request;
  private final Map<String, RedlockTicket> open;
  private final NodeGrants grants;
  private final MajorityAcquire election;
  private final AtomicBoolean wakeIsDue = new AtomicBoolean();
  private final CompletableFuture<Boolean> wanted = new CompletableFuture<>();

  private volatile @Nullable CompletableFuture<Outcome> lastCall;
  private volatile @Nullable MajorityGrant grant;
  private volatile boolean released;

  RedlockTicket(Quorum quorum, Request request, Map<String, RedlockTicket> open) {
    this.quorum = quorum;
    this.request = request;
    this.open = open;
    this.grants = new NodeGrants(quorum.nodes.size());
    this.election = new MajorityAcquire(quorum, request, grants, this::onVote);
  }

  @Override
  public CompletionStage<Outcome> acquire() {
    if (quorum.setup.keys().isReserved(request.name())) {
      return CompletableFuture.failedFuture(Keys.reservedName());
    }
    // A call that the engine gave up on may still be giving votes back, so no other may count them.
    CompletableFuture<Outcome> call = lastCall;
    if (call != null && !call.isDone()) {
      return call;
    }
    MajorityGrant held = grant;
    if (held != null) {
      return held.renew()
          .thenApply(
              renewal ->
                  renewal.isGone()
                      ? Outcome.gone()
                      : Outcome.granted(held.token, held.span, renewal.validUntilNanos()));
    }
    if ((request.mayQueue() || request.mayBeRetained()) && !released) {
      open.put(request.id(), this);
    }
    call = election.run().thenApply(this::conclude).toCompletableFuture();
    lastCall = call;
    return call;
  }

  @Override
  public void onNews(int node, @Nullable HandOff handOff) {
    if (handOff == null) {
      request.wake();
    } else {
      onVote(new Vote(quorum.nodes.get(node), handOff.token(), handOff.span(), false));
    }
  }

  @Override
  public void onWanted() {
    wanted.complete(true);
  }

  @Override
  public CompletionStage<?> whenWanted() {
    return election.isQueued() ? CompletableFuture.completedFuture(true) : wanted;
  }

  @Override
  public CompletionStage<Renewal> renew() {
    return held().renew();
  }

  @Override
  public CompletionStage<Void> amend(LockMode mode, String description) {
    return held().amend(mode, description);
  }

  @Override
  public CompletionStage<Void> describeWaiting(String description) {
    Keys.Group keys = quorum.setup.keys().lock(request.name());
    return quorum
        .askAll(Operation.describeWaiting(keys, request.id(), description))
        .thenAccept(tally -> {});
  }

  @Override
  public CompletionStage<Boolean> raiseTokenFloor(long floor) {
    return held().raiseTokenFloor(floor);
  }

  @Override
  public CompletionStage<Release> release() {
    boolean isRepeat = released;
    released = true;
    open.remove(request.id());
    election.end();
    MajorityGrant held = grant;
    if (held != null) {
      held.end();
    }
    Operation release =
        Operation.release(quorum.setup.keys().lock(request.name()), request.id(), 0, false);
    // Nodes that were never asked have nothing, but count towards a majority that is clear.
    List<RedlockNode> responsive = quorum.responsive();
    return quorum
        .askMajority(
            quorum.nodes.stream()
                .filter(node -> grants.wasContacted(node) || responsive.contains(node))
                .toList(),
            node -> node.run(release))
        .thenApply(
            tally -> isRepeat || !quorum.refuses(tally) ? Release.RELEASED : Release.NOT_FOUND);
  }

  private Outcome conclude(MajorityAcquire.Result result) {
    if (result.outcome().kind() == Outcome.Kind.GRANTED) {
      MajorityGrant won = new MajorityGrant(quorum, request, grants, result);
      grant = won;
      grants.counted().forEach(won::adopt);
    } else if (result.outcome().kind() == Outcome.Kind.BUSY) {
      open.remove(request.id());
    }
    return result.outcome();
  }

  private void onVote(Vote vote) {
    boolean isNews = grants.add(vote);
    MajorityGrant held = grant;
    if (held != null) {
      held.adopt(vote);
    } else if (isNews && election.isQueued()) {
      wakeForVotes();
    }
  }

  private void wakeForVotes() {
    if (grants.counted().size() >= quorum.majority) {
      request.wake();
    } else if (!wakeIsDue.getAndSet(true)) {
      quorum
          .setup
          .context()
          .schedule(
              MORE_VOTES_WAIT,
              () -> {
                wakeIsDue.set(false);
                if (grant == null) {
                  request.wake();
                }
              });
    }
  }

  private MajorityGrant held() {
    return Objects.requireNonNull(grant, "The request has not been granted");
  }
}
