package dev.latchkey.internal.engine;

import static java.util.Objects.requireNonNull;

import dev.latchkey.LockMode;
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
 * <p>A queue has a pending request, or a hold, or is finished. A waiter that is past its deadline
 * stays until it has had a last look: an answer to a call sent after it arrived. So "busy" is never
 * stale news, and never stands for an outage.
 */
final class LocalQueue implements PendingRequest.Owner {
  private final LocalQueues queues;
  private final String name;
  private final LockMode mode;
  private final Set<Waiter> waiters = new LinkedHashSet<>(2);
  private final Set<Waiter> overdue = new LinkedHashSet<>(2);
  private @Nullable PendingRequest pending;
  private @Nullable Hold hold;

  /** The pending request, or that of the hold. */
  private @Nullable StoreRequest request;

  private long requestedAtMillis;
  private int describedBehind;

  LocalQueue(LocalQueues queues, String name, LockMode mode) {
    this.queues = queues;
    this.name = name;
    this.mode = mode;
  }

  String name() {
    return name;
  }

  void join(Waiter waiter, boolean alreadyOverdue) {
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

  /** Ends the present hold, and passes its grant on or gives it back. */
  CompletableFuture<Release> vacate(Grant grant) {
    hold = null;
    if (!waiters.isEmpty() && grant.canPass()) {
      serveNext(grant, true);
      return Grant.NOTHING_TO_TELL;
    }
    CompletableFuture<Release> heard = grant.release();
    advance();
    return heard;
  }

  @Override
  public StoreRequest newRequest() {
    boolean mayQueue = waiters.size() > overdue.size();
    requestedAtMillis = System.currentTimeMillis();
    request = new StoreRequest(queues.requests(), name, mode, mayQueue, this::description);
    return request;
  }

  @Override
  public void granted(Grant grant, boolean afterQueueing) {
    pending = null;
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

  private void serveNext(Grant grant, boolean descriptionIsStale) {
    Waiter next = first();
    hold = new Hold(this, grant, next.caller(), queues.longHolds());
    if (descriptionIsStale) {
      request().describeLater();
    }
    next.granted(hold);
  }

  private String description() {
    describedBehind = behind();
    if (hold != null) {
      return queues.descriptions().of(hold.details(describedBehind));
    }
    Caller first = first().caller();
    return queues
        .descriptions()
        .of(
            new Details(
                first.threadName(), requestedAtMillis, 0, describedBehind, first.place(), null));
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
    if (pending != null || hold != null) {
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
