package dev.latchkey.internal.engine;

import dev.latchkey.LossReason;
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
final class Settlement {
  private final Engine engine;
  private final Handle handle;
  private final LockSpec spec;
  private final List<Hold> holds;
  private final List<Tenure> tenures;
  private final CompletableFuture<LossReason> lost = new CompletableFuture<>();
  private final CompletableFuture<Optional<LossReason>> settled = new CompletableFuture<>();
  private Scheduled maxHoldTimer = Loop.NO_TIMER;
  private boolean settling;

  Settlement(Engine engine, Handle handle, LockSpec spec, List<Hold> holds, List<Tenure> tenures) {
    this.engine = engine;
    this.handle = handle;
    this.spec = spec;
    this.holds = holds;
    this.tenures = tenures;
  }

  /** Starts to watch for the handle's end: from its holds, from its limit and from a shutdown. */
  void watch(long maxHoldEnd) {
    tenures.forEach(Tenure::join);
    engine.handles.add(handle);
    holds.forEach(hold -> hold.attach(this));
    maxHoldTimer = engine.loop.at(maxHoldEnd, () -> handle.lose(LossReason.MAX_HOLD));
  }

  /** Returns the tenure that this handle began, or those that it re-entered with this name. */
  Stream<Tenure> tenuresOf(String name) {
    return tenures.stream().filter(tenure -> tenure.includes(name));
  }

  /** For any thread. Each caller gets a callback of its own, so a slow one delays no other. */
  CompletionStage<LossReason> whenLost() {
    return (lost.isDone() ? lost : lost.thenApplyAsync(reason -> reason, engine.callbacks))
        .minimalCompletionStage();
  }

  /** For any thread. Ends once the store has heard, with the loss if there was one. */
  CompletableFuture<Optional<LossReason>> settled() {
    return settled;
  }

  /** Lets go of the holds of a handle that has ended. May be called any number of times. */
  void settle() {
    if (settling) {
      return;
    }
    settling = true;
    // Decided before the holds are left, which ends their leases.
    LossReason loss = handle.lossReason();
    long endedAt = engine.loop.now();
    maxHoldTimer.cancel();
    List<Tenure> leftLast = new ArrayList<>(1);
    for (Tenure tenure : tenures) {
      if (tenure.leave()) {
        leftLast.add(tenure);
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
    CompletableFuture<Release> heard = Hold.NOTHING_TO_TELL;
    for (Hold hold : holds) {
      hold.detach(this);
      heard = heard.thenCombine(hold.leave(spec.mode()), (a, b) -> a == Release.NOT_FOUND ? a : b);
    }
    heard.thenAccept(answer -> finish(loss, answer, leftLast, endedAt));
  }

  private void finish(
      @Nullable LossReason loss, Release answer, List<Tenure> leftLast, long endedAt) {
    if (loss == null && answer == Release.NOT_FOUND) {
      loss = LossReason.REMOVED;
      reportLoss(loss, leftLast, endedAt);
    } else if (loss == null) {
      leftLast.forEach(tenure -> tenure.end(null, endedAt));
    }
    engine.handles.remove(handle);
    settled.complete(Optional.ofNullable(loss));
  }

  private void reportLoss(LossReason reason, List<Tenure> leftLast, long endedAt) {
    lost.complete(reason);
    // A re-entry may span several tenures, and the loss of one is not the loss of the others.
    (tenures.size() > 1 ? leftLast : tenures).forEach(tenure -> tenure.end(reason, endedAt));
  }
}
