package dev.latchkey.internal.engine;

import dev.latchkey.LockListener;
import dev.latchkey.LockListener.Miss;
import dev.latchkey.LockUnavailableException;
import dev.latchkey.internal.client.LockSpec;
import dev.latchkey.internal.client.OpenStore;
import dev.latchkey.internal.events.Events;
import dev.latchkey.spi.StoreRefusedException;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;

/** A client's acquire calls under way, the limit on their number, and what they share. */
final class Acquisitions {
  /**
   * Each try that fails in an outage leaves a release behind for a lease. Past this many, a caller
   * that tries in a loop is refused before it fills the heap.
   */
  private static final int MAX_PENDING_RELEASES = 100_000;

  private final OpenStore store;
  private final LocalQueues queues;
  private final Handles handles;
  private final Events events;
  private final Set<Acquisition> underWay = new LinkedHashSet<>();

  /** Counted on the callers' threads, so that the loop's own queue of tasks is limited too. */
  private final AtomicInteger admitted = new AtomicInteger();

  Acquisitions(OpenStore store, LocalQueues queues, Handles handles, Events events) {
    this.store = store;
    this.queues = queues;
    this.handles = handles;
    this.events = events;
  }

  /**
   * Counts a call that may have to wait, until {@link #remove}. For any thread.
   *
   * @throws LockUnavailableException if too many are waiting
   */
  void admit(LockSpec spec) {
    int most = store.context().settings().maxWaiters();
    if (queues.requests().pendingReleases() > MAX_PENDING_RELEASES) {
      throw refuse(
          spec, "more than " + MAX_PENDING_RELEASES + " releases await the store's answer");
    }
    if (admitted.getAndUpdate(count -> Math.min(most - 1, count) + 1) == most) {
      throw refuse(spec, most + " acquires are waiting, the most that option maxWaiters allows");
    }
  }

  void add(Acquisition acquisition) {
    store.context().loop().assertCurrent();
    underWay.add(acquisition);
  }

  void remove(Acquisition acquisition) {
    if (underWay.remove(acquisition) && !acquisition.isReentry()) {
      admitted.decrementAndGet();
    }
  }

  /** Returns the calls, oldest first. */
  Stream<Acquisition> underWay() {
    return underWay.stream();
  }

  /** Ends all calls at once, because the client is closing. */
  void abortAll() {
    List.copyOf(underWay).forEach(Acquisition::abort);
  }

  OpenStore store() {
    return store;
  }

  LocalQueues queues() {
    return queues;
  }

  Handles handles() {
    return handles;
  }

  Events events() {
    return events;
  }

  private LockUnavailableException refuse(LockSpec spec, String why) {
    events.emit(spec, 0, LockListener::onRequested);
    events.emit(spec, 0, (listener, event) -> listener.onNotAcquired(event, Miss.UNAVAILABLE));
    return store.unavailable("acquire " + spec, new StoreRefusedException(why, null));
  }
}
