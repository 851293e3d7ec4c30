package dev.latchkey.internal.request;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.latchkey.LossReason;
import dev.latchkey.internal.client.Context;
import dev.latchkey.internal.time.Loop;
import dev.latchkey.spi.Outcome;
import dev.latchkey.spi.Release;
import dev.latchkey.spi.Renewal;
import dev.latchkey.spi.StoreContext.Scheduled;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/**
 * A granted request: renews it, notices its loss, and deals out its tokens.
 *
 * <p>A renewal is due once a third of the remaining time has gone since the last one was sent or
 * confirmed. So a healthy grant is renewed every third of a lease, and a lost packet does not cost
 * it, even if the store timeout is longer than the lease. At most one renewal waits for its turn.
 */
public final class Grant {
  /** The result of a release that needed no store call. */
  public static final CompletableFuture<Release> NOTHING_TO_TELL =
      completedFuture(Release.RELEASED);

  /** How long a grant may pass between local holders. Longer is faster, and less fair. */
  private static final long PASSING_NANOS = MILLISECONDS.toNanos(10);

  /** Limits a grant in trouble to about ten attempts. */
  private static final int SHORTEST_PAUSE_DIVISOR = 32;

  /** Whoever has the grant now. */
  public interface Holder {
    /** Releases the grant if it has been lost, or if nobody is left to use it. */
    void checkAlive();

    /** A renewal has failed. */
    void renewalFailed(Throwable cause);
  }

  private final Requests requests;
  private final StoreRequest request;
  private final Validity validity;
  private final long passUntil;
  private final long lastToken;
  private @Nullable Holder holder;
  private long nextToken;
  private long shortestPause;
  private long leastTimeLeft;
  private Scheduled tick = Loop.NO_TIMER;

  /** The latest renewal, until the store confirms any. */
  private @Nullable StoreCall<Renewal> renewal;

  /** Whether a hint has come since the last renewal was sent. */
  private boolean isHinted;

  private boolean isReleased;

  Grant(Requests requests, StoreRequest request, Outcome outcome) {
    this.requests = requests;
    this.request = request;
    this.validity = new Validity(loop(), outcome.validUntilNanos());
    this.passUntil = loop().now() + PASSING_NANOS;
    this.nextToken = outcome.token();
    this.lastToken = outcome.token() + outcome.span() - 1;
    requests.countGrants(1);
    request.placed(true);
    request.onHint(this::hinted);
    confirmed();
  }

  /** Gives the grant to its first or next holder, and returns that holder's token. */
  public long passTo(Holder next) {
    holder = next;
    return nextToken++;
  }

  /** Gives the grant to one who keeps it between holds. */
  public void leaveWith(Holder keeper) {
    holder = keeper;
  }

  /** Returns whether the next local waiter may have this grant without asking the store. */
  public boolean canPass() {
    long now = loop().now();
    return now < passUntil && canServeAgain(now);
  }

  /**
   * Returns whether this can serve another hold. One whose renewal is overdue cannot: the hold
   * would begin with little time left, in what may be an outage.
   */
  public boolean canServeAgain(long now) {
    return nextToken <= lastToken
        && validity.lastsUntil(now + leastTimeLeft)
        && !request.isDowngraded();
  }

  /** Ends, on any thread, once another request waits in the store, if the store can tell. */
  public CompletionStage<?> whenWanted() {
    return Context.attempt(() -> request.ticket().whenWanted());
  }

  /** Returns null while the grant is valid. For any thread. */
  public @Nullable LossReason lossReason() {
    return validity.lossReason();
  }

  /** Makes the grant invalid. If it already is, the earlier reason stands. */
  public void lose(LossReason reason) {
    validity.end(reason);
  }

  /** Makes the grant shared. The result ends as that of {@link #release} does. */
  public CompletableFuture<Release> downgrade() {
    return request.updater().downgrade();
  }

  /**
   * Gives the grant back. The result ends with the first attempt, or after the store timeout if
   * that is sooner, and never fails.
   */
  public CompletableFuture<Release> release() {
    isReleased = true;
    long validUntil = loop().now() + validity.remainingNanos();
    lose(LossReason.EXPIRED);
    requests.countGrants(-1);
    tick.cancel();
    if (renewal != null) {
      renewal.cancel();
    }
    request.stopUpdating();
    PendingRelease release = new PendingRelease(requests, request, validUntil);
    release.attempt();
    return release.heard();
  }

  private void confirmed() {
    long remaining = validity.remainingNanos();
    shortestPause = remaining / SHORTEST_PAUSE_DIVISOR;
    leastTimeLeft = remaining / 2;
    scheduleTick();
  }

  private void scheduleTick() {
    long remaining = validity.remainingNanos();
    long pause = Math.max(remaining / 3, Math.max(shortestPause, MILLISECONDS.toNanos(1)));
    tick.cancel();
    tick =
        pause < remaining ? loop().within(pause, this::tick) : loop().after(remaining, this::tick);
  }

  private void tick() {
    requireNonNull(holder).checkAlive();
    if (!isReleased) {
      scheduleTick();
      renew();
    }
  }

  // A burst of hints costs one renewal at a time, and the last hint is never left unchecked.
  private void hinted() {
    isHinted = true;
    checkHint();
  }

  private void checkHint() {
    if (isHinted && !isReleased && (renewal == null || !renewal.isInFlight())) {
      renew();
    }
  }

  private void renew() {
    if (renewal == null || !renewal.isWaiting()) {
      renewal =
          new StoreCall<>(request.name(), this::send, this::renewed, this::failed)
              .repeating(renewal);
      request.scheduler().renew(renewal, loop().now() + validity.remainingNanos());
    }
  }

  private CompletionStage<Renewal> send() {
    isHinted = false;
    scheduleTick();
    return request.ticket().renew();
  }

  private void renewed(Renewal answer) {
    if (isReleased) {
      return;
    }
    if (answer.isGone()) {
      lose(LossReason.REMOVED);
    } else {
      validity.extendTo(answer.validUntilNanos());
    }
    requireNonNull(holder).checkAlive();
    if (!isReleased) {
      if (renewal != null) {
        renewal.cancel();
        renewal = null;
      }
      confirmed();
      checkHint();
    }
  }

  private void failed(Throwable cause) {
    if (!isReleased) {
      requireNonNull(holder).renewalFailed(cause);
      checkHint();
    }
  }

  private Loop loop() {
    return requests.context().loop();
  }
}
