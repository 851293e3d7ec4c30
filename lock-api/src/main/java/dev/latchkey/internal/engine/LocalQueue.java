package dev.latchkey.internal.engine;

import static java.util.Objects.requireNonNull;

import dev.latchkey.LockMode;
import dev.latchkey.internal.client.Descriptions;
import dev.latchkey.internal.client.Descriptions.Details;
import dev.latchkey.internal.request.Grant;
import dev.latchkey.internal.request.PendingRequest;
import dev.latchkey.internal.request.StoreRequest;
import dev.latchkey.spi.Failures;
import dev.latchkey.spi.Release;
import dev.latchkey.spi.StoreRefusedException;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Local waiters for one name, first come first served, behind one request in the store.
 *
 * <p>All waiters for a non-fair lock share a queue, and its grant passes among them. A fair or
 * shared waiter has a queue to itself, and so its own place in the store's queue.
 *
 * <p>A queue has a pending request, a hold or a retained grant, or is finished. A waiter that is
 * past its deadline stays until it has had a last look: an answer to a call sent after it arrived.
 * So "busy" is never stale news, and never stands for an outage.
 */
final class LocalQueue implements PendingRequest.Owner {
  private final LocalQueues queues;
  private final String name;
  private final LockMode mode;
  private final Set<Waiter> waiters = new LinkedHashSet<>(2);
  private final Set<Waiter> overdue = new LinkedHashSet<>(2);
  private @Nullable PendingRequest pending;
  private @Nullable Hold hold;

  /** Set from a grant's first release, if it is retained, until it goes back. */
  private @Nullable Retention retention;

  /** A retained grant that is on its way back, which a new request would find in its way. */
  private @Nullable CompletableFuture<?> returning;

  /** Whether the request has told the store that it may be retained, and whether it still may. */
  private boolean isMarked;

  private boolean mayRetain;

  /** The pending request, or that of the hold. */
  private @Nullable StoreRequest request;

  private long requestedAtMillis;
  private int describedBehind;
  private boolean wasShownAsHold;

  LocalQueue(LocalQueues queues, String name, LockMode mode) {
    this.queues = queues;
    this.name = name;
    this.mode = mode;
  }

  String name() {
    return name;
  }

  /** Returns a hold on the retained grant, if there is one that can serve. */
  @Nullable Hold takeRetained(Acquisition acquisition) {
    if (retention == null || hold != null || !retention.isUsable(queues.loop().now())) {
      return null;
    }
    retention.used();
    hold = new Hold(this, retention.grant(), acquisition, queues.longHolds());
    return hold;
  }

  /** Has a retained grant given back, for a fair or shared request that waits in another queue. */
  void makeWayFor(LocalQueue other) {
    if (retention != null) {
      retention.recall();
    }
    if (returning != null) {
      other.askAfter(returning);
    }
  }

  void giveBackIfIdle() {
    if (retention != null && hold == null) {
      askAfter(release(retention.grant()));
    }
  }

  void join(Waiter waiter, boolean alreadyOverdue) {
    giveBackIfIdle();
    waiters.add(waiter);
    if (alreadyOverdue) {
      takeLastLook(waiter);
    } else {
      advance();
      checkCount();
    }
  }

  void takeLastLook(Waiter waiter) {
    overdue.add(waiter);
    if (hold != null) {
      waiter.foundBusy(this);
    } else if (pending != null) {
      pending.askSince(waiter.arrival());
    } else {
      advance();
    }
  }

  /** Removes a waiter. The result ends once the store has heard, if the request goes with it. */
  CompletableFuture<Release> leave(Waiter waiter) {
    waiters.remove(waiter);
    overdue.remove(waiter);
    CompletableFuture<Release> heard = Grant.NOTHING_TO_TELL;
    if (waiters.isEmpty()) {
      if (pending != null) {
        heard = pending.abandon();
        pending = null;
      }
      advance();
    }
    checkCount();
    return heard;
  }

  /** Returns the request of a queue that is not finished. */
  StoreRequest request() {
    return requireNonNull(request);
  }

  /** Describes the request anew, if it stands for this waiter. */
  void describe(Waiter waiter) {
    if (pending != null && first().equals(waiter)) {
      request().describeSoon();
    }
  }

  /** Returns the id of the request, or nothing while a retained grant is in its way. */
  String requestId() {
    return request == null ? "" : request.id();
  }

  /** Ends the present hold, and passes its grant on, retains it for a time, or gives it back. */
  CompletableFuture<Release> vacate(Grant grant, long retainNanos) {
    hold = null;
    if (waiters.isEmpty() ? tryRetain(grant, retainNanos) : tryPass(grant)) {
      return Grant.NOTHING_TO_TELL;
    }
    CompletableFuture<Release> heard = release(grant);
    advance();
    return heard;
  }

  @Override
  public StoreRequest newRequest() {
    boolean mayQueue = waiters.size() > overdue.size();
    requestedAtMillis = System.currentTimeMillis();
    mayRetain = first().acquisition().spec().retainNanos() > 0;
    isMarked = mayRetain;
    request =
        new StoreRequest(queues.requests(), name, mode, mayQueue, mayRetain, this::description);
    return request;
  }

  @Override
  public void granted(Grant grant, boolean afterQueueing) {
    pending = null;
    // Others wanted the name, and any who queued behind this request would go unnoticed.
    mayRetain &= !afterQueueing;
    serveNext(grant, afterQueueing);
    foundBusy(Long.MAX_VALUE);
  }

  @Override
  public void turnedAway(long askedAt) {
    pending = null;
    foundBusy(askedAt);
    advance();
  }

  @Override
  public void foundBusy(long askedAt) {
    answeredBy(askedAt).forEach(waiter -> waiter.foundBusy(this));
  }

  @Override
  public void failed(Throwable cause, long askedAt) {
    if (Failures.find(cause, StoreRefusedException.class).isPresent()) {
      List.copyOf(waiters).forEach(waiter -> waiter.fail(cause));
    } else {
      answeredBy(askedAt).forEach(waiter -> waiter.foundUnavailable(this, cause));
    }
  }

  private List<Waiter> answeredBy(long askedAt) {
    return overdue.isEmpty()
        ? List.of()
        : overdue.stream().filter(waiter -> waiter.arrival() < askedAt).toList();
  }

  private boolean tryPass(Grant grant) {
    boolean canPass = retention == null ? grant.canPass() : retention.isUsable(queues.loop().now());
    if (canPass) {
      serveNext(grant, true);
    }
    return canPass;
  }

  private boolean tryRetain(Grant grant, long retainNanos) {
    if (retainNanos == 0 || !mayRetain || queues.hasOwnPlace(name)) {
      return false;
    }
    long now = queues.loop().now();
    if (retention == null && grant.canServeAgain(now)) {
      retention = queues.retentions().begin(this, grant);
      wasShownAsHold = true;
    }
    if (retention == null || !retention.isUsable(now)) {
      return false;
    }
    retention.keep(now, retainNanos);
    if (wasShownAsHold) {
      wasShownAsHold = false;
      request().describeLater();
    }
    return true;
  }

  private CompletableFuture<Release> release(Grant grant) {
    if (retention != null) {
      retention.end();
      retention = null;
    }
    return grant.release();
  }

  private void askAfter(CompletableFuture<?> returned) {
    returning = returned;
    returned.thenRunAsync(
        () -> {
          returning = null;
          advance();
        },
        queues.loop());
  }

  private void serveNext(Grant grant, boolean descriptionIsStale) {
    Waiter next = first();
    hold = new Hold(this, grant, next.acquisition(), queues.longHolds());
    if (descriptionIsStale) {
      request().describeLater();
    }
    next.granted(hold);
  }

  /** Short holds of a retained grant are not shown, since that would take a store call for each. */
  private String description() {
    describedBehind = behind();
    wasShownAsHold = hold != null && (retention == null || hold.isNotable());
    String text = queues.descriptions().of(details());
    return isMarked ? Descriptions.withRetain(text, retention != null && !wasShownAsHold) : text;
  }

  private Details details() {
    if (hold != null && wasShownAsHold) {
      return hold.details(describedBehind);
    }
    if (retention != null) {
      return new Details("", retention.sinceMillis(), 0, describedBehind, null, null);
    }
    Caller first = first().caller();
    return new Details(
        first.threadName(), requestedAtMillis, 0, describedBehind, first.place(), null);
  }

  /** Counts the waiters whom the store cannot see. Those past their deadline are about to go. */
  private int behind() {
    return Math.max(0, waiters.size() - overdue.size() - (hold == null ? 1 : 0));
  }

  private void checkCount() {
    if ((pending != null || hold != null) && behind() != describedBehind) {
      request().describeLater();
    }
  }

  private Waiter first() {
    return waiters.iterator().next();
  }

  private void advance() {
    if (pending != null || hold != null || retention != null || returning != null) {
      return;
    }
    if (waiters.isEmpty()) {
      queues.remove(this);
    } else {
      pending = new PendingRequest(queues.requests(), this);
      pending.ask();
    }
  }
}
