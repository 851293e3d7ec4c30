package dev.latchkey.tck.internal.checks;

import static dev.latchkey.tck.internal.run.Check.check;
import static dev.latchkey.tck.internal.run.Phase.BUSY;

import dev.latchkey.DistributedLock;
import dev.latchkey.LockBusyException;
import dev.latchkey.LockClient;
import dev.latchkey.LockHandle;
import dev.latchkey.LockLostException;
import dev.latchkey.tck.Rule;
import dev.latchkey.tck.internal.run.Check;
import dev.latchkey.tck.internal.run.Trial;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Rules 1.1 to 1.5, without faults. */
final class ExclusionChecks {
  static final List<Check> ALL =
      List.of(
          check(
              Rule.EXCLUSION,
              'a',
              BUSY,
              "every kind of lock on a name excludes the others",
              ExclusionChecks::kindsExclude),
          check(
              Rule.EXCLUSION,
              'b',
              BUSY,
              "contending threads and clients never overlap",
              trial -> LockKind.contend(trial).expectNoOverlap()),
          check(
              Rule.EXCLUSION,
              'c',
              BUSY,
              "other names and namespaces are free",
              ExclusionChecks::othersAreFree),
          check(
              Rule.REENTRY,
              'a',
              BUSY,
              "re-entry keeps the token, and the last release frees",
              ExclusionChecks::reentry),
          check(
              Rule.OWNERSHIP,
              'a',
              BUSY,
              "a stranger's release fails and changes nothing",
              ExclusionChecks::strangerCannotRelease),
          check(
              Rule.OWNERSHIP,
              'b',
              BUSY,
              "releasing a lost hold leaves the next holder alone",
              ExclusionChecks::lateRelease),
          check(
              Rule.PROMPT_RELEASE,
              'a',
              BUSY,
              "another client's try succeeds right after a release",
              ExclusionChecks::promptRelease),
          check(
              Rule.ASYNC_OWNERSHIP,
              'a',
              BUSY,
              "async acquires of one thread exclude each other",
              ExclusionChecks::asyncIsNotReentrant),
          check(
              Rule.ASYNC_OWNERSHIP,
              'b',
              BUSY,
              "callAsync holds until its task's stage ends",
              ExclusionChecks::callAsyncHolds));

  private ExclusionChecks() {}

  private static void kindsExclude(Trial trial) throws Exception {
    for (LockKind kind : List.of(LockKind.PLAIN, LockKind.FAIR, LockKind.WRITE)) {
      LockHandle held = trial.hold(kind.of(trial.a(), trial.name()));
      for (LockKind other : LockKind.values()) {
        String overlap = "A " + other + " lock was granted beside a " + kind + " lock of ";
        trial.expectBusy(other.of(trial.b(), trial.name()), overlap + "another client");
        trial.expectBusy(other.of(trial.a(), trial.name()), overlap + "the same client");
      }
      held.close();
    }
  }

  private static void othersAreFree(Trial trial) throws Exception {
    trial.hold(trial.a().lock(trial.name()));
    trial.expectFree(trial.b().lock(trial.name("other")), "A hold blocked another name");
    LockClient neighbour = trial.open(trial.builder().namespace(trial.setup().namespaces().get(1)));
    trial.expectFree(neighbour.lock(trial.name()), "A hold blocked another namespace");
  }

  private static void reentry(Trial trial) {
    DistributedLock rival = trial.b().lock(trial.name());
    for (LockKind kind : LockKind.values()) {
      LockHandle outer = kind.of(trial.a(), trial.name()).acquire(trial.patience());
      DistributedLock secondView = kind.of(trial.a(), trial.name());
      LockHandle inner = secondView.acquire(Duration.ZERO);
      trial.expectEqual(outer.fencingToken(), inner.fencingToken(), "A re-entry's token");
      inner.close();
      trial.expect(
          secondView.isHeldByCurrentThread(), "The inner release ended the " + kind + " hold");
      trial.expectBusy(rival, "The inner release freed the " + kind + " lock");
      outer.close();
      trial.expectFree(rival, "The last release did not free the " + kind + " lock");
    }
  }

  private static void strangerCannotRelease(Trial trial) {
    DistributedLock lock = trial.a().lock(trial.name());
    DistributedLock rival = trial.b().lock(trial.name());
    LockHandle held = lock.acquire(trial.patience());
    Class<IllegalMonitorStateException> refusal = IllegalMonitorStateException.class;
    trial.expectThrown(refusal, "Another client's unlock", rival::unlock);
    trial.expectThrown(
        refusal, "Another thread's unlock", () -> trial.inParallel(1, i -> lock.unlock()));
    trial.expectThrown(
        refusal, "Another thread's close", () -> trial.inParallel(1, i -> held.close()));
    trial.expectBusy(rival, "A refused release freed the lock");
    held.close();
    trial.expectThrown(refusal, "A second unlock", lock::unlock);
  }

  private static void lateRelease(Trial trial) throws Exception {
    LockHandle former = trial.hold(trial.a().lock(trial.name()));
    trial.revoke(trial.name());
    LockHandle next = trial.hold(trial.b().lock(trial.name()));
    try {
      former.close();
    } catch (LockLostException expected) {
      // A store may be unable to tell this from a repeated release, so the error is not required.
    }
    trial.expectBusy(trial.c().lock(trial.name()), "A late release freed the next holder's lock");
    next.close();
  }

  private static void promptRelease(Trial trial) throws Exception {
    for (int round = 0; round < 18; round++) {
      DistributedLock lock = LockKind.inTurn(round).of(trial.a(), trial.name());
      if (round < 12) {
        lock.acquire(trial.patience()).close();
      } else {
        trial.await(trial.hold(lock).releaseAsync(), "a release");
      }
      trial.expectFree(
          trial.b().lock(trial.name()), "The lock was busy after its release returned");
    }
  }

  private static void asyncIsNotReentrant(Trial trial) throws Exception {
    for (LockKind kind : List.of(LockKind.PLAIN, LockKind.FAIR)) {
      DistributedLock lock = kind.of(trial.a(), trial.name());
      LockHandle first = trial.hold(lock);
      trial.expect(!lock.isHeldByCurrentThread(), "An async hold belonged to the thread");
      trial.expectThrown(
          LockBusyException.class,
          "A second async acquire",
          () -> trial.await(trial.ask(lock, Duration.ZERO), "an answer"));
      CompletableFuture<LockHandle> second = trial.ask(lock);
      trial.inParallel(1, i -> first.close());
      trial.await(second, "the second acquire").close();
    }
  }

  private static void callAsyncHolds(Trial trial) throws Exception {
    var started = new CompletableFuture<LockHandle>();
    var work = new CompletableFuture<String>();
    CompletableFuture<String> result =
        trial
            .a()
            .lock(trial.name())
            .callAsync(
                trial.patience(),
                held -> {
                  started.complete(held);
                  return work;
                });
    trial.await(started, "the task to start");
    trial.expectBusy(trial.b().lock(trial.name()), "The lock was free while the task ran");
    work.complete("done");
    trial.expectEqual("done", trial.await(result, "the task's result"), "The result");
    trial.expectFree(trial.b().lock(trial.name()), "The lock was busy after the task");
  }
}
