package dev.latchkey.simulation;

import static dev.latchkey.simulation.Timeline.MILLISECOND;
import static dev.latchkey.simulation.Timeline.SECOND;
import static java.time.Duration.ofNanos;

import dev.latchkey.DistributedLock;
import dev.latchkey.LockBusyException;
import dev.latchkey.LockHandle;
import dev.latchkey.LockLostException;
import dev.latchkey.LockUnavailableException;
import dev.latchkey.LossReason;
import dev.latchkey.internal.time.Nanos;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;

/** One acquire call through the public API, its hold and its release, each of them checked. */
final class AcquireCall {
  private final World world;
  private final Client client;
  private final ClientProcess process;
  private final Wanted wanted;
  private final String name;
  private final List<ObservedTicket> requests = new ArrayList<>(1);
  private long wait;
  private long holdFor;
  private long maxHold = Nanos.NEVER;
  private boolean mustSucceed;
  private Runnable afterwards = () -> {};
  private long calledAt;
  private long calledAtByOwnClock;
  private CompletableFuture<LockHandle> future;
  private LossReason loss;

  AcquireCall(World world, Client client, Wanted wanted) {
    this.world = world;
    this.client = client;
    this.process = client.process;
    this.wanted = wanted;
    this.name = wanted.names().get(0);
  }

  AcquireCall waiting(long nanos) {
    wait = nanos;
    return this;
  }

  AcquireCall holding(long nanos) {
    holdFor = nanos;
    return this;
  }

  AcquireCall withMaxHold(long nanos) {
    maxHold = nanos;
    return this;
  }

  /** Says that nothing stands in this call's way. */
  AcquireCall mustSucceed() {
    mustSucceed = true;
    return this;
  }

  /** Sets what to do once the call has failed, or its hold has been released. */
  AcquireCall then(Runnable action) {
    afterwards = action;
    return this;
  }

  void start() {
    world.count(Count.ACQUIRES);
    world.note(process, wanted.kind().name(), name, wait);
    client.unfinished++;
    calledAt = world.now();
    calledAtByOwnClock = process.clock();
    DistributedLock lock = wanted.lockOf(client.locks);
    future =
        (maxHold == Nanos.NEVER ? lock : lock.withMaxHold(ofNanos(maxHold)))
            .acquireAsync(ofNanos(wait));
    process.when(future, this::ended);
  }

  void cancel() {
    future.cancel(false);
  }

  private void ended(LockHandle handle, Throwable failure) {
    checkEndedOnTime();
    if (failure == null) {
      granted(handle);
    } else {
      failed(failure);
      finish();
    }
  }

  private void checkEndedOnTime() {
    long allowed = wait == 0 ? wanted.names().size() * world.scenario.storeTimeout() : 0;
    long overrun =
        process.clock() - Math.max(Nanos.plus(calledAtByOwnClock, wait), process.resumedAt());
    if (overrun > allowed + SECOND) {
      world.fail(
          Property.PROGRESS,
          name,
          "a call for " + wanted + " ended " + overrun / MILLISECOND + " ms after its deadline");
    }
  }

  private void failed(Throwable failure) {
    if (failure instanceof CancellationException) {
      count(Count.CANCELLED, "call cancelled");
    } else if (failure instanceof IllegalStateException && client.store.isClosing()) {
      count(Count.CANCELLED, "call ended by close");
    } else if (failure instanceof LockBusyException) {
      count(Count.BUSY, "call ended: busy");
      if (mustSucceed || process.clock() - calledAtByOwnClock < wait) {
        world.fail(Property.PROGRESS, name, "a call gave up with no cause: " + wanted);
      }
    } else if (failure instanceof LockUnavailableException) {
      count(Count.UNAVAILABLE, "call ended: unavailable");
      world.checkExpected(failure.getCause());
      if (mustSucceed || world.scenario.answersEveryCall()) {
        world.fail(
            Property.PROGRESS, name, "a healthy store counts as down: " + failure.getMessage());
      }
    } else {
      world.failBy(failure);
    }
  }

  private void granted(LockHandle handle) {
    world.count(Count.GRANTED);
    if (!wanted.isMetBy(handle.names())) {
      world.fail(Property.EXCLUSION, name, "a call for " + wanted + " holds " + handle.names());
    }
    if (handle.isHeld()) {
      handle.names().forEach(held -> checkHold(handle, held));
    }
    process.when(handle.whenLost(), (reason, never) -> lost(handle, reason));
    process.after(world.isActive() ? holdFor : 0, () -> release(handle));
  }

  private void checkHold(LockHandle handle, String held) {
    long token = handle.fencingToken(held);
    world.note(process, "holds, token #", held, token);
    LockHistory history = world.history(held);
    ObservedTicket request = history.checkNewHold(client, handle);
    if (request != null) {
      requests.add(request);
      if (calledAtByOwnClock > request.retainedUntil) {
        world.fail(Property.PROGRESS, held, held + " was retained for longer than its client may");
      }
      if (wanted.isFair()) {
        history.checkOrder(request, token, calledAt);
      }
    }
  }

  private void lost(LockHandle handle, LossReason reason) {
    loss = reason;
    world.count(Count.HOLDS_LOST);
    String held = handle.names().get(0);
    world.note(process, reason.name(), held, 0);
    boolean hasCause =
        switch (reason) {
          case EXPIRED, REMOVED -> world.scenario.isRough();
          case MAX_HOLD -> process.clock() - calledAtByOwnClock >= maxHold;
          case CLIENT_CLOSED -> client.store.isClosing();
          case OWNER_DIED -> false;
        };
    if (!hasCause || handle.isHeld()) {
      world.fail(Property.LOSS, held, "the hold of " + held + " was lost with no cause: " + reason);
    }
  }

  private void release(LockHandle handle) {
    for (ObservedTicket request : requests) {
      if (world.now() - request.revokedAt > world.scenario.lease() && handle.isHeld()) {
        world.fail(
            Property.LOSS, request.request.name(), "a hold is valid a lease after it was revoked");
      }
    }
    process.when(handle.releaseAsync(), (done, failure) -> released(failure));
  }

  private void released(Throwable failure) {
    if (failure == null) {
      finish();
    } else if (failure instanceof LockLostException) {
      // The two callbacks may run in either order.
      process.after(2 * MILLISECOND, this::checkToldOfLoss);
    } else {
      world.failBy(failure);
    }
  }

  private void checkToldOfLoss() {
    if (loss == null) {
      world.fail(Property.LOSS, name, "a hold was lost, and whenLost() has not completed");
    }
    finish();
  }

  private void finish() {
    client.unfinished--;
    afterwards.run();
  }

  private void count(Count what, String event) {
    world.count(what);
    world.note(process, event, name, 0);
  }
}
