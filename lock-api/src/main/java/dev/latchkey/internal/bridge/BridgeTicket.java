package dev.latchkey.internal.bridge;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import dev.latchkey.LockMode;
import dev.latchkey.internal.client.Context;
import dev.latchkey.spi.Outcome;
import dev.latchkey.spi.Release;
import dev.latchkey.spi.Renewal;
import dev.latchkey.spi.Ticket;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * One request in both stores. It asks the old store first, and the new one only while it holds the
 * old, so two bridged requests cannot each hold one half.
 */
final class BridgeTicket implements Ticket {
  private final Context context;
  private final Ticket older;
  private final Ticket newer;

  /** The engine's timeout spans several calls here, so it may call again before they have ended. */
  private CompletableFuture<Outcome> acquiring = completedFuture(Outcome.gone());

  private long askedAt;
  private boolean askedNewer;
  private boolean isQueuedInNewer;
  private @Nullable String waitingDescription;
  private boolean releasing;

  BridgeTicket(Context context, Ticket older, Ticket newer) {
    this.context = context;
    this.older = older;
    this.newer = newer;
  }

  @Override
  public CompletionStage<Outcome> acquire() {
    if (releasing) {
      return completedFuture(Outcome.gone());
    }
    if (!acquiring.isDone()) {
      // Any other answer to the call in flight is too old to prove anything to the one who asks
      // now.
      return acquiring.thenCompose(
          late ->
              isFreshGrant(late)
                  ? completedFuture(late)
                  : failedFuture(new TimeoutException("the bridged stores are slow to answer")));
    }
    // On a slow link every call may outlast the engine's timeout, so a late grant must count.
    if (acquiring.isCompletedExceptionally() || !isFreshGrant(acquiring.join())) {
      askedAt = context.nanoTime();
      acquiring = context.ask(older::acquire).thenCompose(this::afterOlder);
    }
    return acquiring;
  }

  @Override
  public CompletionStage<Renewal> renew() {
    CompletableFuture<Renewal> first = context.ask(older::renew);
    CompletableFuture<Renewal> second = context.ask(newer::renew);
    CompletableFuture<Renewal> both =
        first.thenCombine(
            second,
            (a, b) ->
                a.isGone() || b.isGone()
                    ? Renewal.gone()
                    : Renewal.validUntil(Math.min(a.validUntilNanos(), b.validUntilNanos())));
    // One store's "gone" is final, whatever becomes of the other's call.
    for (CompletableFuture<Renewal> half : List.of(first, second)) {
      half.thenAccept(
          renewal -> {
            if (renewal.isGone()) {
              both.complete(renewal);
            }
          });
    }
    return both;
  }

  @Override
  public CompletionStage<Void> amend(LockMode mode, String description) {
    return CompletableFuture.allOf(
        context.ask(() -> older.amend(mode, description)),
        context.ask(() -> newer.amend(mode, description)));
  }

  @Override
  public CompletionStage<Void> describeWaiting(String description) {
    waitingDescription = description;
    return context.ask(() -> (isQueuedInNewer ? newer : older).describeWaiting(description));
  }

  @Override
  public CompletionStage<?> whenWanted() {
    return CompletableFuture.anyOf(
        older.whenWanted().toCompletableFuture(), newer.whenWanted().toCompletableFuture());
  }

  @Override
  public CompletionStage<Boolean> raiseTokenFloor(long floor) {
    return context
        .ask(() -> older.raiseTokenFloor(floor))
        .thenCombine(context.ask(() -> newer.raiseTokenFloor(floor)), Boolean::logicalAnd);
  }

  @Override
  public CompletionStage<Release> release() {
    releasing = true;
    return acquiring.handle((outcome, failure) -> true).thenCompose(ended -> releaseBoth());
  }

  /** Returns whether an answer is a grant with more than half of its time left. */
  private boolean isFreshGrant(Outcome outcome) {
    long now = context.nanoTime();
    return outcome.kind() == Outcome.Kind.GRANTED
        && outcome.validUntilNanos() - now > now - askedAt;
  }

  private CompletionStage<Release> releaseBoth() {
    releasing = true;
    CompletableFuture<Release> second =
        askedNewer ? context.ask(newer::release) : completedFuture(Release.RELEASED);
    return context
        .ask(older::release)
        .thenCombine(second, (a, b) -> a == Release.NOT_FOUND ? a : b);
  }

  private CompletionStage<Outcome> afterOlder(Outcome old) {
    if (old.kind() != Outcome.Kind.GRANTED) {
      // Having lost the old half, it must not keep its place in the new store.
      return completedFuture(askedNewer ? Outcome.gone() : old);
    }
    if (releasing) {
      return completedFuture(Outcome.gone());
    }
    askedNewer = true;
    return context.ask(newer::acquire).thenCompose(fresh -> afterNewer(old, fresh));
  }

  private CompletionStage<Outcome> afterNewer(Outcome old, Outcome fresh) {
    return switch (fresh.kind()) {
      case GRANTED -> releasing ? completedFuture(Outcome.gone()) : join(old, fresh);
      case QUEUED -> {
        boolean hasMoved = !isQueuedInNewer;
        isQueuedInNewer = true;
        if (hasMoved && waitingDescription != null && !releasing) {
          describeWaiting(waitingDescription);
        }
        // Asking again is also what renews the old half.
        Duration renewOld =
            Duration.ofNanos(Math.max(0, old.validUntilNanos() - context.nanoTime()) / 3);
        yield completedFuture(
            Outcome.queued(Collections.min(List.of(renewOld, fresh.checkWithin()))));
      }
      // The engine does not release a busy request, so this fails, and is retried, unless both are
      // clear.
      case BUSY -> releaseBoth().thenApply(released -> Outcome.busy());
      case GONE -> completedFuture(fresh);
    };
  }

  /** Takes the larger token, and has the other store go above it before anyone can use it. */
  private CompletionStage<Outcome> join(Outcome old, Outcome fresh) {
    long token = Math.max(old.token(), fresh.token());
    int span = Math.min(old.span(), fresh.span());
    Outcome grant =
        Outcome.granted(token, span, Math.min(old.validUntilNanos(), fresh.validUntilNanos()));
    Ticket behind = old.token() < fresh.token() ? older : newer;
    return context
        .ask(() -> behind.raiseTokenFloor(token + span - 1))
        .thenApply(raised -> raised ? grant : Outcome.gone());
  }
}
