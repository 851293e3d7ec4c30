package dev.latchkey.tck.internal.checks;

import static dev.latchkey.tck.internal.run.Check.check;
import static dev.latchkey.tck.internal.run.Phase.BUSY;
import static dev.latchkey.tck.internal.run.Phase.TIMED;

import dev.latchkey.DistributedLock;
import dev.latchkey.LockClient;
import dev.latchkey.LockHandle;
import dev.latchkey.tck.Capability;
import dev.latchkey.tck.Rule;
import dev.latchkey.tck.fault.FaultProxy;
import dev.latchkey.tck.fault.Link;
import dev.latchkey.tck.internal.run.Check;
import dev.latchkey.tck.internal.run.RunSettings;
import dev.latchkey.tck.internal.run.Trial;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** What a client does while its link to the store is slow, silent or cut. */
final class NetworkChecks {
  /** What a driver may take to connect again after a reset, its back-off included. */
  private static final Duration RECONNECT = Duration.ofSeconds(4);

  static final List<Check> ALL =
      Stream.of(
              check(
                  Rule.REENTRY,
                  'b',
                  BUSY,
                  "re-entry needs no store",
                  NetworkChecks::reentryIsLocal),
              check(
                  Rule.DEADLINES,
                  'b',
                  TIMED,
                  "waits end on time, as unavailable, on a silent link",
                  trial -> unavailable(trial, Link::silence)),
              check(
                  Rule.DEADLINES,
                  'c',
                  TIMED,
                  "waits end on time, as unavailable, on a cut link",
                  trial -> unavailable(trial, Link::cut)),
              check(
                  Rule.WAKE_UPS,
                  'c',
                  TIMED,
                  "a lost wake-up costs little more than a reconnection",
                  NetworkChecks::lostWakeUp),
              check(
                  Rule.RENEWAL,
                  'b',
                  TIMED,
                  "a hold outlasts a slow link and a short silence",
                  NetworkChecks::slowLink),
              check(
                  Rule.RENEWAL,
                  'c',
                  TIMED,
                  "a hold outlasts the reset of every connection",
                  NetworkChecks::reset),
              check(
                  Rule.CUT_OFF_HOLDER,
                  'a',
                  TIMED,
                  "a holder on a silent link gives up before the next is granted",
                  NetworkChecks::cutOff),
              check(
                  Rule.RECOVERY,
                  'a',
                  TIMED,
                  "a client and its waiter outlast a cut of more than a lease",
                  NetworkChecks::longCut))
          .map(check -> check.needing(Capability.PROXY))
          .toList();

  private NetworkChecks() {}

  /** Shows that a holder who cannot renew knows it by the time that a rival is granted. */
  static void expectKnowsFirst(Trial trial, LockHandle held, LockClient rival) throws Exception {
    var request = trial.ask(rival.lock(trial.name()));
    boolean overlap = trial.await(request.thenApply(next -> held.isHeld()), "the next grant");
    trial.expect(!overlap, "isHeld() was still true when the next holder was granted");
    trial.await(held.whenLost(), "the loss to be reported");
    trial.expectRise(held.fencingToken(), request.join().fencingToken(), "after an expiry");
  }

  private static void reentryIsLocal(Trial trial) throws Exception {
    FaultProxy proxy = trial.proxy();
    DistributedLock lock = trial.openBehind(proxy, RunSettings.LONG_LEASE).lock(trial.name());
    try (LockHandle outer = lock.acquire(trial.patience())) {
      proxy.silence();
      trial.expectFree(lock, "Re-entry was refused");
      outer.ensureHeld();
      proxy.heal();
    }
  }

  private static void unavailable(Trial trial, Consumer<Link> fault) throws Exception {
    FaultProxy proxy = trial.proxy();
    LockClient client = trial.openBehind(proxy, trial.lease());
    fault.accept(proxy);
    GivingUpChecks.expectUnavailable(trial, client);
  }

  private static void lostWakeUp(Trial trial) throws Exception {
    FaultProxy proxy = trial.proxy();
    LockClient client = trial.openBehind(proxy, RunSettings.LONG_LEASE);
    LockHandle held = trial.hold(trial.a().lock(trial.name()));
    var waiter = trial.enqueue(client.lock(trial.name()), 1);
    trial.pause(Duration.ofMillis(200));
    proxy.dropReplies();
    held.close();
    trial.pause(Duration.ofMillis(200));
    proxy.heal();
    var watch = trial.stopwatch();
    trial.await(waiter, "the waiter's turn");
    watch.expectAtMost(RECONNECT.plusSeconds(1), "The hand-off");
  }

  private static void slowLink(Trial trial) throws Exception {
    Duration lease = trial.lease().multipliedBy(2);
    FaultProxy proxy = trial.proxy();
    LockHandle held = trial.hold(trial.openBehind(proxy, lease).lock(trial.name()));
    var watch = trial.stopwatch();
    // The silence catches a message in flight, which is a renewal or a session's heartbeat.
    proxy.holdRequests();
    long sent = proxy.requestBytes();
    trial.eventually("the holder renews", () -> proxy.requestBytes() > sent);
    trial.pause(lease.dividedBy(12));
    proxy.delay(lease.dividedBy(120));
    trial.pause(lease.minus(watch.elapsed()));
    held.ensureHeld();
    trial.expectBusy(trial.b().lock(trial.name()), "The store let the hold expire");
  }

  private static void reset(Trial trial) throws Exception {
    FaultProxy proxy = trial.proxy();
    LockClient client = trial.openBehind(proxy, RunSettings.LONG_LEASE);
    LockHandle held = trial.hold(client.lock(trial.name()));
    proxy.cut();
    trial.pause(Duration.ofMillis(300));
    proxy.heal();
    trial.pass(client.lock(trial.name("other")));
    trial.expectBusy(trial.b().lock(trial.name()), "The hold ended with its connection");
    held.close();
  }

  private static void cutOff(Trial trial) throws Exception {
    FaultProxy proxy = trial.proxy();
    LockHandle held = trial.hold(trial.openBehind(proxy, trial.lease()).lock(trial.name()));
    // By now a renewal, not the grant, sets the validity.
    trial.pause(trial.lease().dividedBy(2));
    proxy.silence();
    expectKnowsFirst(trial, held, trial.b());
    proxy.heal();
    trial.pause(Duration.ofMillis(300));
    trial.expect(!held.isHeld(), "A lost hold became valid again");
    trial.expectBusy(trial.c().lock(trial.name()), "The former holder ended the next hold");
  }

  private static void longCut(Trial trial) throws Exception {
    FaultProxy proxy = trial.proxy();
    LockClient client = trial.openBehind(proxy, trial.lease());
    LockHandle held = trial.hold(trial.a().lock(trial.name()));
    var waiter = trial.enqueue(client.fairLock(trial.name()), 1);
    proxy.cut();
    trial.awaitWaiters(trial.name(), 0);
    proxy.heal();
    trial.awaitWaiters(trial.name(), 1);
    held.close();
    trial.await(waiter, "the waiter's turn").ensureHeld();
    trial.expectBusy(trial.b().lock(trial.name()), "The recovered client's hold excluded nobody");
  }
}
