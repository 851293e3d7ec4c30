package dev.latchkey.internal.engine;

import static java.util.Objects.requireNonNullElse;

import dev.latchkey.internal.client.Context;
import dev.latchkey.internal.client.LockSpec;
import dev.latchkey.internal.deadlock.DeadlockDetector;
import dev.latchkey.internal.time.Loop;
import dev.latchkey.spi.StoreContext.Scheduled;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** One step of an acquisition: stands in one queue or several, until it is served or time is up. */
final class Waiter {
  private static final int DESCRIBED_QUEUES = 8;

  private final Loop loop;
  private final Acquisition acquisition;
  private final Set<LocalQueue> queues = new LinkedHashSet<>(2);
  private final long arrival;
  private Scheduled timer = Loop.NO_TIMER;
  private Scheduled longTimer = Loop.NO_TIMER;
  private @Nullable LongWait longWait;
  private @Nullable Throwable failure;

  Waiter(Context context, Acquisition acquisition) {
    this.loop = context.loop();
    this.acquisition = acquisition;
    this.arrival = context.nextSequence();
  }

  long arrival() {
    return arrival;
  }

  Acquisition acquisition() {
    return acquisition;
  }

  Caller caller() {
    return acquisition.caller();
  }

  /**
   * Joins the queues of some names; for one look only, if {@code once} or the deadline has passed.
   */
  void begin(LocalQueues all, List<String> names, boolean once) {
    long end = acquisition.deadline().end();
    boolean overdue = once || end <= loop.now();
    if (overdue) {
      limitLastLook();
    } else {
      timer = loop.at(end, this::timeIsUp);
      if (caller().canHavePlace()) {
        longTimer = all.longWaits().set(() -> becameLong(all.detector()));
      }
    }
    names.forEach(name -> queues.add(all.of(acquisition.spec(), name)));
    List.copyOf(queues).forEach(queue -> queue.join(this, overdue));
  }

  void granted(Hold hold) {
    cancel();
    acquisition.stepSucceeded(hold);
  }

  void foundBusy(LocalQueue queue) {
    leave(queue);
    if (queues.isEmpty()) {
      cancel();
      acquisition.stepMissed(queue.name(), failure);
    }
  }

  void foundUnavailable(LocalQueue queue, Throwable cause) {
    failure = cause;
    foundBusy(queue);
  }

  /** Brings what the store says of this wait up to date. */
  void describe() {
    // An operator needs no thousand writes to learn where one wait for a semaphore began.
    queues.stream().limit(DESCRIBED_QUEUES).forEach(queue -> queue.describe(this));
    if (longWait != null) {
      longWait.publish();
    }
  }

  /** Ends the wait without waiting for its other queues. */
  void fail(Throwable cause) {
    String name = queues.iterator().next().name();
    cancel();
    acquisition.stepMissed(name, cause);
  }

  /** Leaves all queues, and tells the acquisition nothing. */
  void cancel() {
    timer.cancel();
    stopWatching();
    while (!queues.isEmpty()) {
      leave(queues.iterator().next());
    }
  }

  private void leave(LocalQueue queue) {
    queues.remove(queue);
    acquisition.awaitOnFailure(queue.leave(this));
  }

  private void becameLong(DeadlockDetector detector) {
    LockSpec spec = acquisition.spec();
    LocalQueue first = queues.iterator().next();
    LockSpec awaited = spec.needsAll() ? spec.narrowedTo(first.name()) : spec;
    caller().findPlace();
    if (caller().owner() != null) {
      longWait = LongWait.watch(detector, acquisition, awaited, first);
    }
    describe();
    acquisition.stepIsLong(awaited);
  }

  private void stopWatching() {
    longTimer.cancel();
    if (longWait != null) {
      longWait.end();
    }
  }

  private void timeIsUp() {
    stopWatching();
    acquisition.deadline().allowForPause(loop.now());
    limitLastLook();
    List.copyOf(queues).forEach(queue -> queue.takeLastLook(this));
  }

  private void limitLastLook() {
    timer =
        loop.at(
            acquisition.deadline().lastLookEnd(loop.now()),
            () -> fail(requireNonNullElse(failure, new TimeoutException("no answer in time"))));
  }
}
