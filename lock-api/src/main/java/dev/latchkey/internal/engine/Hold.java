package dev.latchkey.internal.engine;

import dev.latchkey.LockMode;
import dev.latchkey.LossReason;
import dev.latchkey.internal.client.Descriptions.Details;
import dev.latchkey.internal.client.WaitNote;
import dev.latchkey.internal.request.Grant;
import dev.latchkey.internal.time.FixedDelayTimers;
import dev.latchkey.internal.time.Loop;
import dev.latchkey.spi.Release;
import dev.latchkey.spi.StoreContext.Scheduled;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** One caller's turn with a grant. It has one token, and lasts until its last re-entry has left. */
final class Hold implements Grant.Holder {
  private final LocalQueue queue;
  private final Grant grant;
  private final Caller caller;
  private final long token;
  private long retainNanos;
  private final long sinceMillis = System.currentTimeMillis();
  private final List<HandleCloser> closers = new ArrayList<>(1);
  private final Scheduled longTimer;
  private @Nullable LongWait ownersWait;
  private boolean isLong;
  private int entries;
  private int exclusiveEntries;
  private @Nullable CompletableFuture<Release> vacated;

  Hold(LocalQueue queue, Grant grant, Acquisition acquisition, FixedDelayTimers longHolds) {
    this.queue = queue;
    this.grant = grant;
    this.caller = acquisition.caller();
    this.retainNanos = acquisition.spec().retainNanos();
    this.token = grant.passTo(this);
    this.longTimer = caller.canHavePlace() ? longHolds.set(this::becameLong) : Loop.NO_TIMER;
  }

  /** For any thread. */
  String name() {
    return queue.name();
  }

  /** For any thread. */
  long token() {
    return token;
  }

  /** Returns null while the hold is valid. For any thread. */
  @Nullable LossReason lossReason() {
    return grant.lossReason();
  }

  /** Returns whether operators, or the search for deadlocks, need to see this hold. */
  boolean isNotable() {
    return isLong || ownersWait != null;
  }

  Details details(int behind) {
    WaitNote note = ownersWait == null ? null : ownersWait.note();
    return new Details(caller.threadName(), sinceMillis, token, behind, caller.place(), note);
  }

  /** Shows in the store what this hold's thread waits for, or for null that it does not wait. */
  void noteWait(@Nullable LongWait wait) {
    ownersWait = wait;
    if (vacated == null) {
      queue.request().describeNow();
    }
  }

  void enter(LockMode mode) {
    entries++;
    exclusiveEntries += mode == LockMode.EXCLUSIVE ? 1 : 0;
  }

  /** Undoes one {@link #enter}. The result ends once the store has heard whatever it must. */
  CompletableFuture<Release> leave(LockMode mode) {
    if (vacated != null) {
      return lossReason() == LossReason.REMOVED
          ? vacated.thenApply(any -> Release.NOT_FOUND)
          : vacated;
    }
    entries--;
    if (entries == 0) {
      return vacate();
    }
    if (mode == LockMode.EXCLUSIVE && --exclusiveEntries == 0) {
      return grant.downgrade();
    }
    return Grant.NOTHING_TO_TELL;
  }

  /** Like {@link #leave}, for a call that never got to use this hold. Its grant is not retained. */
  CompletableFuture<Release> leaveUnused(LockMode mode) {
    if (entries == 1) {
      retainNanos = 0;
    }
    return leave(mode);
  }

  void attach(HandleCloser closer) {
    closers.add(closer);
  }

  void detach(HandleCloser closer) {
    closers.remove(closers.lastIndexOf(closer));
  }

  /** Ends the hold if its grant is over or its thread has died. */
  @Override
  public void checkAlive() {
    LossReason reason = grant.lossReason();
    Thread owner = caller.owner();
    if (reason != null) {
      lose(reason);
    } else if (owner != null && !owner.isAlive()) {
      lose(LossReason.OWNER_DIED);
    }
  }

  /** Ends the hold for all its handles, and frees the name. */
  void lose(LossReason reason) {
    if (vacated == null) {
      grant.lose(reason);
      vacate();
      List.copyOf(closers).forEach(HandleCloser::settle);
    }
  }

  @Override
  public void renewalFailed(Throwable cause) {
    if (!closers.isEmpty() && lossReason() == null) {
      closers.get(0).eventsOf(name()).findFirst().ifPresent(held -> held.renewalFailed(cause));
    }
  }

  private CompletableFuture<Release> vacate() {
    longTimer.cancel();
    vacated = queue.vacate(grant, retainNanos);
    return vacated;
  }

  private void becameLong() {
    isLong = true;
    caller.guessPlace();
    queue.request().describeSoon();
  }
}
