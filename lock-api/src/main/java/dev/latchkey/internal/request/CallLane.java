package dev.latchkey.internal.request;

import java.util.Comparator;
import java.util.NavigableSet;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** The calls of one priority to one server: those in flight, and those that wait for a turn. */
final class CallLane {
  /**
   * How many releases, or acquires, are in flight at most. It is two full batches, so that a store
   * does not run short of work. A renewal may queue behind this many inside the provider.
   */
  private static final int WINDOW = 256;

  private static final int RENEWAL_WINDOW = 2 * WINDOW;

  /**
   * A large client renews one in this many grants at once, since some stores confirm any number of
   * them with one read. Where all can be renewed in a third of the lease, these take a 24th.
   */
  private static final int RENEWAL_SHARE = 8;

  /** How many repeats may go in one period while the server answers nothing. */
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
  private final NavigableSet<StoreCall<?>> ready = new TreeSet<>(BY_RANK);
  private final NavigableSet<StoreCall<?>> heldBack = new TreeSet<>(BY_REPEATED_CALL);
  private int inFlight;
  private int probesLeft = PROBES;
  private boolean isFailing;
  private long lastRank;

  CallLane(CallScheduler scheduler, Priority priority) {
    this.scheduler = scheduler;
    this.priority = priority;
  }

  Priority priority() {
    return priority;
  }

  /** Returns the rank of the call that was sent last. */
  long lastRank() {
    return lastRank;
  }

  boolean hasBacklog() {
    return !ready.isEmpty();
  }

  boolean needsNextPeriod() {
    return probesLeft < PROBES;
  }

  void beginPeriod() {
    probesLeft = PROBES;
  }

  void add(StoreCall<?> call) {
    call.waitIn(this);
    (call.repeats == 0 ? ready : heldBack).add(call);
  }

  void remove(StoreCall<?> call) {
    if (ready.remove(call)) {
      scheduler.sendSoon();
    } else {
      heldBack.remove(call);
    }
  }

  void hurry(StoreCall<?> call) {
    if (heldBack.remove(call)) {
      ready.add(call);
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
      ready.add(heldBack.pollFirst());
    }
    if (inFlight >= window(grants)) {
      return null;
    }
    StoreCall<?> next = ready.pollFirst();
    if (next == null && probesLeft > 0 && !heldBack.isEmpty()) {
      probesLeft--;
      next = heldBack.pollFirst();
    }
    if (next != null) {
      inFlight++;
      lastRank = next.rank;
    }
    return next;
  }

  void answered(StoreCall<?> call, boolean wasInFlight) {
    inFlight -= wasInFlight ? 1 : 0;
    isFailing = false;
    scheduler.answered(call);
  }

  void failed() {
    inFlight--;
    isFailing = true;
    scheduler.send();
  }

  private int window(int grants) {
    if (priority != Priority.RENEWAL) {
      return WINDOW;
    }
    // The driver may still keep the calls that timed out, so an outage gets the small window.
    return isFailing ? RENEWAL_WINDOW : Math.max(RENEWAL_WINDOW, grants / RENEWAL_SHARE);
  }
}
