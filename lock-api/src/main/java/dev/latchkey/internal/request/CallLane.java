package dev.latchkey.internal.request;

import java.util.Comparator;
import java.util.NavigableSet;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** The calls of one priority to one server: those in flight, and those that wait for a turn. */
final class CallLane {
  /** How many calls may go in one period while the server answers nothing. */
  private static final int PROBES = 16;

  private static final Comparator<StoreCall<?>> BY_RANK =
      (a, b) ->
          a.rank != b.rank
              ? Long.compare(a.rank, b.rank)
              : Long.compare(a.submittedAs, b.submittedAs);
  private static final Comparator<StoreCall<?>> BY_REPEATED_CALL =
      Comparator.<StoreCall<?>>comparingLong(call -> call.repeats).thenComparing(BY_RANK);

  private final CallScheduler scheduler;
  private final Priority priority;
  private final CallWindow window;
  private final NavigableSet<StoreCall<?>> ready = new TreeSet<>(BY_RANK);
  private final NavigableSet<StoreCall<?>> readyChecks = new TreeSet<>(BY_RANK);
  private final NavigableSet<StoreCall<?>> heldBack = new TreeSet<>(BY_REPEATED_CALL);
  private int probesLeft = PROBES;
  private boolean wasCheckLast;

  CallLane(CallScheduler scheduler, Priority priority) {
    this.scheduler = scheduler;
    this.priority = priority;
    this.window = new CallWindow(priority, scheduler::maxNamesAtOnce);
  }

  Priority priority() {
    return priority;
  }

  boolean hasBacklog() {
    return !ready.isEmpty() || !readyChecks.isEmpty();
  }

  boolean needsNextPeriod() {
    return probesLeft < PROBES || (priority == Priority.RENEWAL && hasWaitingCalls());
  }

  void beginPeriod() {
    probesLeft = PROBES;
  }

  void add(StoreCall<?> call) {
    call.waitIn(this);
    (call.repeats == 0 ? readyFor(call) : heldBack).add(call);
  }

  void remove(StoreCall<?> call) {
    if (readyFor(call).remove(call)) {
      scheduler.sendSoon();
    } else {
      heldBack.remove(call);
    }
  }

  void hurry(StoreCall<?> call) {
    if (heldBack.remove(call)) {
      readyFor(call).add(call);
      scheduler.send();
    }
  }

  /**
   * Takes the next call that may go now.
   *
   * @param lastAnswered the latest call that the server has answered, in the order of sending
   * @param grants how many grants the client has
   */
  @Nullable StoreCall<?> takeNext(long lastAnswered, int grants) {
    while (!heldBack.isEmpty() && heldBack.first().repeats <= lastAnswered) {
      StoreCall<?> repeat = heldBack.pollFirst();
      readyFor(repeat).add(repeat);
    }
    if (!hasWaitingCalls()) {
      return null;
    }
    // A dead connection takes a whole window of renewals with it. Were they to keep their room
    // until the store timeout, which may be longer than the lease, the holds would all end first.
    boolean isStuck =
        priority == Priority.RENEWAL
            && !window.hasRoom(grants)
            && window.dropLost(scheduler.overdueIfSentBefore());
    boolean hasRoom = window.hasRoom(grants);
    if (!hasRoom || !hasBacklog()) {
      if (probesLeft == 0 || !(hasRoom || isStuck)) {
        return null;
      }
      probesLeft--;
    }
    StoreCall<?> next = nextQueue().pollFirst();
    window.add(next);
    wasCheckLast = next.isCheck;
    return next;
  }

  void answered(StoreCall<?> call) {
    window.answered(call);
    scheduler.answered(call);
  }

  void failed(StoreCall<?> call) {
    window.failed(call);
    scheduler.send();
  }

  private boolean hasWaitingCalls() {
    return hasBacklog() || !heldBack.isEmpty();
  }

  private NavigableSet<StoreCall<?>> readyFor(StoreCall<?> call) {
    return call.isCheck ? readyChecks : ready;
  }

  private NavigableSet<StoreCall<?>> nextQueue() {
    if (readyChecks.isEmpty()) {
      return ready.isEmpty() ? heldBack : ready;
    }
    return wasCheckLast && !ready.isEmpty() ? ready : readyChecks;
  }
}
