package dev.latchkey.simulation;

import static dev.latchkey.simulation.Timeline.SECOND;
import static java.time.Duration.ofNanos;

import dev.latchkey.DistributedLock;
import dev.latchkey.LatchkeyException;
import dev.latchkey.LockDeadlockException;
import dev.latchkey.LockHandle;
import dev.latchkey.LockMode;
import dev.latchkey.LockUnavailableException;
import dev.latchkey.internal.engine.SimulatedThread;
import dev.latchkey.internal.time.Nanos;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/** A thread that takes locks within locks, in any order, and keeps a record of the truth. */
final class NestingThread {
  /** One blocking call, and the handles that the thread had while it lasted. */
  static final class Call {
    final NestingThread thread;
    final Wanted wanted;
    final List<Held> outer;
    final long start;
    long end = Nanos.NEVER;
    boolean wasBroken;

    Call(NestingThread thread, Wanted wanted, List<Held> outer, long start) {
      this.thread = thread;
      this.wanted = wanted;
      this.outer = outer;
      this.start = start;
    }
  }

  record Held(LockHandle handle, LockMode mode) {}

  final Client client;
  final String name;
  final List<Call> calls = new ArrayList<>();
  private final World world;
  private final Dice dice;
  private final Supplier<Wanted> choice;
  private final SimulatedThread thread;
  private final Deque<Held> held = new ArrayDeque<>();

  NestingThread(World world, Client client, String name, Supplier<Wanted> choice) {
    this.world = world;
    this.dice = world.dice;
    this.client = client;
    this.name = name;
    this.choice = choice;
    this.thread = new SimulatedThread(client.locks, name);
  }

  void start() {
    client.unfinished++;
    later(this::step);
  }

  /** Returns the call in which it waits now, or null. */
  Call waitingIn() {
    Call last = calls.isEmpty() ? null : calls.get(calls.size() - 1);
    return last != null && last.end == Nanos.NEVER && client.process.isAlive() ? last : null;
  }

  List<String> taken() {
    return thread.taken();
  }

  List<String> stillHeld() {
    return thread.stillHeld();
  }

  private void later(Runnable action) {
    client.process.after(dice.anyScale(dice.oneIn(4) ? 2 * SECOND : SECOND / 5), action);
  }

  private void step() {
    boolean isOver = !world.isActive() || client.store.isClosing();
    if (isOver && held.isEmpty()) {
      client.unfinished--;
    } else if (isOver || dice.below(4) < held.size()) {
      release(dice.oneIn(2) ? 1 : held.size());
    } else {
      acquire(choice.get());
    }
  }

  private void acquire(Wanted wanted) {
    // Waits that end just as they are noted are the ones that can fake a cycle.
    long wait = dice.oneIn(2) ? Nanos.NEVER : dice.between(SECOND / 2, dice.pick(2, 2, 8) * SECOND);
    DistributedLock lock = wanted.lockOf(client.locks);
    if (dice.oneIn(10)) {
      lock = lock.withMaxHold(ofNanos(dice.between(SECOND, 4 * SECOND)));
    }
    Call call = new Call(this, wanted, List.copyOf(held), world.now());
    CompletableFuture<? extends LockHandle> outcome;
    try {
      outcome = thread.acquire(lock, ofNanos(wait));
    } catch (IllegalStateException | LockUnavailableException upgradeOrTooMany) {
      later(this::step);
      return;
    }
    world.count(Count.ACQUIRES);
    note("asks for " + wanted);
    calls.add(call);
    client.process.when(outcome, (handle, failure) -> ended(call, handle, failure));
    client.process.after(
        dice.between(SECOND, 12 * SECOND),
        () -> {
          if (call == waitingIn()) {
            thread.interrupt();
          }
        });
  }

  private void ended(Call call, LockHandle handle, Throwable failure) {
    call.end = world.now();
    note(
        failure == null ? "holds " + handle.names() : "gets " + failure.getClass().getSimpleName());
    if (failure instanceof LockDeadlockException broken) {
      world.deadlocks.checkBroken(call, broken.deadlock().orElseThrow());
    } else if (failure instanceof LockUnavailableException) {
      world.checkExpected(failure.getCause());
    } else if (failure != null
        && !(failure instanceof LatchkeyException || failure instanceof CancellationException)
        && !client.store.isClosing()) {
      world.failBy(failure);
    }
    client.process.execute(
        () -> {
          if (failure == null) {
            world.count(Count.GRANTED);
            thread.own(handle);
            held.push(new Held(handle, call.wanted.mode()));
          }
          later(this::step);
        });
  }

  // In the reverse order of taking, since the simulated stores cannot downgrade.
  private void release(int count) {
    if (count == 0) {
      later(this::step);
    } else {
      LockHandle handle = held.pop().handle();
      note("releases " + handle.names());
      client.process.when(
          thread.release(handle), (done, lost) -> client.process.execute(() -> release(count - 1)));
    }
  }

  private void note(String what) {
    world.note(client.process, name + " " + what.replace('#', '/'), Trace.ANY_NAME, 0);
  }
}
