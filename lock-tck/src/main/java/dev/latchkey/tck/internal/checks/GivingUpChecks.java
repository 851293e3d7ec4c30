package dev.latchkey.tck.internal.checks;

import static dev.latchkey.tck.internal.run.Check.check;
import static dev.latchkey.tck.internal.run.Phase.BUSY;
import static dev.latchkey.tck.internal.run.Phase.TIMED;

import dev.latchkey.DistributedLock;
import dev.latchkey.LatchkeyException;
import dev.latchkey.LockBusyException;
import dev.latchkey.LockClient;
import dev.latchkey.LockHandle;
import dev.latchkey.LockInterruptedException;
import dev.latchkey.LockUnavailableException;
import dev.latchkey.tck.Rule;
import dev.latchkey.tck.internal.run.Check;
import dev.latchkey.tck.internal.run.Threads;
import dev.latchkey.tck.internal.run.Trial;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Rules 2.3, 2.4 and 2.7: deadlines, interrupts and cancels. */
final class GivingUpChecks {
  private static final int ROUNDS = 20;
  private static final Duration WAIT = Duration.ofMillis(400);
  private static final Duration LATENESS = Duration.ofSeconds(1);

  static final List<Check> ALL =
      List.of(
          check(
              Rule.DEADLINES,
              'a',
              TIMED,
              "a wait for a busy lock ends at its deadline",
              GivingUpChecks::deadline),
          check(
              Rule.NOT_ACQUIRED,
              'a',
              BUSY,
              "timeouts at random instants leave nothing",
              trial -> race(trial, GivingUpChecks::timeOut)),
          check(
              Rule.NOT_ACQUIRED,
              'b',
              BUSY,
              "interrupts at random instants leave nothing",
              trial -> race(trial, GivingUpChecks::interrupt)),
          check(
              Rule.NOT_ACQUIRED,
              'c',
              BUSY,
              "cancels at random instants leave nothing",
              trial -> race(trial, GivingUpChecks::cancel)),
          check(
              Rule.INTERRUPTED_RELEASE,
              'a',
              BUSY,
              "an interrupted thread releases and keeps its flag",
              GivingUpChecks::interruptedRelease));

  /** Asks for a lock, gives up at some instant, and releases it if it came first. */
  private interface Quitter {
    void attempt(Trial trial, DistributedLock lock, Duration instant) throws Exception;
  }

  private GivingUpChecks() {}

  /** Shows that waits end on time, and not as "busy", while a client's store does not answer. */
  static void expectUnavailable(Trial trial, LockClient client) {
    trial.inParallel(
        3,
        worker -> {
          DistributedLock lock = LockKind.inTurn(worker).of(client, trial.name("attempt" + worker));
          Duration wait = worker == 0 ? Duration.ZERO : WAIT;
          var watch = trial.stopwatch();
          trial.expectThrown(
              LockUnavailableException.class,
              "A try with no answer from the store",
              () -> lock.tryAcquire(wait));
          watch.expectAtMost(
              wait.isZero() ? Trial.SHORT_TIMEOUT : wait.plus(LATENESS),
              "A wait of " + wait.toMillis() + " ms");
        });
  }

  private static void deadline(Trial trial) throws Exception {
    trial.hold(trial.a().lock(trial.name()));
    for (LockKind kind : List.of(LockKind.PLAIN, LockKind.READ)) {
      DistributedLock lock = kind.of(trial.b(), trial.name());
      trial.eventually("a wait for a held lock ends as busy", () -> endsAsBusy(trial, lock));
    }
  }

  /** A store that is slow to answer may rightly make it end as unavailable, but on time too. */
  private static boolean endsAsBusy(Trial trial, DistributedLock lock) {
    var watch = trial.stopwatch();
    LatchkeyException end =
        trial.expectThrown(
            LatchkeyException.class, "A wait for a held lock", () -> lock.acquire(WAIT));
    watch.expectAtLeast(WAIT, "The wait");
    watch.expectAtMost(WAIT.plus(LATENESS), "The wait");
    return end instanceof LockBusyException;
  }

  /** Lets a request give up while the lock is free, held, or being handed to it. */
  private static void race(Trial trial, Quitter quitter) throws Exception {
    for (int round = 0; round < ROUNDS; round++) {
      LockHandle held = trial.hold(trial.a().lock(trial.name()));
      Duration releaseAt = trial.randomInstant();
      CompletableFuture<?> release =
          Threads.run(
              "release",
              () -> {
                trial.pause(releaseAt);
                held.close();
              });
      quitter.attempt(
          trial, LockKind.inTurn(round).of(trial.b(), trial.name()), trial.randomInstant());
      trial.await(release, "the holder's release");
      trial.awaitVacant(trial.name(), "after a " + LockKind.inTurn(round) + " request gave up");
    }
    trial.pass(trial.b().lock(trial.name()));
  }

  private static void timeOut(Trial trial, DistributedLock lock, Duration instant) {
    try {
      lock.tryAcquire(instant).ifPresent(LockHandle::close);
    } catch (LockUnavailableException expected) {
      // A slow store may not have answered by so early a deadline.
    }
    trial.expect(lock.currentHold().isEmpty(), "The thread had a hold after a timeout");
  }

  private static void interrupt(Trial trial, DistributedLock lock, Duration instant)
      throws Exception {
    var thread = new CompletableFuture<Thread>();
    CompletableFuture<?> attempt =
        Threads.run(
            "interrupted",
            () -> {
              thread.complete(Thread.currentThread());
              try {
                lock.acquire(trial.patience()).close();
              } catch (LockInterruptedException e) {
                trial.expect(Thread.interrupted(), "An interrupted acquire cleared the flag");
                trial.expect(lock.currentHold().isEmpty(), "An interrupted acquire left a hold");
              }
            });
    Thread victim = trial.await(thread, "a thread to start");
    trial.pause(instant);
    victim.interrupt();
    trial.await(attempt, "the interrupted acquire to end");
  }

  private static void cancel(Trial trial, DistributedLock lock, Duration instant) {
    CompletableFuture<LockHandle> request = lock.acquireAsync(trial.patience());
    trial.pause(instant);
    if (!request.cancel(false)) {
      request.join().close();
    }
  }

  private static void interruptedRelease(Trial trial) {
    for (LockKind kind : LockKind.values()) {
      LockHandle held = kind.of(trial.a(), trial.name()).acquire(trial.patience());
      Thread.currentThread().interrupt();
      held.close();
      trial.expect(Thread.interrupted(), "A release cleared the interrupt flag");
      trial.expectFree(
          trial.b().lock(trial.name()), "An interrupted release did not free the lock");
    }
  }
}
