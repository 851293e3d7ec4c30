package dev.latchkey.tck.internal.checks;

import static dev.latchkey.tck.internal.run.Check.check;
import static dev.latchkey.tck.internal.run.Phase.BUSY;
import static dev.latchkey.tck.internal.run.Phase.TIMED;

import dev.latchkey.Leadership;
import dev.latchkey.LockClient;
import dev.latchkey.LockHandle;
import dev.latchkey.LockTask;
import dev.latchkey.tck.Capability;
import dev.latchkey.tck.Rule;
import dev.latchkey.tck.fault.FaultProxy;
import dev.latchkey.tck.internal.run.Check;
import dev.latchkey.tck.internal.run.RunSettings;
import dev.latchkey.tck.internal.run.Trial;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.atomic.AtomicInteger;

/** Rules 1.8 and 1.9. */
final class ClaimAndLeadChecks {
  static final List<Check> ALL =
      List.of(
          check(
              Rule.CLAIMS,
              'a',
              BUSY,
              "one of many simultaneous callers wins",
              ClaimAndLeadChecks::oneWinner),
          check(
              Rule.CLAIMS,
              'b',
              BUSY,
              "a claim and a lock of one name are unrelated",
              ClaimAndLeadChecks::apartFromLocks),
          check(
              Rule.CLAIMS,
              'c',
              TIMED,
              "a claim lasts its period, and can then be won again",
              ClaimAndLeadChecks::nextPeriod),
          check(
              Rule.LEADERSHIP,
              'a',
              BUSY,
              "one candidate leads, and another follows when it stops",
              ClaimAndLeadChecks::succession),
          check(
              Rule.LEADERSHIP,
              'b',
              TIMED,
              "a leader that loses its lock is interrupted and campaigns again",
              ClaimAndLeadChecks::deposed),
          check(
                  Rule.LEADERSHIP,
                  'c',
                  TIMED,
                  "a leader on a silent link steps down in time, and returns",
                  ClaimAndLeadChecks::cutOffLeader)
              .needing(Capability.PROXY));

  private ClaimAndLeadChecks() {}

  private static void oneWinner(Trial trial) {
    for (String name : trial.names("job", 4)) {
      var winners = new AtomicInteger();
      var start = new CyclicBarrier(6);
      trial.inParallel(
          start.getParties(),
          worker -> {
            start.await();
            if (trial.client(worker).tryClaim(name, RunSettings.LONG_LEASE)) {
              winners.incrementAndGet();
            }
          });
      trial.expectEqual(1, winners.get(), "The number of winners of a claim");
    }
  }

  private static void apartFromLocks(Trial trial) throws Exception {
    LockHandle held = trial.hold(trial.a().lock(trial.name()));
    trial.expect(
        trial.b().tryClaim(trial.name(), RunSettings.LONG_LEASE), "A lock blocked a claim");
    held.close();
    trial.expectFree(trial.c().lock(trial.name()), "A claim blocked a lock");
    trial.expect(
        !trial.b().tryClaim(trial.name(), RunSettings.LONG_LEASE), "A release ended a claim");
  }

  private static void nextPeriod(Trial trial) {
    Duration period = trial.lease().dividedBy(2);
    LockClient first = trial.a();
    var watch = trial.stopwatch();
    trial.expect(first.tryClaim(trial.name(), period), "The first caller did not win");
    trial.eventually("the claim can be won again", () -> trial.b().tryClaim(trial.name(), period));
    // The store's clock may count in milliseconds, and run a little faster than this one.
    watch.expectAtLeast(period.minusMillis(20), "The claim's period");
  }

  private static void succession(Trial trial) throws Exception {
    var terms = new Terms();
    try (Leadership first = trial.a().lead(trial.name(), terms)) {
      trial.eventually("the first candidate leads", () -> terms.tokens.size() == 1);
      try (Leadership second = trial.b().lead(trial.name(), terms)) {
        trial.awaitWaiters(trial.name(), 1);
        trial.expect(first.isLeader() && !second.isLeader(), "The first did not lead alone");
        resign(first);
        trial.eventually("the second candidate leads", () -> terms.tokens.size() == 2);
        trial.expect(second.isLeader() && !first.isLeader(), "The second did not lead alone");
      }
    }
    trial.expectEqual(1, terms.mostAtOnce.get(), "The most terms at once");
    trial.expectRise(terms.tokens.get(0), terms.tokens.get(1), "in the next term");
    trial.awaitVacant(trial.name(), "after the campaigns ended");
  }

  private static void resign(Leadership leadership) {
    leadership.close();
  }

  private static void deposed(Trial trial) {
    var terms = new Terms();
    try (Leadership leadership = trial.brief().lead(trial.name(), terms)) {
      trial.eventually("the candidate leads", () -> terms.tokens.size() == 1);
      trial.revoke(trial.name());
      trial.eventually(
          "a second term begins", () -> terms.tokens.size() > 1 && leadership.isLeader());
    }
    trial.expectEqual(1, terms.mostAtOnce.get(), "The most terms at once");
    trial.expectRise(terms.tokens.get(0), terms.tokens.get(1), "in the next term");
  }

  private static void cutOffLeader(Trial trial) throws Exception {
    FaultProxy proxy = trial.proxy();
    var terms = new Terms();
    try (Leadership leadership = trial.openBehind(proxy, trial.lease()).lead(trial.name(), terms)) {
      trial.eventually("the candidate leads", () -> terms.running.get() == 1);
      proxy.silence();
      LockHandle rival = trial.hold(trial.b().lock(trial.name()));
      trial.expect(!leadership.isLeader(), "isLeader() was still true beside the next holder");
      trial.eventually("the term is interrupted", () -> terms.running.get() == 0);
      proxy.heal();
      rival.close();
      trial.eventually(
          "a later term begins",
          () -> terms.tokens.stream().anyMatch(token -> token > rival.fencingToken()));
    }
  }

  /** Terms that last until they are interrupted. */
  private static final class Terms implements LockTask<Boolean, InterruptedException> {
    final List<Long> tokens = new CopyOnWriteArrayList<>();
    final AtomicInteger mostAtOnce = new AtomicInteger();
    final AtomicInteger running = new AtomicInteger();

    @Override
    public Boolean run(LockHandle held) throws InterruptedException {
      mostAtOnce.accumulateAndGet(running.incrementAndGet(), Math::max);
      tokens.add(held.fencingToken());
      try {
        new CountDownLatch(1).await();
      } catch (InterruptedException expected) {
        // This is how a term ends.
      }
      running.decrementAndGet();
      return true;
    }
  }
}
