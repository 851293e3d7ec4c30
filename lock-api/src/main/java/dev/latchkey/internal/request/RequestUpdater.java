package dev.latchkey.internal.request;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.latchkey.LockMode;
import dev.latchkey.internal.client.Context;
import dev.latchkey.internal.time.Backoff;
import dev.latchkey.internal.time.Loop;
import dev.latchkey.internal.time.Nanos;
import dev.latchkey.spi.Release;
import dev.latchkey.spi.StoreContext.Scheduled;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/**
 * Keeps what the store says of a request up to date: its description, and the mode of its grant.
 * One call at a time.
 */
final class RequestUpdater {
  /** Most requests are over by then, and so never pay for a call that only operators need. */
  private static final long LATER_NANOS = SECONDS.toNanos(1);

  /** Lets the changes that a request's first second brings share one call. */
  private static final long SOON_NANOS = MILLISECONDS.toNanos(50);

  private final Context context;
  private final StoreRequest request;
  private final Backoff backoff;
  private final CompletableFuture<Release> downgradeHeard = new CompletableFuture<>();

  /** The description last sent, or null if that call failed. */
  private @Nullable String sent;

  private @Nullable StoreCall<@Nullable Void> call;
  private Scheduled nextCall = Loop.NO_TIMER;
  private long nextCallAt = Nanos.NEVER;

  /** Whether the next call fell due before the latest had ended. */
  private boolean isDue;

  private boolean downgraded;
  private boolean owesDowngrade;
  private boolean hasFailed;
  private boolean wasUrgent;
  private boolean stopped;

  RequestUpdater(Context context, StoreRequest request) {
    this.context = context;
    this.request = request;
    this.backoff = new Backoff(context.random());
    this.sent = request.description();
  }

  boolean isDowngraded() {
    return downgraded;
  }

  void describeLater() {
    plan(LATER_NANOS, null);
  }

  void describeSoon() {
    plan(SOON_NANOS, null);
  }

  void describeNow() {
    wasUrgent = true;
    plan(0, null);
  }

  CompletableFuture<Release> downgrade() {
    downgraded = true;
    owesDowngrade = true;
    dropWaitingCall();
    update(null);
    // The call in flight, and then the downgrade itself, could each take a store timeout.
    return context.completeOnTimeout(downgradeHeard, Release.RELEASED);
  }

  void stop() {
    stopped = true;
    nextCall.cancel();
    dropWaitingCall();
    downgradeHeard.complete(Release.RELEASED);
  }

  private void dropWaitingCall() {
    if (call != null) {
      call.cancel();
    }
  }

  private void plan(long delayNanos, @Nullable StoreCall<?> failed) {
    long at = context.nanoTime() + delayNanos;
    if (!stopped && at < nextCallAt) {
      nextCall.cancel();
      nextCallAt = at;
      nextCall = context.loop().within(delayNanos, () -> update(failed));
    }
  }

  private void update(@Nullable StoreCall<?> failed) {
    nextCall.cancel();
    nextCallAt = Nanos.NEVER;
    if (call != null && (call.isWaiting() || call.isInFlight())) {
      isDue = true;
      return;
    }
    isDue = false;
    if (!request.hasPlace()) {
      describeLater();
    } else if (owesDowngrade || !request.describeAnew().equals(sent)) {
      submit(failed);
    }
  }

  private void submit(@Nullable StoreCall<?> failed) {
    boolean downgrading = owesDowngrade;
    LockMode mode = downgraded ? LockMode.SHARED : request.mode();
    call =
        new StoreCall<@Nullable Void>(
                request.name(),
                () -> send(mode),
                done -> ended(downgrading, true),
                cause -> ended(downgrading, false))
            .repeating(failed);
    if (downgrading) {
      request.scheduler().release(call);
    } else {
      request.scheduler().check(call);
    }
  }

  private CompletionStage<Void> send(LockMode mode) {
    sent = request.describeAnew();
    return request.isGranted()
        ? request.ticket().amend(mode, sent)
        : request.ticket().describeWaiting(sent);
  }

  private void ended(boolean downgrading, boolean succeeded) {
    if (stopped) {
      return;
    }
    owesDowngrade &= !(downgrading && succeeded);
    hasFailed |= !succeeded;
    // A call times out, the next one succeeds, and then the first arrives after all. It would hide
    // a deadlock, or go on showing one that is over, so such a request is described again and
    // again.
    boolean isInDoubt = hasFailed && wasUrgent;
    if (!succeeded || isInDoubt) {
      sent = null;
    }
    if (isDue) {
      update(succeeded || owesDowngrade ? null : call);
    } else if (!succeeded) {
      plan(backoff.nextNanos(), call);
    } else if (isInDoubt) {
      plan(context.lease().toNanos() / 3, null);
    }
    if (downgrading) {
      downgradeHeard.complete(Release.RELEASED);
    }
  }
}
