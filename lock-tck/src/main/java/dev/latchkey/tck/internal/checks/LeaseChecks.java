package dev.latchkey.tck.internal.checks;

import static dev.latchkey.tck.internal.run.Check.check;
import static dev.latchkey.tck.internal.run.Phase.TIMED;

import dev.latchkey.DistributedLock;
import dev.latchkey.LockHandle;
import dev.latchkey.LockLostException;
import dev.latchkey.LossReason;
import dev.latchkey.tck.Capability;
import dev.latchkey.tck.Rule;
import dev.latchkey.tck.internal.run.Check;
import dev.latchkey.tck.internal.run.Threads;
import dev.latchkey.tck.internal.run.Trial;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** Rules 4.1, 4.4 and 4.6, with a sound network. */
final class LeaseChecks {
  static final List<Check> ALL =
      List.of(
          check(
              Rule.RENEWAL,
              'a',
              TIMED,
              "holds of every kind last for two leases",
              LeaseChecks::renewed),
          check(
              Rule.REMOVED_HOLD,
              'a',
              TIMED,
              "a revoked hold is reported and not recreated",
              trial -> removed(trial, trial::revoke)),
          check(
                  Rule.REMOVED_HOLD,
                  'b',
                  TIMED,
                  "a deleted hold is reported and not recreated",
                  trial ->
                      removed(
                          trial,
                          name -> trial.fixture().delete(trial.setup().namespaces().get(0), name)))
              .needing(Capability.DELETION),
          check(
              Rule.REMOVED_HOLD,
              'c',
              TIMED,
              "a renewal does not take the next holder's grant for its own",
              LeaseChecks::replaced),
          check(
              Rule.REMOVED_HOLD,
              'd',
              TIMED,
              "losing one name of allOf loses the hold",
              LeaseChecks::oneOfAll),
          check(
              Rule.BOUNDED_HOLDS,
              'a',
              TIMED,
              "withMaxHold ends a hold on time",
              LeaseChecks::maxHold),
          check(
              Rule.BOUNDED_HOLDS,
              'b',
              TIMED,
              "the hold of a dead thread is reported and released",
              LeaseChecks::deadThread));

  private LeaseChecks() {}

  private static void renewed(Trial trial) throws Exception {
    Map<String, LockHandle> holds = new HashMap<>();
    for (LockKind kind : LockKind.values()) {
      String name = trial.name(kind.name());
      holds.put(name, trial.hold(kind.of(trial.brief(), name)));
    }
    trial.pause(trial.lease().multipliedBy(2));
    holds.forEach(
        (name, held) -> {
          held.ensureHeld();
          trial.expectBusy(trial.b().lock(name), "The store let the hold of " + name + " expire");
          held.close();
        });
  }

  private static void removed(Trial trial, Consumer<String> remove) throws Exception {
    LockHandle other = trial.hold(trial.brief().lock(trial.name("other")));
    LockHandle held = trial.hold(trial.brief().lock(trial.name()));
    remove.accept(trial.name());
    var watch = trial.stopwatch();
    trial.expectLost(held, LossReason.REMOVED);
    watch.expectAtMost(trial.lease().dividedBy(3), "Reporting the removal");
    trial.expectThrown(LockLostException.class, "Closing a lost hold", held::close);
    trial.pause(trial.lease().dividedBy(2));
    trial.expect(trial.isVacant(trial.name()), "The removed hold came back");
    other.ensureHeld();
    trial.expectBusy(trial.b().lock(trial.name("other")), "Another hold of the client went too");
  }

  private static void replaced(Trial trial) throws Exception {
    LockHandle held = trial.hold(trial.brief().lock(trial.name()));
    var next = trial.enqueue(trial.b().lock(trial.name()), 1);
    trial.revoke(trial.name());
    trial.await(next, "the waiter's turn after a revoke");
    trial.expectLost(held, LossReason.REMOVED);
    trial.expectBusy(trial.c().lock(trial.name()), "The former holder ended the next hold");
  }

  private static void oneOfAll(Trial trial) throws Exception {
    List<String> names = trial.names("account", 2);
    LockHandle held = trial.hold(trial.brief().allOf(names));
    trial.revoke(names.get(1));
    trial.expectLost(held, LossReason.REMOVED);
    trial.expectThrown(LockLostException.class, "Closing a lost hold", held::close);
    trial.awaitVacant(names.get(0), "on the other name");
  }

  private static void maxHold(Trial trial) throws Exception {
    Duration longest = Duration.ofMillis(700);
    DistributedLock lock = trial.a().lock(trial.name()).withMaxHold(longest);
    var sinceAsking = trial.stopwatch();
    LockHandle held = trial.hold(lock);
    var sinceGrant = trial.stopwatch();
    trial.expectLost(held, LossReason.MAX_HOLD);
    sinceAsking.expectAtLeast(longest, "The hold");
    sinceGrant.expectAtMost(longest, "The hold");
    trial.pass(trial.b().lock(trial.name()));
  }

  private static void deadThread(Trial trial) throws Exception {
    DistributedLock lock = trial.brief().lock(trial.name());
    LockHandle held =
        trial.await(Threads.call("mortal", () -> lock.acquire(trial.patience())), "a grant");
    trial.expectLost(held, LossReason.OWNER_DIED);
    trial.pass(trial.b().lock(trial.name()));
  }
}
