package dev.latchkey.internal.request;

import dev.latchkey.internal.time.Backoff;
import dev.latchkey.internal.time.Loop;
import dev.latchkey.spi.Release;
import dev.latchkey.spi.StoreContext.Scheduled;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Takes a request out of the store, trying for as long as it could still be there. */
final class PendingRelease {
  private final Requests requests;
  private final StoreRequest request;
  private final long giveUpAt;
  private final long validUntil;
  private final CompletableFuture<Release> heard = new CompletableFuture<>();
  private CompletableFuture<Release> attemptEnded = heard;
  private @Nullable StoreCall<Release> call;
  private @Nullable Backoff backoff;
  private Scheduled nextAttempt = Loop.NO_TIMER;
  private Scheduled expiry = Loop.NO_TIMER;
  private boolean isFinished;

  /** Prepares the release of a request that was never granted. */
  PendingRelease(Requests requests, StoreRequest request) {
    this(requests, request, 0);
  }

  /** Prepares the release of a grant that the store should have kept until {@code validUntil}. */
  PendingRelease(Requests requests, StoreRequest request, long validUntil) {
    this.validUntil = validUntil;
    this.requests = requests;
    this.request = request;
    this.giveUpAt = loop().now() + requests.context().lease().toNanos();
    request.onHint(() -> {});
    requests.add(this);
  }

  /**
   * Ends with the first attempt, and never fails. Only that attempt can prove that a grant was
   * gone: a later one may find the work of an earlier one whose reply was lost.
   */
  CompletableFuture<Release> heard() {
    return heard;
  }

  /** Makes the first attempt. It is made however long it waits, since it ends all keep-alives. */
  void attempt() {
    if (submit(null).isWaiting()) {
      // The caller of close() does not wait out a backlog.
      requests.context().completeOnTimeout(heard, Release.RELEASED);
    }
  }

  /** Returns the end of the first attempt or, if that has failed, of one more that is made now. */
  CompletableFuture<Release> lastAttempt() {
    if (heard.isDone()) {
      attemptEnded = new CompletableFuture<>();
      if (call != null && call.isWaiting()) {
        call.hurry();
      } else {
        submit(null);
      }
    }
    return attemptEnded;
  }

  /** Stops trying. */
  void finish() {
    isFinished = true;
    nextAttempt.cancel();
    expiry.cancel();
    if (call != null) {
      call.cancel();
    }
    requests.remove(this);
    ended(Release.RELEASED);
  }

  private StoreCall<Release> submit(@Nullable StoreCall<Release> failed) {
    nextAttempt.cancel();
    call =
        new StoreCall<>(
                request.name(), () -> request.ticket().release(), this::answered, cause -> failed())
            .repeating(failed);
    request.scheduler().release(call);
    return call;
  }

  // A valid hold is released, the call is slow, and the grant expires before it arrives. The store
  // then finds nothing, yet the hold was never lost.
  private void answered(Release answer) {
    ended(loop().now() < validUntil ? answer : Release.RELEASED);
    finish();
  }

  private void failed() {
    ended(Release.RELEASED);
    if (isFinished) {
      return;
    }
    if (backoff == null) {
      backoff = new Backoff(requests.context().random());
      expiry = loop().at(giveUpAt, this::finish);
    }
    nextAttempt.cancel();
    nextAttempt = loop().within(backoff.nextNanos(), () -> submit(call));
  }

  private void ended(Release answer) {
    heard.complete(answer);
    attemptEnded.complete(answer);
  }

  private Loop loop() {
    return requests.context().loop();
  }
}
