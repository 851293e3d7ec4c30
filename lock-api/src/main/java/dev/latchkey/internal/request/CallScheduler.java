package dev.latchkey.internal.request;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.latchkey.internal.client.Context;
import dev.latchkey.internal.client.OpenStore;
import dev.latchkey.spi.LockStore;
import java.util.List;
import java.util.function.IntSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Decides when each call to one server is sent, so that no backlog costs a hold or feeds itself.
 *
 * <ul>
 *   <li>Only a window of calls of each {@link Priority} is in flight. The rest wait here, where
 *       they take little memory, can be cancelled and have no timeout running.
 *   <li>No call is sent while one of a higher priority waits for room in its window.
 *   <li>Of the renewals, that of the hold nearest to its end goes first.
 *   <li>A call that failed or has had no answer is repeated freely only once the server has
 *       answered a later one. Until then the server is down or behind, and repeats are held back,
 *       apart from a few probes that go when nothing else of their priority waits.
 *   <li>Overdue renewals leave their window once a later one has been answered. If they fill it, a
 *       few probes go all the same.
 * </ul>
 */
final class CallScheduler {
  /** A longer period spares a sick store, and delays the recovery by as much. */
  private static final long LONGEST_PROBE_PERIOD_NANOS = MILLISECONDS.toNanos(500);

  private static final int LEAST_PROBE_PERIODS_IN_A_LEASE = 16;

  /** A renewal is overdue after the lease over this. Sooner would add to a slow link's backlog. */
  private static final int RENEWAL_PATIENCE_DIVISOR = 6;

  private final LockStore store;
  private final Context context;
  private final IntSupplier grants;
  private final CallLane renewals = new CallLane(this, Priority.RENEWAL);
  private final CallLane releases = new CallLane(this, Priority.RELEASE);
  private final CallLane acquires = new CallLane(this, Priority.ACQUIRE);
  private final List<CallLane> lanes = List.of(renewals, releases, acquires);
  private long submitted;
  private long lastAnswered;

  private boolean isSending;
  private boolean isPeriodRunning;

  CallScheduler(OpenStore store, IntSupplier grants) {
    this.store = store.store();
    this.context = store.context();
    this.grants = grants;
  }

  /** Submits the renewal of a grant that would otherwise end at {@code validUntil}. */
  void renew(StoreCall<?> call, long validUntil) {
    submit(renewals, call, validUntil);
  }

  /** Submits a call that lets others in: a release or a downgrade. */
  void release(StoreCall<?> call) {
    submit(releases, call, 0);
  }

  /** Submits the acquire of a request that has no place in the store yet. */
  void join(StoreCall<?> call) {
    submit(acquires, call, 0);
  }

  /**
   * Submits a call about something that is in the store already. These take turns with the joins,
   * so that a burst of those costs no waiter its place, and a crowd of waiters keeps no join out.
   */
  void check(StoreCall<?> call) {
    call.isCheck = true;
    submit(acquires, call, 0);
  }

  /** Returns the time of sending before which an unanswered renewal may be lost. */
  long overdueIfSentBefore() {
    return context.nanoTime() - context.lease().toNanos() / RENEWAL_PATIENCE_DIVISOR;
  }

  int maxNamesAtOnce() {
    return store.maxNamesAtOnce();
  }

  void answered(StoreCall<?> call) {
    lastAnswered = Math.max(lastAnswered, call.sentAs());
    send();
  }

  /** Sends in a later task, for a caller that may be about to cancel more calls. */
  void sendSoon() {
    context.loop().execute(this::send);
  }

  /** Sends all that may go now. */
  void send() {
    if (isSending) {
      return;
    }
    isSending = true;
    try {
      for (StoreCall<?> next = takeNext(); next != null; next = takeNext()) {
        next.send(context);
      }
    } finally {
      isSending = false;
    }
  }

  private void submit(CallLane lane, StoreCall<?> call, long rank) {
    context.loop().assertCurrent();
    call.rank = rank;
    call.submittedAs = ++submitted;
    lane.add(call);
    send();
  }

  private @Nullable StoreCall<?> takeNext() {
    for (CallLane lane : lanes) {
      StoreCall<?> next = lane.takeNext(lastAnswered, grants.getAsInt());
      if (lane.needsNextPeriod()) {
        planNextPeriod();
      }
      if (next != null || lane.hasBacklog()) {
        return next;
      }
    }
    return null;
  }

  private void planNextPeriod() {
    if (!isPeriodRunning) {
      isPeriodRunning = true;
      long ofLease = context.lease().toNanos() / LEAST_PROBE_PERIODS_IN_A_LEASE;
      context.loop().after(Math.min(LONGEST_PROBE_PERIOD_NANOS, ofLease), this::beginPeriod);
    }
  }

  private void beginPeriod() {
    isPeriodRunning = false;
    lanes.forEach(CallLane::beginPeriod);
    send();
  }
}
