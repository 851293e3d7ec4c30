package dev.latchkey.internal.engine;

import dev.latchkey.Deadlock;
import dev.latchkey.LockEvent;
import dev.latchkey.LockListener;
import dev.latchkey.LockListener.Miss;
import dev.latchkey.LossReason;
import dev.latchkey.internal.client.Context;
import dev.latchkey.internal.client.LockSpec;
import dev.latchkey.internal.events.Events;
import dev.latchkey.internal.events.HoldEvents;
import dev.latchkey.spi.StoreContext;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One acquire call, blocking or async: takes the names that it needs in turn, or none of them. */
final class Acquisition {
  private final Acquisitions acquisitions;
  private final Context context;
  private final LockSpec spec;
  private final Deadline deadline;
  private final Caller caller;

  /** The calling thread's handles, by the names that this call re-enters. */
  private final Map<String, Handle> outer;

  private final boolean namesTheHolder;
  private final CompletableFuture<Handle> outcome = new CompletableFuture<>();
  private final List<Hold> holds = new ArrayList<>(1);
  private final List<CompletableFuture<?>> cleanUps = new ArrayList<>();
  private Iterator<String> untried = Collections.emptyIterator();
  private boolean tryingOne;
  private @Nullable Waiter waiter;
  private boolean ended;
  private volatile @Nullable LockSpec longAwaited;

  /**
   * Prepares a call, on the caller's thread.
   *
   * @param namesTheHolder whether a busy error is worth a store call to learn who holds the lock
   */
  Acquisition(
      Acquisitions acquisitions,
      LockSpec spec,
      Duration wait,
      Caller caller,
      Map<String, Handle> outer,
      boolean namesTheHolder) {
    this.acquisitions = acquisitions;
    this.context = acquisitions.store().context();
    this.spec = spec;
    this.deadline = new Deadline(context, wait);
    this.caller = caller;
    this.outer = outer;
    this.namesTheHolder = namesTheHolder;
  }

  /**
   * Starts, from any thread. The result ends on the loop.
   *
   * @throws LockUnavailableException if too many calls are waiting
   */
  CompletableFuture<Handle> start() {
    if (!isReentry()) {
      acquisitions.admit(spec);
    }
    context.loop().execute(this::begin);
    return outcome;
  }

  /** Ends the call with {@link CancellationException}, unless it has ended. For any thread. */
  void cancel() {
    context.loop().execute(() -> fail(Miss.CANCELLED, CancellationException::new));
  }

  /** Ends the call at once, because the client is closing. */
  void abort() {
    fail(Miss.CANCELLED, acquisitions.store()::closedError);
    deliver(acquisitions.store().closedError());
  }

  LockSpec spec() {
    return spec;
  }

  Deadline deadline() {
    return deadline;
  }

  Caller caller() {
    return caller;
  }

  /** Returns what the latest long step has waited for, if any. For any thread. */
  @Nullable LockSpec longAwaited() {
    return longAwaited;
  }

  /** Tells the caller's thread, if it is parked, that a step has become a long one. */
  void stepIsLong(LockSpec awaited) {
    longAwaited = awaited;
    LockSupport.unpark(caller.owner());
  }

  /** Says that the caller's place in the code is known now. For any thread. */
  void placeFound() {
    context
        .loop()
        .execute(
            () -> {
              if (waiter != null && !ended) {
                waiter.describe();
              }
            });
  }

  /** Returns the valid holds that the caller's thread cannot release while this step waits. */
  Set<Hold> heldMeanwhile() {
    return Stream.concat(
            caller.earlierHandles().distinct().filter(Handle::isHeld).flatMap(Handle::holds),
            holds.stream().filter(hold -> hold.lossReason() == null))
        .collect(Collectors.toCollection(LinkedHashSet::new));
  }

  /** Tells the log and the listeners of a deadlock that this call is in. */
  void report(Deadlock deadlock) {
    acquisitions.events().deadlock(spec, waitedNanos(), deadlock);
  }

  /** Ends the call to break a deadlock, in which it waits for {@code name}. */
  void failIn(Deadlock deadlock, String name) {
    fail(Miss.BUSY, () -> new BusyReport(spec, name, waitedNanos()).toError(deadlock));
  }

  /** Describes this call to a listener, if it still waits. */
  Stream<LockEvent> asEvent() {
    return ended || isReentry() ? Stream.empty() : Stream.of(Events.of(spec, waitedNanos()));
  }

  void stepSucceeded(Hold hold) {
    waiter = null;
    take(hold);
    // A task of its own, since the queue that called is in the middle of a change.
    context.loop().execute(this::nextStep);
  }

  /** The step ended without a hold: by the store's failure, or because {@code name} was busy. */
  void stepMissed(String name, @Nullable Throwable failure) {
    waiter = null;
    context.loop().execute(() -> afterMiss(name, failure));
  }

  /** Notes a request on its way out, which should be gone before the caller hears of a failure. */
  void awaitOnFailure(CompletableFuture<?> cleanUp) {
    if (!cleanUp.isDone()) {
      cleanUps.add(cleanUp);
    }
  }

  private void begin() {
    acquisitions.add(this);
    deadline.allowForPause(context.nanoTime());
    if (!isReentry()) {
      acquisitions.events().emit(spec, 0, LockListener::onRequested);
    }
    if (!spec.needsAll()) {
      untried = SingleTries.among(spec.names(), deadline, context.random());
    }
    // A holder may still re-enter during the grace period, since it is trying to finish.
    if (acquisitions.store().isClosing()
        && !(isReentry() && outer.values().stream().allMatch(Handle::isHeld))) {
      abort();
    }
    nextStep();
  }

  private void nextStep() {
    reenterNextNames();
    if (ended) {
      return;
    }
    if (holds.size() == (spec.needsAll() ? spec.names().size() : 1)) {
      finish();
    } else if (spec.needsAll()) {
      takeOrWaitFor(spec.names().get(holds.size()));
    } else {
      tryingOne = untried.hasNext();
      if (tryingOne) {
        takeOrWaitFor(untried.next());
      } else {
        waitFor(spec.names());
      }
    }
  }

  private void takeOrWaitFor(String name) {
    Hold retained = acquisitions.queues().takeRetained(this, name);
    if (retained == null) {
      waitFor(List.of(name));
    } else if (spec.names().size() == 1) {
      take(retained);
      finish();
    } else {
      stepSucceeded(retained);
    }
  }

  private void waitFor(List<String> names) {
    waiter = new Waiter(context, this);
    waiter.begin(acquisitions.queues(), names, tryingOne);
  }

  // All in one task, so that a shutdown cannot come between the steps of a re-entry.
  private void reenterNextNames() {
    while (!ended && holds.size() < spec.names().size()) {
      String name = spec.names().get(holds.size());
      Handle held = outer.get(name);
      if (held == null) {
        return;
      }
      LossReason loss = held.lossReason();
      if (loss == null) {
        take(held.hold(name));
      } else {
        fail(Miss.CANCELLED, () -> held.lostError(loss));
      }
    }
  }

  private void take(Hold hold) {
    hold.enter(spec.mode());
    holds.add(hold);
  }

  private void afterMiss(String name, @Nullable Throwable failure) {
    if (ended) {
      return;
    }
    if (tryingOne && !deadline.isSingleAttempt()) {
      // Queueing for all names comes next at the latest; it retries errors and takes the last look.
      if (failure != null || context.nanoTime() >= deadline.end()) {
        untried = Collections.emptyIterator();
      }
      nextStep();
    } else if (failure != null) {
      String action = "acquire " + spec + progress();
      fail(Miss.UNAVAILABLE, () -> acquisitions.store().unavailable(action, failure));
    } else if (untried.hasNext()) {
      nextStep();
    } else {
      failAsBusy(name);
    }
  }

  /** Tells a wait too short for a round trip to each name from a store that is down. */
  private String progress() {
    return holds.isEmpty()
        ? ""
        : " (after taking " + holds.size() + " of the " + spec.names().size() + " names)";
  }

  private void finish() {
    if (areAllValid()) {
      ended = true;
      acquisitions.remove(this);
      if (!isReentry()) {
        acquisitions.events().emit(spec, waitedNanos(), LockListener::onAcquired);
      }
      outcome.complete(acquisitions.handles().open(spec, holds, caller, reenteredEvents()));
    } else if (context.nanoTime() < deadline.end() || isReentry()) {
      // A name was lost while a later one was awaited. Keeping those would break the global order.
      giveBackHolds();
      nextStep();
    } else {
      Throwable cause = new TimeoutException("a grant ended before the call did");
      fail(Miss.UNAVAILABLE, () -> acquisitions.store().unavailable("acquire " + spec, cause));
    }
  }

  private boolean areAllValid() {
    for (Hold hold : holds) {
      if (hold.lossReason() != null) {
        return false;
      }
    }
    return true;
  }

  private void failAsBusy(String name) {
    BusyReport report = new BusyReport(spec, name, waitedNanos());
    if (namesTheHolder) {
      awaitOnFailure(report.findHolders(acquisitions.queues().requests()));
    }
    fail(Miss.BUSY, report::toError);
  }

  private void fail(Miss why, Supplier<RuntimeException> error) {
    if (ended) {
      return;
    }
    ended = true;
    if (waiter != null) {
      waiter.cancel();
    }
    giveBackHolds();
    if (!isReentry()) {
      acquisitions
          .events()
          .emit(spec, waitedNanos(), (listener, event) -> listener.onNotAcquired(event, why));
    }
    CompletableFuture<Void> cleanedUp =
        CompletableFuture.allOf(cleanUps.toArray(CompletableFuture<?>[]::new));
    StoreContext.Scheduled limit =
        context.loop().at(deadline.cleanUpEnd(context.nanoTime()), () -> cleanedUp.complete(null));
    cleanedUp.thenRun(
        () -> {
          limit.cancel();
          deliver(error.get());
        });
  }

  private void deliver(RuntimeException error) {
    acquisitions.remove(this);
    outcome.completeExceptionally(error);
  }

  private void giveBackHolds() {
    holds.forEach(hold -> awaitOnFailure(hold.leaveUnused(spec.mode())));
    holds.clear();
  }

  boolean isReentry() {
    return outer.size() == spec.names().size();
  }

  private List<HoldEvents> reenteredEvents() {
    return isReentry()
        ? outer.entrySet().stream()
            .flatMap(held -> held.getValue().eventsOf(held.getKey()))
            .distinct()
            .toList()
        : List.of();
  }

  boolean isOverdue() {
    return context.nanoTime() >= deadline.end();
  }

  long waitedNanos() {
    return context.nanoTime() - deadline.start();
  }
}
