package dev.latchkey.tck.internal.checks;

import static dev.latchkey.tck.internal.run.Check.check;

import dev.latchkey.DistributedLock;
import dev.latchkey.Guarantee;
import dev.latchkey.LockClient;
import dev.latchkey.LockHandle;
import dev.latchkey.tck.Capability;
import dev.latchkey.tck.Rule;
import dev.latchkey.tck.fault.FaultProxy;
import dev.latchkey.tck.fault.Link;
import dev.latchkey.tck.internal.run.Check;
import dev.latchkey.tck.internal.run.Inconclusive;
import dev.latchkey.tck.internal.run.Phase;
import dev.latchkey.tck.internal.run.RunSettings;
import dev.latchkey.tck.internal.run.Trial;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** Faults of the store's own servers. The checks of a phase share one occurrence of its fault. */
final class StoreFaultChecks {
  static final List<Check> ALL =
      List.of(
          check(
                  Rule.EXCLUSION,
                  'e',
                  Phase.EMPTY_NODE,
                  "a node that restarts empty makes no second holder",
                  StoreFaultChecks::emptyNode)
              .needing(Capability.PROXY)
              .given(Guarantee.SURVIVES_FAILOVER),
          check(
                  Rule.CLAIMS,
                  'e',
                  Phase.RESTART,
                  "a claim outlasts a restart",
                  StoreFaultChecks::claimOutlasts)
              .given(Guarantee.SURVIVES_RESTART),
          check(
                  Rule.CLAIMS,
                  'f',
                  Phase.LEADER_LOSS,
                  "a claim outlasts a failover",
                  StoreFaultChecks::claimOutlasts)
              .given(Guarantee.SURVIVES_FAILOVER),
          check(
              Rule.DEADLINES,
              'd',
              Phase.OUTAGE,
              "waits end on time, as unavailable, while the store is out",
              StoreFaultChecks::unavailable),
          check(
              Rule.DURABLE_TOKENS,
              'c',
              Phase.RESTART,
              "tokens rise after a restart",
              StoreFaultChecks::tokensRise),
          check(
                  Rule.DURABLE_TOKENS,
                  'd',
                  Phase.DATA_LOSS,
                  "tokens rise after the store loses its data",
                  StoreFaultChecks::tokensRise)
              .given(Guarantee.TOKENS_SURVIVE_DATA_LOSS),
          check(
                  Rule.DURABLE_TOKENS,
                  'e',
                  Phase.LEADER_LOSS,
                  "tokens rise after a failover",
                  StoreFaultChecks::tokensRise)
              .given(Guarantee.SURVIVES_FAILOVER),
          check(
                  Rule.RENEWAL,
                  'd',
                  Phase.RESTART,
                  "a hold outlasts a restart",
                  StoreFaultChecks::outlastsRestart)
              .given(Guarantee.SURVIVES_RESTART),
          check(
                  Rule.RENEWAL,
                  'e',
                  Phase.LEADER_LOSS,
                  "a hold outlasts a failover",
                  StoreFaultChecks::outlastsFailover)
              .given(Guarantee.SURVIVES_FAILOVER),
          check(
              Rule.CUT_OFF_HOLDER,
              'b',
              Phase.OUTAGE,
              "a holder gives up within a lease while the store is out",
              StoreFaultChecks::givesUp),
          check(
                  Rule.CUT_OFF_HOLDER,
                  'c',
                  Phase.PARTITION,
                  "a holder whose node is cut off gives up before the next is granted",
                  StoreFaultChecks::minorityHolder)
              .given(Guarantee.SURVIVES_FAILOVER),
          check(
              Rule.RECOVERY,
              'b',
              Phase.OUTAGE,
              "a client works again after an outage of more than a lease",
              trial -> recovers(trial, client -> trial.pause(trial.expiry()))),
          check(
              Rule.RECOVERY,
              'c',
              Phase.RESTART,
              "a client works again after a restart",
              trial -> recovers(trial, client -> {})),
          check(
              Rule.RECOVERY,
              'd',
              Phase.DATA_LOSS,
              "a client works again after the store loses its data",
              trial -> recovers(trial, client -> {})),
          check(
              Rule.RECOVERY,
              'e',
              Phase.LEADER_LOSS,
              "a client works without the lost leader, and after its return",
              trial -> recovers(trial, client -> use(trial, client))),
          check(
              Rule.SHUTDOWN,
              'a',
              Phase.OUTAGE,
              "closing is bounded while the store is out",
              trial ->
                  ShutdownChecks.closesWithoutStore(trial, trial.fixture().url(), trial::strike)));

  private StoreFaultChecks() {}

  /** The holder has a bare majority, of which one node forgets it. The rival can see all nodes. */
  private static void emptyNode(Trial trial) throws Exception {
    FaultProxy proxy = trial.proxy();
    // The lease must outlast the restart, or the hold would end before it could be doubled.
    Duration lease = trial.lease().multipliedBy(2);
    LockClient client = trial.openBehind(proxy, lease);
    LockClient rival = trial.open(trial.fixture().url(), lease);
    List<Link> nodes = proxy.endpoints();
    nodes.subList(nodes.size() / 2 + 1, nodes.size()).forEach(Link::cut);
    LockHandle held = trial.hold(client.lock(trial.name()));
    trial.strike();
    proxy.cut();
    trial.repair();
    if (!held.isHeld()) {
      throw new Inconclusive("the hold ran out before the node was back");
    }
    NetworkChecks.expectKnowsFirst(trial, held, rival);
  }

  private static void claimOutlasts(Trial trial) {
    Duration keep = Duration.ofMinutes(10);
    LockClient rival = trial.b();
    trial.expect(trial.a().tryClaim(trial.name(), keep), "The first caller did not win");
    trial.strike();
    trial.repair();
    trial.expect(
        !trial.answer(() -> rival.tryClaim(trial.name(), keep)), "The store lost the claim");
  }

  private static void unavailable(Trial trial) {
    LockClient client = connect(trial);
    trial.strike();
    GivingUpChecks.expectUnavailable(trial, client);
  }

  static void tokensRise(Trial trial) {
    long before = 0;
    for (int i = 0; i < 5; i++) {
      before = use(trial, trial.brief());
    }
    trial.strike();
    trial.repair();
    LockClient newcomer = trial.answer(() -> connect(trial));
    trial.expectRise(before, use(trial, newcomer), "across the fault");
  }

  static void outlastsRestart(Trial trial) throws Exception {
    outlasts(trial, trial::repair);
  }

  private static void outlastsFailover(Trial trial) throws Exception {
    outlasts(trial, () -> {});
  }

  private static void outlasts(Trial trial, Runnable afterStrike) throws Exception {
    DistributedLock rival = trial.b().lock(trial.name());
    LockHandle held = trial.hold(trial.a().lock(trial.name()));
    var watch = trial.stopwatch();
    trial.strike();
    afterStrike.run();
    Optional<LockHandle> second = trial.answer(() -> rival.tryAcquire(Duration.ZERO));
    trial.expect(
        second.isEmpty() || !held.isHeld(), "A second holder was granted beside the first");
    second.ifPresent(LockHandle::releaseAsync);
    boolean kept = second.isEmpty() && held.isHeld();
    // Only a fault that is well under the lease must cost nothing.
    if (!kept && watch.elapsed().compareTo(RunSettings.LONG_LEASE.dividedBy(2)) > 0) {
      throw new Inconclusive("the fault lasted for over half of the lease");
    }
    trial.expect(second.isEmpty(), "The store lost the hold");
    held.ensureHeld();
  }

  private static void givesUp(Trial trial) throws Exception {
    LockHandle held = trial.hold(trial.brief().lock(trial.name()));
    trial.strike();
    trial.pause(trial.lease());
    trial.expect(!held.isHeld(), "isHeld() was true a lease after the store had stopped");
    trial.await(held.whenLost(), "the loss to be reported");
  }

  private static void minorityHolder(Trial trial) throws Exception {
    LockClient holder = trial.open(trial.partition().nodeUrl(), trial.lease());
    LockClient rival = trial.open(trial.partition().majorityUrl(), RunSettings.LONG_LEASE);
    LockHandle held = trial.hold(holder.lock(trial.name()));
    trial.strike();
    NetworkChecks.expectKnowsFirst(trial, held, rival);
  }

  static void recovers(Trial trial, Consumer<LockClient> duringFault) throws Exception {
    LockClient client = connect(trial);
    use(trial, client);
    trial.strike();
    duringFault.accept(client);
    trial.repair();
    use(trial, client);
    LockClient newcomer = trial.answer(() -> connect(trial));
    LockHandle held = trial.hold(newcomer.lock(trial.name()));
    trial.expectBusy(client.lock(trial.name()), "The client no longer saw others' holds");
    var waiter = trial.ask(client.lock(trial.name()));
    held.releaseAsync();
    trial.await(waiter, "the client's turn");
  }

  private static LockClient connect(Trial trial) {
    return trial.open(trial.fixture().url(), trial.lease());
  }

  /** Returns the token of a hold, which a store that is still settling may lose at once. */
  static long use(Trial trial, LockClient client) {
    LockHandle held = trial.ask(client.lock(trial.name())).join();
    held.releaseAsync().exceptionally(lost -> null).toCompletableFuture().join();
    return held.fencingToken();
  }
}
