package dev.latchkey.internal.request;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.latchkey.LockMode;
import dev.latchkey.internal.time.Backoff;
import dev.latchkey.internal.time.Loop;
import dev.latchkey.internal.time.Nanos;
import dev.latchkey.spi.Outcome;
import dev.latchkey.spi.Release;
import dev.latchkey.spi.StoreContext.Scheduled;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** A request that is not granted yet: asks the store, one call at a time, until it is. */
public final class PendingRequest {
  /** Bounds the delay that a lost hint causes. Each check costs a store call. */
  private static final long CHECK_NANOS = SECONDS.toNanos(1);

  /**
   * Those on whose behalf the request is made. Each {@code askedAt} is the client's sequence number
   * at the time when the call was sent.
   */
  public interface Owner {
    /** Says what to ask the store for: at first, and again if the store loses the request. */
    StoreRequest newRequest();

    /** The request holds the lock, and is pending no more. */
    void granted(Grant grant, boolean afterQueueing);

    /** A request that might not queue has been turned away, and is pending no more. */
    void turnedAway(long askedAt);

    /** The request waits in the store's queue. */
    void foundBusy(long askedAt);

    /** A call has failed, and will be repeated. */
    void failed(Throwable cause, long askedAt);
  }

  private final Requests requests;
  private final Owner owner;
  private final Backoff backoff;
  private StoreRequest request;

  /** The latest call, unless it has been answered. */
  private @Nullable StoreCall<Outcome> call;

  private Scheduled nextCall = Loop.NO_TIMER;
  private long nextCallAt;
  private boolean askAgain;
  private boolean hasQueued;

  /** Whether a failed call may yet take effect, whatever later answers say. */
  private boolean hasUnknownOutcome;

  /** Set if the request is abandoned during a call, whose end the release must await. */
  private @Nullable PendingRelease release;

  /** Prepares a request, which {@link #ask} sends. */
  public PendingRequest(Requests requests, Owner owner) {
    this.requests = requests;
    this.owner = owner;
    this.backoff = new Backoff(requests.context().random());
    this.request = owner.newRequest();
  }

  /** Asks now, or straight after the call in flight, whose answer may already be out of date. */
  public void ask() {
    if (call != null && call.isWaiting()) {
      call.hurry();
    } else if (isAsking()) {
      askAgain = true;
    } else {
      submit(null);
    }
  }

  /** Makes sure that an answer is coming to a call sent after {@code sequence}. */
  public void askSince(long sequence) {
    if (call == null || !call.isInFlight() || call.sentAs() < sequence) {
      ask();
    }
  }

  /** Takes the request out of the store. The result ends as {@link PendingRelease#heard} does. */
  public CompletableFuture<Release> abandon() {
    retire();
    request.stopUpdating();
    if (call != null) {
      call.cancel();
    }
    if (!request.hasReachedStore()) {
      return Grant.NOTHING_TO_TELL;
    }
    release = new PendingRelease(requests, request);
    if (!isAsking()) {
      release.attempt();
    }
    return release.heard();
  }

  String name() {
    return request.name();
  }

  boolean isShared() {
    return request.mode() == LockMode.SHARED;
  }

  /** Brings the next check forward, now that this request is near the head of the queue. */
  void checkSoon(boolean atOnce) {
    long delay = atOnce ? 0 : CHECK_NANOS;
    if (call == null && nextCallAt - loop().now() > delay) {
      askWithin(delay);
    }
  }

  private boolean isAsking() {
    return call != null && call.isInFlight();
  }

  private void submit(@Nullable StoreCall<Outcome> failed) {
    askAgain = false;
    nextCall.cancel();
    request.onHint(this::ask);
    call =
        new StoreCall<>(name(), () -> request.ticket().acquire(), this::answered, this::failed)
            .repeating(failed);
    if (hasQueued) {
      request.scheduler().check(call);
    } else {
      request.scheduler().join(call);
    }
  }

  private void answered(Outcome outcome) {
    if (release == null
        && outcome.kind() == Outcome.Kind.GRANTED
        && outcome.validUntilNanos() <= loop().now()) {
      failed(new TimeoutException("the grant had expired by the time it arrived"));
      return;
    }
    long askedAt = requireNonNull(call).sentAs();
    call = null;
    boolean leftNothing = outcome.kind() == Outcome.Kind.BUSY && !hasUnknownOutcome;
    if (release != null) {
      if (leftNothing) {
        release.finish();
      } else {
        release.attempt();
      }
      return;
    }
    switch (outcome.kind()) {
      case GRANTED -> {
        requests.polls().remove(this, true);
        retire();
        owner.granted(new Grant(requests, request, outcome), hasQueued);
      }
      case QUEUED -> queued(outcome, askedAt);
      case BUSY -> {
        retire();
        request.stopUpdating();
        if (!leftNothing) {
          new PendingRelease(requests, request).attempt();
        }
        owner.turnedAway(askedAt);
      }
      case GONE -> {
        request.stopUpdating();
        new PendingRelease(requests, request).attempt();
        // The new request goes to the end of the store's queue.
        requests.polls().remove(this, false);
        request = owner.newRequest();
        askWithin(backoff.nextNanos());
      }
    }
  }

  private void queued(Outcome outcome, long askedAt) {
    hasQueued = true;
    request.placed(false);
    backoff.reset();
    long wanted = Nanos.of(outcome.checkWithin());
    long delay = requests.polls().add(this) ? Math.min(wanted, CHECK_NANOS) : wanted;
    askWithin(askAgain ? 0 : delay);
    // The owner hears last, since it may abandon this request.
    owner.foundBusy(askedAt);
  }

  private void failed(Throwable cause) {
    StoreCall<Outcome> failed = requireNonNull(call);
    hasUnknownOutcome = true;
    if (release != null) {
      release.attempt();
      return;
    }
    if (askAgain) {
      askWithin(0);
    } else {
      nextCall = loop().within(backoff.nextNanos(), () -> submit(failed));
    }
    owner.failed(cause, failed.sentAs());
  }

  private void askWithin(long delayNanos) {
    nextCall.cancel();
    nextCallAt = Nanos.plus(loop().now(), delayNanos);
    nextCall = loop().within(delayNanos, this::ask);
  }

  private void retire() {
    nextCall.cancel();
    request.onHint(() -> {});
    requests.polls().remove(this, false);
  }

  private Loop loop() {
    return requests.context().loop();
  }
}
