package dev.latchkey.tck.internal.checks;

import static dev.latchkey.tck.internal.run.Check.check;
import static dev.latchkey.tck.internal.run.Phase.TIMED;

import dev.latchkey.DistributedLock;
import dev.latchkey.LockClient;
import dev.latchkey.LockHandle;
import dev.latchkey.LockUnavailableException;
import dev.latchkey.tck.Capability;
import dev.latchkey.tck.Rule;
import dev.latchkey.tck.fault.FaultProxy;
import dev.latchkey.tck.fault.Link;
import dev.latchkey.tck.internal.run.Check;
import dev.latchkey.tck.internal.run.RunSettings;
import dev.latchkey.tck.internal.run.Threads;
import dev.latchkey.tck.internal.run.Trial;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ExecutionException;
import java.util.stream.Stream;

/** Messages that are lost, or arrive long after they were sent. */
final class MessageChecks {
  /** How long to let a message take effect, when it rightly may have none. */
  private static final Duration MOMENT = Duration.ofMillis(400);

  static final List<Check> ALL =
      Stream.of(
              check(
                  Rule.OWNERSHIP,
                  'c',
                  TIMED,
                  "a release that arrives late leaves the next holder alone",
                  MessageChecks::lateRelease),
              check(
                  Rule.EXPIRED_GRANT,
                  'a',
                  TIMED,
                  "a grant whose reply takes over a lease is not handed out",
                  MessageChecks::lateGrant),
              check(
                  Rule.LOST_REPLIES,
                  'a',
                  TIMED,
                  "an acquire whose reply is lost ends in one hold",
                  MessageChecks::lostGrant),
              check(
                  Rule.LOST_REPLIES,
                  'b',
                  TIMED,
                  "an acquire that never hears back leaves no hold",
                  MessageChecks::abandonedGrant),
              check(
                  Rule.LOST_REPLIES,
                  'c',
                  TIMED,
                  "a release whose reply is lost is no error",
                  MessageChecks::lostReleaseReply),
              check(
                  Rule.LOST_REPLIES,
                  'd',
                  TIMED,
                  "a claim whose reply is lost does not lose to itself",
                  MessageChecks::lostClaimReply),
              check(
                  Rule.FAILED_RELEASE,
                  'a',
                  TIMED,
                  "a release on a cut link ends the hold, and gets through later",
                  MessageChecks::failedRelease),
              check(
                  Rule.LATE_ACQUIRE,
                  'a',
                  TIMED,
                  "an acquire delivered after its cancel is gone within a lease",
                  MessageChecks::lateAcquire))
          .map(check -> check.needing(Capability.PROXY))
          .toList();

  private MessageChecks() {}

  private static void lateRelease(Trial trial) throws Exception {
    FaultProxy proxy = trial.proxy();
    LockHandle held =
        trial.hold(trial.openBehind(proxy, RunSettings.LONG_LEASE).lock(trial.name()));
    Runnable deliver = strand(trial, proxy, held::releaseAsync, () -> {});
    LockHandle next = trial.hold(trial.b().lock(trial.name()));
    deliver.run();
    trial.pause(MOMENT);
    trial.expectBusy(trial.c().lock(trial.name()), "A late release freed the next holder's lock");
    next.close();
  }

  private static void lateGrant(Trial trial) throws Exception {
    FaultProxy proxy = trial.proxy();
    // With a shorter timeout the client would stop listening before the stale reply came.
    Duration timeout = trial.expiry().multipliedBy(2);
    LockClient client =
        trial.open(trial.setup().builder(proxy.url()).lease(trial.lease()).storeTimeout(timeout));
    trial.pass(client.lock(trial.name()));
    proxy.holdReplies();
    var request = askUnheard(trial, client);
    proxy.silence();
    LockHandle rival = trial.hold(trial.b().lock(trial.name()));
    proxy.heal();
    trial.eventually(
        "the slow client asks again",
        () -> request.isDone() || trial.inspect(trial.name()).waiterCount() > 0);
    trial.pause(MOMENT);
    trial.expect(!request.isDone(), "An acquire ended while another client held the lock");
    rival.close();
    long token = trial.await(request, "a fresh grant").fencingToken();
    trial.expectRise(rival.fencingToken(), token, "after an expired grant");
  }

  private static void lostGrant(Trial trial) throws Exception {
    FaultProxy proxy = trial.proxy();
    LockClient client = trial.openBehind(proxy, RunSettings.LONG_LEASE);
    proxy.dropReplies();
    var request = askUnheard(trial, client);
    proxy.heal();
    LockHandle held = trial.await(request, "the grant");
    trial.expectBusy(trial.b().lock(trial.name()), "The store did not have the hold");
    held.close();
    trial.awaitVacant(trial.name(), "after the one hold was released");
  }

  private static void abandonedGrant(Trial trial) throws Exception {
    FaultProxy proxy = trial.proxy();
    DistributedLock lock = trial.openBehind(proxy, RunSettings.LONG_LEASE).lock(trial.name());
    proxy.dropReplies();
    trial.expectThrown(
        LockUnavailableException.class, "A wait with no reply", () -> lock.acquire(MOMENT));
    proxy.heal();
    trial.awaitVacant(trial.name(), "after an acquire that failed");
  }

  private static void lostReleaseReply(Trial trial) throws Exception {
    FaultProxy proxy = trial.proxy();
    LockHandle held =
        trial.hold(trial.openBehind(proxy, RunSettings.LONG_LEASE).lock(trial.name()));
    proxy.dropReplies();
    CompletionStage<Void> release = held.releaseAsync();
    trial.happensWithin(MOMENT, () -> trial.isVacant(trial.name()));
    proxy.heal();
    trial.await(release, "the release");
    trial.awaitVacant(trial.name(), "after the release");
    trial.expect(!held.whenLost().toCompletableFuture().isDone(), "The release counted as a loss");
  }

  private static void lostClaimReply(Trial trial) throws Exception {
    FaultProxy proxy = trial.proxy();
    LockClient client = trial.open(trial.setup().builder(proxy.url()));
    // A store may load a script or open a session on first use, which would take the fault.
    trial.answer(() -> client.tryClaim(trial.name("first"), trial.lease()));
    proxy.dropReplies();
    var claim = Threads.call("claim", () -> client.tryClaim(trial.name(), RunSettings.LONG_LEASE));
    trial.pause(MOMENT);
    proxy.heal();
    try {
      trial.expect(
          trial.await(claim, "the claim"), "The only caller was told that another had won");
      trial.expect(!trial.b().tryClaim(trial.name(), trial.lease()), "A second caller won too");
    } catch (ExecutionException e) {
      if (!(e.getCause() instanceof LockUnavailableException)) {
        throw e;
      }
      // The driver took longer than the store timeout to reconnect, and "unknown" is the truth.
    }
  }

  private static void failedRelease(Trial trial) throws Exception {
    FaultProxy proxy = trial.proxy();
    DistributedLock lock = trial.openBehind(proxy, RunSettings.LONG_LEASE).lock(trial.name());
    LockHandle held = lock.acquire(trial.patience());
    proxy.cut();
    held.close();
    trial.expect(!held.isHeld() && lock.currentHold().isEmpty(), "The hold outlived its release");
    trial.expectThrown(
        LockUnavailableException.class,
        "The next acquire",
        () -> lock.acquire(Duration.ofMillis(1)));
    proxy.heal();
    trial.pass(trial.b().lock(trial.name()));
    trial.expectRise(held.fencingToken(), trial.pass(lock), "after a failed release");
  }

  private static void lateAcquire(Trial trial) throws Exception {
    FaultProxy proxy = trial.proxy();
    LockClient client = trial.openBehind(proxy, trial.lease());
    var request = new CompletableFuture<CompletableFuture<LockHandle>>();
    Runnable deliver =
        strand(
            trial,
            proxy,
            () -> request.complete(trial.ask(client.fairLock(trial.name()))),
            () -> request.join().cancel(false));
    // A live session must not keep the stray request alive, so the client stays in use.
    trial.hold(client.lock(trial.name("other")));
    trial.pause(MOMENT);
    deliver.run();
    var watch = trial.stopwatch();
    // On a busy machine the store may take a while to show a request that has been delivered.
    trial.happensWithin(trial.lease().dividedBy(2), () -> !trial.isVacant(trial.name()));
    trial.awaitVacant(trial.name(), "after a late acquire");
    watch.expectAtMost(trial.expiry(), "Removing the late acquire");
  }

  /** Asks while replies do not pass. A store that needs several round trips gets no further. */
  private static CompletableFuture<LockHandle> askUnheard(Trial trial, LockClient client) {
    var request = trial.ask(client.lock(trial.name()), trial.patience().multipliedBy(2));
    trial.happensWithin(MOMENT, () -> !trial.isVacant(trial.name()));
    return request;
  }

  /** Catches what an action sends, and returns the action that delivers it. */
  private static Runnable strand(Trial trial, Link link, Runnable send, Runnable meanwhile) {
    link.holdRequests();
    long before = link.requestBytes();
    send.run();
    trial.eventually("the client sends its request", () -> link.requestBytes() > before);
    trial.pause(Duration.ofMillis(100));
    meanwhile.run();
    return link.strandRequests();
  }
}
