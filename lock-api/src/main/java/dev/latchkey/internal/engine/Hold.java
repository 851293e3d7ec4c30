package dev.latchkey.internal.engine;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.latchkey.LockMode;
import dev.latchkey.LossReason;
import dev.latchkey.spi.Release;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** One caller's turn with a lease. It has one token, and lasts until its last re-entry has left. */
final class Hold {
  /** The result of a release that needed no store call. */
  static final CompletableFuture<Release> NOTHING_TO_TELL = completedFuture(Release.RELEASED);

  private final Engine engine;
  private final Line line;
  private final Lease lease;
  private final Caller caller;
  private final long token;
  private final long sinceMillis = System.currentTimeMillis();
  private final List<Settlement> handles = new ArrayList<>(1);
  private int entries;
  private int exclusiveEntries;
  private @Nullable CompletableFuture<Release> vacated;
  private volatile @Nullable LossReason loss;

  Hold(Engine engine, Line line, Lease lease, Caller caller) {
    this.engine = engine;
    this.line = line;
    this.lease = lease;
    this.caller = caller;
    this.token = lease.takeToken();
  }

  /** For any thread. */
  String name() {
    return line.name();
  }

  /** For any thread. */
  long token() {
    return token;
  }

  /** Returns null while the hold is valid. For any thread. */
  @Nullable LossReason lossReason() {
    // The lease is read first: losing a hold also ends its lease, which would give the wrong
    // reason.
    LossReason ofLease = lease.lossReason();
    LossReason own = loss;
    return own != null ? own : ofLease;
  }

  String description() {
    return engine.descriptions.of(caller.threadName(), sinceMillis, token);
  }

  void enter(LockMode mode) {
    entries++;
    exclusiveEntries += mode == LockMode.EXCLUSIVE ? 1 : 0;
  }

  /** Undoes one {@link #enter}. The result ends once the store has heard whatever it must. */
  CompletableFuture<Release> leave(LockMode mode) {
    if (vacated != null) {
      return loss == LossReason.REMOVED ? vacated.thenApply(any -> Release.NOT_FOUND) : vacated;
    }
    entries--;
    if (entries == 0) {
      vacated = line.vacate(lease);
      return vacated;
    }
    if (mode == LockMode.EXCLUSIVE && --exclusiveEntries == 0) {
      return lease.amendments().downgrade();
    }
    return NOTHING_TO_TELL;
  }

  void attach(Settlement handle) {
    handles.add(handle);
  }

  void detach(Settlement handle) {
    handles.remove(handles.lastIndexOf(handle));
  }

  /** Ends the hold if its lease is over or its thread has died. */
  void checkAlive() {
    LossReason reason = lease.lossReason();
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
      loss = reason;
      vacated = line.vacate(lease);
      List.copyOf(handles).forEach(Settlement::settle);
    }
  }

  void renewalFailed(Throwable cause) {
    if (!handles.isEmpty() && lossReason() == null) {
      handles.get(0).tenuresOf(name()).findFirst().ifPresent(held -> held.renewalFailed(cause));
    }
  }
}
