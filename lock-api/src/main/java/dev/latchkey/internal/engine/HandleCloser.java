package dev.latchkey.internal.engine;

import dev.latchkey.LossReason;
import dev.latchkey.internal.events.HoldEvents;
import dev.latchkey.internal.request.Grant;
import dev.latchkey.internal.time.Loop;
import dev.latchkey.spi.Release;
import dev.latchkey.spi.StoreContext.Scheduled;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The loop's side of a {@link Handle}: once it has ended, leaves its holds and tells everyone. */
final class HandleCloser {
  private final Handles handles;
  private final Handle handle;

  private final List<Hold> holds;
  private final List<HoldEvents> events;
  private final CompletableFuture<LossReason> lost = new CompletableFuture<>();
  private final CompletableFuture<Optional<LossReason>> settled = new CompletableFuture<>();
  private Scheduled maxHoldTimer = Loop.NO_TIMER;
  private boolean settling;

  HandleCloser(Handles handles, Handle handle, List<Hold> holds, List<HoldEvents> events) {
    this.handles = handles;
    this.handle = handle;

    this.holds = holds;
    this.events = events;
  }

  /** Starts to watch for the handle's end: from its holds and from its limit. */
  void watch(long maxHoldEnd) {
    events.forEach(HoldEvents::join);

    holds.forEach(hold -> hold.attach(this));
    maxHoldTimer = handles.loop().at(maxHoldEnd, () -> handle.lose(LossReason.MAX_HOLD));
  }

  /** Returns the events of the hold that this handle began, or of those that it re-entered. */
  Stream<HoldEvents> eventsOf(String name) {
    return events.stream().filter(each -> each.includes(name));
  }

  Stream<HoldEvents> events() {
    return events.stream();
  }

  /** For any thread. Each caller gets a callback of its own, so a slow one delays no other. */
  CompletionStage<LossReason> whenLost() {
    return (lost.isDone() ? lost : lost.thenApplyAsync(reason -> reason, handles.callbacks()))
        .minimalCompletionStage();
  }

  /** For any thread. Ends once the store has heard, with the loss if there was one. */
  CompletableFuture<Optional<LossReason>> settled() {
    return settled;
  }

  /** Lets go of the holds of a handle that has ended. May be called any number of times. */
  void settle() {
    handles.loop().assertCurrent();
    if (settling) {
      return;
    }
    settling = true;
    // Decided before the holds are left, which ends their grants.
    LossReason loss = handle.lossReason();
    long endedAt = handles.loop().now();
    maxHoldTimer.cancel();
    List<HoldEvents> leftLast = new ArrayList<>(1);
    for (HoldEvents each : events) {
      if (each.leave()) {
        leftLast.add(each);
      }
    }
    // Before the release leaves, after which another may hold the lock.
    if (loss != null) {
      reportLoss(loss, leftLast, endedAt);
    }
    if (loss == LossReason.MAX_HOLD || loss == LossReason.CLIENT_CLOSED) {
      // These are the handle's own reasons, of which its holds and their re-entries know nothing.
      holds.forEach(hold -> hold.lose(loss));
    }
    CompletableFuture<Release> heard = Grant.NOTHING_TO_TELL;
    for (Hold hold : holds) {
      hold.detach(this);
      CompletableFuture<Release> left = hold.leave(handle.mode());
      heard =
          holds.size() == 1
              ? left
              : heard.thenCombine(left, (a, b) -> a == Release.NOT_FOUND ? a : b);
    }
    heard.thenAccept(answer -> finish(loss, answer, leftLast, endedAt));
  }

  private void finish(
      @Nullable LossReason loss, Release answer, List<HoldEvents> leftLast, long endedAt) {
    if (loss == null && answer == Release.NOT_FOUND) {
      loss = LossReason.REMOVED;
      reportLoss(loss, leftLast, endedAt);
    } else if (loss == null) {
      leftLast.forEach(each -> each.end(null, endedAt));
    }
    handles.remove(handle);
    settled.complete(Optional.ofNullable(loss));
  }

  private void reportLoss(LossReason reason, List<HoldEvents> leftLast, long endedAt) {
    lost.complete(reason);
    // A re-entry may span several acquired locks, and the loss of one is not the loss of the
    // others.
    (events.size() > 1 ? leftLast : events).forEach(each -> each.end(reason, endedAt));
  }
}
