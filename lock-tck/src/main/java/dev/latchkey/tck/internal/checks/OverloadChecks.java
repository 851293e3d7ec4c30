package dev.latchkey.tck.internal.checks;

import static dev.latchkey.tck.internal.run.Check.check;

import dev.latchkey.LockClient;
import dev.latchkey.LockHandle;
import dev.latchkey.LockUnavailableException;
import dev.latchkey.tck.Capability;
import dev.latchkey.tck.Rule;
import dev.latchkey.tck.fault.FaultProxy;
import dev.latchkey.tck.internal.run.Check;
import dev.latchkey.tck.internal.run.Inconclusive;
import dev.latchkey.tck.internal.run.Phase;
import dev.latchkey.tck.internal.run.Trial;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** Rules 4.9 and 7.6: a client that has more to say than its link can carry. */
final class OverloadChecks {
  private static final int BURST = 8_000;
  private static final int MANY_HOLDS = 1_000;
  private static final int HOLDS_AT_ONCE = 25;

  static final List<Check> ALL =
      List.of(
          check(
                  Rule.HOLDS_COME_FIRST,
                  'a',
                  Phase.OVERLOAD,
                  "holds outlast a burst of acquires on a slow link",
                  OverloadChecks::burst)
              .needing(Capability.PROXY),
          check(
                  Rule.HOLDS_COME_FIRST,
                  'b',
                  Phase.OVERLOAD,
                  "many holds outlast a silence in which their renewals time out",
                  OverloadChecks::outage)
              .needing(Capability.PROXY),
          check(
              Rule.WAITER_LIMIT,
              'a',
              Phase.BUSY,
              "an acquire past maxWaiters fails at once, and harms no other",
              OverloadChecks::waiterLimit));

  private OverloadChecks() {}

  private static void burst(Trial trial) throws Exception {
    Duration lease = trial.lease().multipliedBy(2);
    FaultProxy proxy = trial.proxy();
    LockClient client = trial.openBehind(proxy, lease);
    List<LockHandle> holds = trial.holdAll(client, trial.names("held", 3));
    proxy.delay(lease.dividedBy(50));
    for (String name : trial.names("burst", BURST)) {
      trial.ask(client.lock(name), lease.multipliedBy(2)).thenAccept(LockHandle::releaseAsync);
    }
    // A hold may have had one renewal just ahead of the burst.
    trial.pause(lease.plus(lease.dividedBy(3)));
    expectAllHeld(trial, holds, "a burst of the client's own acquires");
  }

  private static void outage(Trial trial) throws Exception {
    Duration lease = trial.lease().multipliedBy(3);
    FaultProxy proxy = trial.proxy();
    LockClient client = trial.openBehind(proxy, lease);
    List<LockHandle> holds = new ArrayList<>();
    // Holds that take a sixth of a lease to acquire can be renewed in a third, and so fit the link.
    var filling = trial.stopwatch();
    do {
      holds.addAll(trial.holdAll(client, trial.names("held" + holds.size() + "-", HOLDS_AT_ONCE)));
    } while (holds.size() < MANY_HOLDS && filling.elapsed().compareTo(lease.dividedBy(6)) < 0);
    var watch = trial.stopwatch();
    proxy.holdRequests();
    long sent = proxy.requestBytes();
    trial.eventually("the client renews", () -> proxy.requestBytes() > sent);
    trial.pause(Trial.SHORT_TIMEOUT.plusMillis(100));
    proxy.heal();
    if (watch.elapsed().compareTo(lease.multipliedBy(3).dividedBy(4)) > 0) {
      throw new Inconclusive("the silence lasted for most of the lease");
    }
    trial.pause(lease.minus(watch.elapsed()));
    expectAllHeld(trial, holds, "an outage well under the lease");
  }

  private static void expectAllHeld(Trial trial, List<LockHandle> holds, String cause) {
    long lost = holds.stream().filter(held -> !held.isHeld()).count();
    trial.expect(lost == 0, lost + " of " + holds.size() + " holds were lost to " + cause);
    trial.expectBusy(trial.b().lock(holds.get(0).names().get(0)), "The store let a hold expire");
  }

  private static void waiterLimit(Trial trial) throws Exception {
    LockClient client = trial.open(trial.builder().maxWaiters(2));
    LockHandle own = trial.hold(client.lock(trial.name("own")));
    LockHandle held = trial.hold(trial.a().lock(trial.name()));
    var first = trial.enqueue(client.fairLock(trial.name()), 1);
    var second = trial.enqueue(client.fairLock(trial.name()), 2);
    var third = trial.ask(client.fairLock(trial.name()));
    trial.expect(third.isDone(), "A third acquire was accepted under maxWaiters=2");
    var refusal = trial.expectThrown(LockUnavailableException.class, "It", third::join);
    trial.expect(refusal.toString().contains("maxWaiters"), "The error did not name the option");
    held.close();
    trial.await(first, "the first waiter's turn").close();
    trial.await(second, "the second waiter's turn").close();
    own.close();
    trial.expectFree(client.lock(trial.name()), "The refused acquire left something behind");
  }
}
