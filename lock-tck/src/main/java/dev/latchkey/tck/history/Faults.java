package dev.latchkey.tck.history;

import dev.latchkey.Guarantee;
import dev.latchkey.LockAdmin;
import dev.latchkey.LockClient;
import dev.latchkey.LockUnavailableException;
import dev.latchkey.tck.Capability;
import dev.latchkey.tck.StoreFixture;
import dev.latchkey.tck.fault.ChildJvm;
import dev.latchkey.tck.fault.Link;
import dev.latchkey.tck.history.Fault.Removes;
import dev.latchkey.tck.history.Fault.Target;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;

/** The faults that a fixture can cause, and what the store's guarantees allow each to remove. */
final class Faults {
  private final StoreFixture fixture;
  private final LockClient operator;
  private final List<Fault> faults = new ArrayList<>();

  private Faults(StoreFixture fixture, LockClient operator) {
    this.fixture = fixture;
    this.operator = operator;
  }

  static List<Fault> of(StoreFixture fixture, LockClient operator) {
    var all = new Faults(fixture, operator);
    all.addProcessFaults();
    if (fixture.whyNot(Capability.PROXY).isEmpty()) {
      all.addNetworkFaults();
    }
    all.faults.add(new Fault("revoke", Removes.ONE_NAME, all::revoke));
    all.addStoreFaults();
    return List.copyOf(all.faults);
  }

  private void addProcessFaults() {
    add(
        "client killed",
        target -> {
          target.worker().kill();
          return target.worker()::start;
        });
    add(
        "burst of acquires",
        target -> {
          target.worker().process().send(Burst.ORDER);
          return () -> {};
        });
    if (ChildJvm.canFreeze()) {
      add(
          "client frozen",
          target -> {
            target.worker().process().freeze();
            return target.worker().process()::thaw;
          });
    }
  }

  private void addNetworkFaults() {
    addOnLink("connections cut", Link::cut);
    addOnLink("silence", Link::silence);
    addOnLink("delay", link -> link.delay(fixture.lease().dividedBy(10)));
    addOnLink("replies dropped", Link::dropReplies);
    add("stalls between round trips", this::stallBetweenRoundTrips);
    add(
        "late requests",
        target -> {
          Link link = link(target);
          link.holdRequests();
          return () -> {
            Runnable deliver = link.strandRequests();
            // By then the client has reconnected, and has repeated or withdrawn what it had sent.
            LockSupport.parkNanos(fixture.lease().dividedBy(3).toNanos());
            deliver.run();
          };
        });
  }

  private void addStoreFaults() {
    Removes failover = unless(Guarantee.SURVIVES_FAILOVER);
    // A stalled master is replaced as a dead one is.
    boolean failsOver = fixture.whyNot(Capability.LEADER_LOSS).isEmpty();
    addOnStore("store frozen", Capability.OUTAGE, failsOver ? failover : Removes.NONE);
    addOnStore("store restarted", Capability.RESTART, unless(Guarantee.SURVIVES_RESTART));
    addOnStore("node killed", Capability.LEADER_LOSS, failover);
    addOnStore("leader cut off", Capability.PARTITION, failover);
    addOnStore("leader stalled", Capability.LEADER_STALL, failover);
    addOnStore("planned failover", Capability.PLANNED_FAILOVER, failover);
    addOnStore("node emptied", Capability.EMPTY_NODE, failover);
    if (operator.guarantees().contains(Guarantee.TOKENS_SURVIVE_DATA_LOSS)) {
      addOnStore("store emptied", Capability.DATA_LOSS, Removes.ALL_NAMES);
    }
  }

  /** Lets a worker's calls make one round trip at a time, while the other workers carry on. */
  private Runnable stallBetweenRoundTrips(Target target) {
    Link link = target.worker().network();
    var ended = new CompletableFuture<Boolean>();
    long stallNanos = fixture.lease().dividedBy(30).toNanos();
    Runnable step =
        () -> {
          while (!ended.isDone()) {
            link.holdRequests();
            LockSupport.parkNanos(stallNanos);
            link.silence();
            link.holdReplies();
          }
        };
    var stepping = CompletableFuture.runAsync(step, task -> new Thread(task, "tck-stalls").start());
    return () -> {
      ended.complete(true);
      stepping.join();
      link.heal();
    };
  }

  private Runnable revoke(Target target) {
    try {
      LockAdmin admin = operator.admin();
      admin
          .inspect(target.name())
          .holders()
          .forEach(each -> admin.revoke(target.name(), each.id()));
    } catch (LockUnavailableException expected) {
      // This client may still be reconnecting after a fault in the store. Either outcome is legal.
    }
    return () -> {};
  }

  private Removes unless(Guarantee guarantee) {
    return operator.guarantees().contains(guarantee) ? Removes.NONE : Removes.ALL_NAMES;
  }

  private void add(String kind, Fault.Cause cause) {
    faults.add(new Fault(kind, Removes.NONE, cause));
  }

  private void addOnLink(String kind, Consumer<Link> damage) {
    add(
        kind,
        target -> {
          Link link = link(target);
          damage.accept(link);
          return link::heal;
        });
  }

  private void addOnStore(String kind, Capability capability, Removes removes) {
    fixture
        .disruption(capability)
        .ifPresent(
            disruption -> faults.add(new Fault(kind, removes, target -> disruption.begin())));
  }

  /** Picks the path to all of the store's servers or, one time in three, to one of them. */
  private static Link link(Target target) {
    List<Link> endpoints = target.worker().network().endpoints();
    return target.dice().nextInt(3) == 0
        ? endpoints.get(target.dice().nextInt(endpoints.size()))
        : target.worker().network();
  }
}
