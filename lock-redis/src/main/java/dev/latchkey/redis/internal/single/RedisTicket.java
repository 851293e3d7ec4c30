package dev.latchkey.redis.internal.single;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.latchkey.LockMode;
import dev.latchkey.internal.support.Stages;
import dev.latchkey.redis.internal.script.HandOff;
import dev.latchkey.redis.internal.script.Keys;
import dev.latchkey.redis.internal.script.Operation;
import dev.latchkey.redis.internal.script.WakeUpListener;
import dev.latchkey.redis.internal.transport.Reply;
import dev.latchkey.spi.Outcome;
import dev.latchkey.spi.Release;
import dev.latchkey.spi.Renewal;
import dev.latchkey.spi.Request;
import dev.latchkey.spi.Ticket;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** One request on one master. */
final class RedisTicket implements Ticket, WakeUpListener.Recipient {
  /** After a shorter hold, the moment before the next acquire is gap enough for other libraries. */
  private static final long LONG_HOLD_NANOS = 2_000_000;

  private static final long FIRST_POLL_MILLIS = 2;
  private static final long LONGEST_POLL_MILLIS = 100;

  /** The request's entry in the queue as last confirmed: by the server's clock, and by ours. */
  private record Place(long deadline, long validUntilNanos) {}

  private final RedisStore store;
  private final Request request;
  private final AtomicInteger acquires = new AtomicInteger();
  private final CompletableFuture<Boolean> wanted = new CompletableFuture<>();

  private volatile @Nullable Place place;
  private volatile @Nullable HandOff handOff;
  private volatile long token;
  private volatile long grantedNanos;
  private volatile boolean released;
  private volatile boolean watchesRedisson;
  private volatile String foreignHolder = "";
  private volatile long pollMillis;

  RedisTicket(RedisStore store, Request request) {
    this.store = store;
    this.request = request;
  }

  String name() {
    return request.name();
  }

  @Override
  public CompletionStage<Outcome> acquire() {
    if (store.setup.keys().isReserved(request.name())) {
      return CompletableFuture.failedFuture(Keys.reservedName());
    }
    acquires.incrementAndGet();
    store.inUse.put(request.id(), this);
    Outcome handed = takeHandOff();
    if (handed != null) {
      return completedFuture(handed);
    }
    Operation.Intent intent = Operation.Intent.TRY;
    if (place != null || token != 0) {
      intent = Operation.Intent.STAY;
    } else if (request.mayQueue()) {
      intent = Operation.Intent.JOIN;
    }
    if (token == 0 && (request.mayQueue() || request.mayBeRetained())) {
      // Before the call, since a message comes over another connection and can beat the reply.
      store.waiting.put(request.id(), this);
    }
    long validUntil = store.setup.validUntil(now());
    return run(Operation.acquire(keys(), request, intent))
        .thenApply(
            reply ->
                switch (reply.status()) {
                  case "granted" -> granted(reply.number(1), (int) reply.number(2), validUntil);
                  case "queued" -> queued(reply, validUntil);
                  case "busy" -> turnedAway();
                  default -> Outcome.gone();
                });
  }

  @Override
  public void onNews(int node, @Nullable HandOff grant) {
    // A hand-off may not have reached the replicas. The acquire that follows waits for them.
    if (store.setup.replicas() == 0) {
      // Any other news may be that the hand-off was revoked, so it clears the one before.
      handOff = grant;
    }
    request.wake();
  }

  @Override
  public void onWanted() {
    wanted.complete(true);
  }

  @Override
  public CompletionStage<?> whenWanted() {
    store.expectNews(request.name());
    return wanted;
  }

  @Override
  public CompletionStage<Renewal> renew() {
    long validUntil = store.setup.validUntil(now());
    Keys.Group fewest = store.setup.keys().toRenew(request.name(), request.mode());
    return run(Operation.renew(fewest, request.id(), token))
        .thenCompose(
            reply ->
                reply.status().equals("needs-queue")
                    ? run(Operation.renew(keys(), request.id(), token))
                    : completedFuture(reply))
        .thenApply(reply -> reply.isOk() ? Renewal.validUntil(validUntil) : Renewal.gone());
  }

  @Override
  public CompletionStage<Void> amend(LockMode mode, String description) {
    return run(Operation.amend(keys(), request.id(), token, mode, description))
        .thenAccept(reply -> {});
  }

  @Override
  public CompletionStage<Void> describeWaiting(String description) {
    return run(Operation.describeWaiting(keys(), request.id(), description))
        .thenAccept(reply -> {});
  }

  @Override
  public CompletionStage<Boolean> raiseTokenFloor(long floor) {
    return Stages.attempt(() -> run(Operation.raiseAbove(keys(), request.id(), token, floor)))
        .thenApply(Reply::isOk);
  }

  @Override
  public CompletionStage<Release> release() {
    boolean isRepeat = released;
    released = true;
    // Before the call is routed: if it goes to a master that is then replaced, the sweep sees both.
    store.released.add(request.name());
    store.inUse.remove(request.id());
    stopWaiting();
    boolean linger =
        store.setup.expectsOthers() && token != 0 && now() - grantedNanos > LONG_HOLD_NANOS;
    return run(Operation.release(keys(), request.id(), token, linger))
        .thenApply(reply -> reply.isOk() || isRepeat ? Release.RELEASED : Release.NOT_FOUND);
  }

  /**
   * Answers from a hand-off, with no call. Its deadline shows that it lasts as long as the place
   * that was last confirmed, and so is not a late message about an entry that has since expired.
   */
  private @Nullable Outcome takeHandOff() {
    Place confirmed = place;
    HandOff grant = handOff;
    if (confirmed == null || grant == null || token != 0) {
      return null;
    }
    long nanosLeft = confirmed.validUntilNanos() - now();
    return grant.deadline() >= confirmed.deadline()
            && nanosLeft > store.setup.context().lease().toNanos() / 2
        ? granted(grant.token(), grant.span(), confirmed.validUntilNanos())
        : null;
  }

  private Outcome granted(long first, int span, long validUntil) {
    if (token != 0 && token != first) {
      return Outcome.gone();
    }
    token = first;
    grantedNanos = now();
    if (place != null || !request.mayBeRetained()) {
      // Whoever queued behind this request has not told it.
      onWanted();
      stopWaiting();
    }
    return Outcome.granted(first, span, validUntil);
  }

  /**
   * The engine does not release a request whose only call found the lock busy. After a repeat it
   * does, and the request must stay in use until then: the first call times out, the second is
   * granted, and only then does the first one's "busy" arrive.
   */
  private Outcome turnedAway() {
    if (store.inUse.computeIfPresent(request.id(), (id, self) -> acquires.get() == 1 ? null : self)
        == null) {
      store.waiting.remove(request.id());
    }
    return Outcome.busy();
  }

  private Outcome queued(Reply reply, long validUntil) {
    place = new Place(reply.number(1), validUntil);
    Outcome handed = takeHandOff();
    if (handed != null) {
      return handed;
    }
    store.expectNews(request.name());
    long advisedMillis = reply.number(2);
    String holder = reply.text(3);
    if (holder.isEmpty()) {
      return Outcome.queued(store.setup.checkWithin(advisedMillis));
    }
    if (store.setup.redissonCompat()) {
      watchRedisson();
    }
    // A new holder each time means a busy lock, whose free moments only quick polls will find.
    pollMillis =
        holder.equals(foreignHolder)
            ? Math.min(2 * pollMillis, LONGEST_POLL_MILLIS)
            : FIRST_POLL_MILLIS;
    foreignHolder = holder;
    return Outcome.queued(store.setup.checkWithin(pollMillis));
  }

  private void watchRedisson() {
    watchesRedisson = true;
    store.redissonReleases.watch(request);
    if (released) {
      stopWaiting();
    }
  }

  private void stopWaiting() {
    store.waiting.remove(request.id());
    if (watchesRedisson) {
      store.redissonReleases.unwatch(request);
    }
  }

  private Keys.Group keys() {
    return store.setup.keys().lock(request.name());
  }

  private CompletionStage<Reply> run(Operation operation) {
    return store.router.run(operation);
  }

  private long now() {
    return store.setup.context().nanoTime();
  }
}
