package dev.latchkey.tck.internal.checks;

import static dev.latchkey.tck.internal.run.Check.check;
import static dev.latchkey.tck.internal.run.Phase.FREEZE;
import static dev.latchkey.tck.internal.run.Phase.KILL;

import dev.latchkey.DistributedLock;
import dev.latchkey.LockHandle;
import dev.latchkey.tck.Capability;
import dev.latchkey.tck.Rule;
import dev.latchkey.tck.internal.run.Check;
import dev.latchkey.tck.internal.run.Inconclusive;
import dev.latchkey.tck.internal.run.RemoteMain;
import dev.latchkey.tck.internal.run.RemoteMain.Order;
import dev.latchkey.tck.internal.run.RunSettings;
import dev.latchkey.tck.internal.run.Trial;
import dev.latchkey.tck.internal.run.WrongClock;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** A client in another JVM, which is frozen and later killed. */
final class ProcessChecks {
  static final List<Check> ALL =
      List.of(
          check(
              Rule.EXCLUSION,
              'd',
              KILL,
              "processes exclude each other",
              ProcessChecks::processesExclude),
          check(
              Rule.CLAIMS,
              'd',
              KILL,
              "a claim outlives its winner",
              ProcessChecks::claimOutlivesWinner),
          check(
              Rule.QUEUE_PLACES,
              'b',
              KILL,
              "eight dead waiters cost one lease",
              ProcessChecks::deadWaiters),
          check(
              Rule.FROZEN_HOLDER,
              'a',
              FREEZE,
              "a frozen holder wakes to a lost hold and a stale token",
              ProcessChecks::frozenHolder),
          check(
              Rule.KILLED_HOLDER,
              'a',
              KILL,
              "a killed holder's lock comes free",
              ProcessChecks::killedHolder),
          check(
              Rule.KILLED_HOLDER,
              'b',
              KILL,
              "a killed reader's share ends, and a live reader's does not",
              ProcessChecks::killedReader),
          check(
              Rule.KILLED_HOLDER,
              'c',
              KILL,
              "a killed holder's permit comes back",
              ProcessChecks::killedPermit),
          check(
              Rule.CLIENT_CLOCKS,
              'a',
              KILL,
              "a client in a far time zone holds, waits and expires like any other",
              ProcessChecks::farClient),
          check(
                  Rule.CLIENT_CLOCKS,
                  'b',
                  KILL,
                  "a client whose clock is ahead holds, waits and expires like any other",
                  ProcessChecks::wrongClock)
              .needing(Capability.WRONG_CLOCK));

  private ProcessChecks() {}

  private static void processesExclude(Trial trial) throws Exception {
    LockHandle held = trial.hold(trial.a().lock(trial.name()));
    trial.expectEqual("false", order(trial, Order.TRY), "The other process's try");
    held.close();
    order(trial, Order.HOLD);
    trial.expectBusy(trial.a().lock(trial.name()), "Two processes held one lock");
  }

  private static void claimOutlivesWinner(Trial trial) throws Exception {
    trial.expectEqual("true", order(trial, Order.CLAIM), "The first claim");
    trial.strike();
    trial.pause(trial.expiry());
    trial.expect(
        !trial.b().tryClaim(trial.name(), trial.lease()), "The claim died with its winner");
  }

  private static void deadWaiters(Trial trial) throws Exception {
    LockHandle held = trial.hold(trial.a().fairLock(trial.name()));
    order(trial, Order.QUEUE);
    trial.awaitWaiters(trial.name(), RemoteMain.WAITERS);
    var live = trial.enqueue(trial.b().fairLock(trial.name()), RemoteMain.WAITERS + 1);
    trial.strike();
    held.close();
    expectWithinExpiry(trial, live);
  }

  private static void frozenHolder(Trial trial) throws Exception {
    long token = Long.parseLong(order(trial, Order.HOLD));
    trial.strike();
    LockHandle next = trial.hold(trial.b().lock(trial.name()));
    // The question waits in the child's input, and is the first thing that it reads on waking.
    CompletableFuture<String> isHeld = trial.child().ask(Order.IS_HELD, trial.name());
    trial.repair();
    trial.expectEqual("false", trial.await(isHeld, "the child to wake"), "isHeld() on waking");
    trial.expectRise(token, next.fencingToken(), "of a frozen holder");
    trial.expectEqual("false", order(trial, Order.IS_HELD), "isHeld() afterwards");
    trial.expectBusy(trial.c().lock(trial.name()), "The woken holder ended the next hold");
  }

  private static void killedHolder(Trial trial) throws Exception {
    long token = Long.parseLong(order(trial, Order.HOLD));
    var waiter = trial.enqueue(trial.b().lock(trial.name()), 1);
    trial.strike();
    trial.expectRise(token, expectWithinExpiry(trial, waiter).fencingToken(), "of a dead holder");
  }

  private static void killedReader(Trial trial) throws Exception {
    order(trial, Order.READ);
    LockHandle liveReader = trial.hold(LockKind.READ.of(trial.a(), trial.name()));
    trial.strike();
    var watch = trial.stopwatch();
    trial.eventually("one reader is left", () -> trial.inspect(trial.name()).holders().size() == 1);
    watch.expectAtMost(trial.expiry(), "The dead reader's share");
    DistributedLock writer = LockKind.WRITE.of(trial.b(), trial.name());
    trial.expectBusy(writer, "The live reader's share ended with the dead one's");
    liveReader.close();
    trial.pass(writer);
  }

  private static void killedPermit(Trial trial) throws Exception {
    order(trial, Order.TAKE_PERMIT);
    trial.hold(trial.a().semaphore(trial.name(), 2));
    DistributedLock semaphore = trial.b().semaphore(trial.name(), 2);
    trial.expectBusy(semaphore, "A third of 2 permits was given");
    trial.strike();
    expectWithinExpiry(trial, trial.ask(semaphore));
  }

  private static void wrongClock(Trial trial) throws Exception {
    Instant told = Instant.parse(order(trial, Order.TELL_TIME));
    if (told.isBefore(Instant.now().plus(WrongClock.AHEAD.dividedBy(2)))) {
      throw new Inconclusive("libfaketime did not change the child JVM's clock");
    }
    farClient(trial);
  }

  private static void farClient(Trial trial) throws Exception {
    LockHandle held = trial.hold(trial.a().lock(trial.name()));
    trial.expectEqual("false", order(trial, Order.TRY), "The far client's try");
    trial.expect(
        trial.a().tryClaim(trial.name(), RunSettings.LONG_LEASE), "The first claim was refused");
    trial.expectEqual("false", order(trial, Order.CLAIM), "The far client's claim");
    held.close();
    long token = Long.parseLong(order(trial, Order.HOLD));
    trial.expectRise(held.fencingToken(), token, "in the far client");
    DistributedLock lock = trial.b().lock(trial.name());
    trial.expectBusy(lock, "The far client's hold expired early");
    trial.strike();
    long next = expectWithinExpiry(trial, trial.ask(lock)).fencingToken();
    trial.expectRise(token, next, "of the far client");
  }

  private static String order(Trial trial, Order order) throws Exception {
    return trial.await(trial.child().ask(order, trial.name()), "the child JVM to " + order);
  }

  /** An expiry is announced by nobody, so it may take the waiter its second to notice. */
  private static LockHandle expectWithinExpiry(Trial trial, CompletableFuture<LockHandle> waiter)
      throws Exception {
    var watch = trial.stopwatch();
    LockHandle held = trial.await(waiter, "the dead client's entries to expire");
    watch.expectAtMost(trial.expiry().plusSeconds(1), "Getting past the dead client");
    return held;
  }
}
