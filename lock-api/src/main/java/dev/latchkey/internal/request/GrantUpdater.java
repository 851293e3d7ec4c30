package dev.latchkey.internal.request;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.latchkey.LockMode;
import dev.latchkey.internal.client.Context;
import dev.latchkey.internal.time.Backoff;
import dev.latchkey.internal.time.Loop;
import dev.latchkey.spi.Release;
import dev.latchkey.spi.StoreContext.Scheduled;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Keeps what the store says of a grant up to date: its mode, and who has it. One call at a time.
 */
final class GrantUpdater {
  /** Most holds are over by then, and so never pay for a call that only operators need. */
  private static final long DESCRIBE_AFTER_NANOS = SECONDS.toNanos(1);

  private final Context context;
  private final StoreRequest request;
  private final Backoff backoff;
  private final CompletableFuture<Release> downgradeHeard = new CompletableFuture<>();
  private Supplier<String> description;
  private @Nullable StoreCall<@Nullable Void> call;
  private Scheduled nextCall = Loop.NO_TIMER;
  private boolean descriptionPlanned;
  private boolean downgraded;
  private boolean stopped;

  GrantUpdater(Context context, StoreRequest request) {
    this.context = context;
    this.request = request;
    this.backoff = new Backoff(context.random());
    this.description = request::description;
  }

  boolean isDowngraded() {
    return downgraded;
  }

  void describeLater(Supplier<String> current) {
    description = current;
    if (!descriptionPlanned) {
      descriptionPlanned = true;
      nextCall = context.loop().within(DESCRIBE_AFTER_NANOS, () -> amend(null));
    }
  }

  CompletableFuture<Release> downgrade() {
    downgraded = true;
    cancelNextCall();
    if (call == null || !call.isInFlight()) {
      amend(null);
    }
    // The call in flight, and then the downgrade itself, could each take a store timeout.
    return context.completeOnTimeout(downgradeHeard, Release.RELEASED);
  }

  void stop() {
    stopped = true;
    cancelNextCall();
    downgradeHeard.complete(Release.RELEASED);
  }

  private void cancelNextCall() {
    nextCall.cancel();
    if (call != null) {
      call.cancel();
    }
  }

  private void amend(@Nullable StoreCall<?> failed) {
    boolean downgrading = downgraded;
    LockMode mode = downgrading ? LockMode.SHARED : request.mode();
    call =
        new StoreCall<@Nullable Void>(
                request.name(),
                () -> request.ticket().amend(mode, description.get()),
                done -> ended(downgrading, true),
                cause -> ended(downgrading, false))
            .repeating(failed);
    if (downgrading) {
      request.scheduler().release(call);
    } else {
      request.scheduler().check(call);
    }
  }

  private void ended(boolean downgrading, boolean succeeded) {
    if (stopped) {
      return;
    }
    if (downgrading) {
      if (!succeeded) {
        nextCall = context.loop().within(backoff.nextNanos(), () -> amend(call));
      }
      downgradeHeard.complete(Release.RELEASED);
    } else if (downgraded) {
      amend(null);
    }
  }
}
