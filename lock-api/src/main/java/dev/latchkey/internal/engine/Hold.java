package dev.latchkey.internal.engine;

import dev.latchkey.LockMode;
import dev.latchkey.LossReason;
import dev.latchkey.internal.client.Descriptions;
import dev.latchkey.internal.request.Grant;
import dev.latchkey.spi.Release;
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
  private final long sinceMillis = System.currentTimeMillis();
  private final List<HandleCloser> closers = new ArrayList<>(1);
  private int entries;
  private int exclusiveEntries;
  private @Nullable CompletableFuture<Release> vacated;

  Hold(LocalQueue queue, Grant grant, Caller caller) {

    this.queue = queue;
    this.grant = grant;
    this.caller = caller;
    this.token = grant.passTo(this);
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

  String describeWith(Descriptions descriptions) {
    return descriptions.of(new Descriptions.Details(caller.threadName(), sinceMillis, token, 0, null, null));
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
      vacated = queue.vacate(grant);
      return vacated;
    }
    if (mode == LockMode.EXCLUSIVE && --exclusiveEntries == 0) {
      return grant.downgrade();
    }
    return Grant.NOTHING_TO_TELL;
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
      vacated = queue.vacate(grant);
      List.copyOf(closers).forEach(HandleCloser::settle);
    }
  }

  @Override
  public void renewalFailed(Throwable cause) {
    if (!closers.isEmpty() && lossReason() == null) {
      closers.get(0).eventsOf(name()).findFirst().ifPresent(held -> held.renewalFailed(cause));
    }
  }
}
