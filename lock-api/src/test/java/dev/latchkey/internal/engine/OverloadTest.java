package dev.latchkey.internal.engine;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.latchkey.LockHandle;
import dev.latchkey.internal.engine.ScriptedStore.Call;
import dev.latchkey.spi.Outcome;
import dev.latchkey.spi.Release;
import dev.latchkey.spi.Renewal;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** More calls than the store can take: holds come first, and a backlog does not feed itself. */
class OverloadTest {
  @AutoClose private final Rig rig = new Rig();
  private final SlowLink link = new SlowLink(rig);

  @Test
  void holdsThatFitTheLinkOutlastASilenceAtTheWorstMoment() {
    var holds = link.hold(5_500);
    link.runFor(ofSeconds(8));
    rig.advance(ofSeconds(8));
    link.runFor(ofSeconds(90));

    assertThat(holds.stream().filter(LockHandle::isHeld).count()).isEqualTo(5_500);
    assertThat(link.longestBacklog()).isLessThan(5_500 / 4);
  }

  @Test
  void aLostWindowOfRenewalsCostsNoHoldThoughTheStoreTimeoutIsLong() {
    try (Rig patient = new Rig(ofSeconds(20), Duration.ZERO)) {
      var itsLink = new SlowLink(patient);
      var holds = itsLink.hold(2_000);
      patient.advance(ofSeconds(17));
      patient.store.calls.clear();
      itsLink.runFor(ofSeconds(20));
      assertThat(holds.stream().filter(LockHandle::isHeld).count()).isEqualTo(2_000);
    }
  }

  @Test
  void aCrowdOfWaitersKeepsNoJoinOutAfterManyWereCancelled() {
    link.ask("waiting", 1_000);
    answerAsQueued(2_000);
    link.ask("cancelled", 5_000).forEach(asked -> asked.cancel(false));
    rig.ask(Rig.LONG);
    assertThat(answerAsQueued(300)).contains("a");
  }

  @Test
  void aBurstOfAcquiresCostsNoHold() {
    var holds = link.hold(20);
    var burst = link.ask("burst", 25_000);
    burst.forEach(asked -> asked.thenAccept(LockHandle::releaseAsync));
    link.runFor(ofSeconds(60));

    assertThat(holds).allMatch(LockHandle::isHeld);
    assertThat(link.count("acquire")).isGreaterThan(5_000);
  }

  @Test
  void aSlowLinkCarriesNoMoreRenewalsThanAQuickOne() {
    var holds = link.hold(6_000);
    link.runFor(ofSeconds(100));

    assertThat(holds.stream().filter(LockHandle::isHeld).count()).isEqualTo(6_000);
    // Timers may be an eighth early.
    assertThat(link.count("renew")).isLessThan(6_000 * 10 * 8 / 7);
  }

  @Test
  void aStoreThatRefusesEveryCallGetsEachRenewalOnceAndThenOnlyProbes() {
    var holds = link.hold(2_000);
    int failed = 0;
    for (int step = 0; step < 250; step++) {
      rig.advance(ofMillis(100));
      for (Call call = rig.store.calls.poll(); call != null; call = rig.store.calls.poll()) {
        rig.fail(call, Rig.OUTAGE);
        failed++;
      }
    }
    link.runFor(ofSeconds(10));

    assertThat(failed).isBetween(2_000, 2_500);
    assertThat(holds).allMatch(LockHandle::isHeld);
  }

  @Test
  void renewalsGoFirstThenReleasesThenAcquires() {
    var holds = link.hold(2_000);
    rig.advance(ofSeconds(10));
    link.ask("new", 1);
    holds.get(0).releaseAsync();
    rig.advance(Duration.ZERO);
    assertThat(rig.store.calls).allMatch(call -> call.method().equals("renew"));

    var order = new ArrayList<String>();
    for (Call call = rig.store.calls.poll(); call != null; call = rig.store.calls.poll()) {
      order.add(call.method());
      if (call.method().equals("renew")) {
        rig.answer(call, Renewal.validUntil(rig.now() + Rig.LEASE.toNanos()));
      }
    }
    assertThat(order).endsWith("renew", "release", "acquire");
  }

  @Test
  void aRenewalThatSucceedsAfterTheTimeoutCountsFromWhenItWasSent() {
    LockHandle held = rig.hold(1, 1);
    rig.advance(ofSeconds(10));
    Call renewal = rig.expect("renew");
    long validUntil = rig.now() + Rig.LEASE.toNanos();
    rig.advance(Rig.TIMEOUT.plusSeconds(1));
    rig.answer(renewal, Renewal.validUntil(validUntil));

    rig.advance(Duration.ofNanos(validUntil - rig.now() - 1));
    assertThat(held.isHeld()).isTrue();
    rig.advance(Duration.ofNanos(1));
    assertThat(held.isHeld()).isFalse();
  }

  @Test
  void anAcquireThatEndsBeforeItsTurnCostsNoCall() {
    var burst = link.ask("burst", 5_000);
    rig.advance(Duration.ZERO);
    burst.forEach(asked -> asked.cancel(false));
    link.runFor(ofSeconds(30));

    assertThat(link.count("acquire")).isEqualTo(link.count("release")).isLessThan(1_000);
  }

  @Test
  void aWaiterKeepsItsPlaceDuringABurst() {
    rig.ask(Rig.LONG);
    Call first = rig.expect("acquire");
    rig.answer(first, rig.queued());
    link.ask("burst", 5_000);
    rig.advance(ofSeconds(1));
    link.runFor(ofMillis(400));

    assertThat(rig.store.calls.stream().limit(10))
        .anyMatch(call -> call.request() == first.request());
  }

  @Test
  void aReleaseBehindABacklogReturnsWithinTheStoreTimeoutAndIsStillSent() {
    var holds = link.hold(2_000);
    var released = holds.stream().map(LockHandle::releaseAsync).toList();
    rig.advance(Rig.TIMEOUT);
    released.forEach(Rig::result);

    link.runFor(ofSeconds(10));
    assertThat(link.count("release")).isGreaterThanOrEqualTo(2_000);
  }

  @Test
  void aReleaseThatArrivesAfterItsGrantHasExpiredReportsNoLoss() {
    LockHandle held = rig.hold(1, 1);
    rig.advance(Rig.LEASE.minusSeconds(1));
    rig.store.calls.clear();
    var released = held.releaseAsync();
    Call release = rig.expect("release");
    rig.advance(ofSeconds(2));
    rig.answer(release, Release.NOT_FOUND);
    assertThat(Rig.failure(released.thenRun(held::ensureHeld)))
        .isInstanceOf(IllegalStateException.class)
        .hasMessageContaining("has been released");
  }

  @Test
  void aSilentShardHoldsUpOnlyItsOwnNames() {
    rig.store.shards = name -> name.substring(0, 1);
    link.ask("silent", 1_000);
    rig.advance(Duration.ZERO);
    rig.store.calls.clear();

    assertThat(rig.hold(1, 1).isHeld()).isTrue();
  }

  @Test
  void readersWhoseHintsAreLostAreAllFoundByOnePoll() {
    var readers =
        IntStream.range(0, 100)
            .mapToObj(i -> rig.client.readWriteLock("a").readLock().acquireAsync(Rig.LONG))
            .toList();
    readers.forEach(reader -> rig.answer(rig.expect("acquire"), rig.queued()));

    rig.advance(ofSeconds(1));
    readers.forEach(reader -> rig.answer(rig.expect("acquire"), rig.grant(1, 1)));
    assertThat(readers).allMatch(reader -> Rig.result(reader).isHeld());
  }

  /** Answers calls with "ask again at once", and returns their names. */
  private List<String> answerAsQueued(int calls) {
    var names = new ArrayList<String>();
    while (names.size() < calls) {
      Call call = rig.expect("acquire");
      names.add(call.request().name());
      rig.answer(call, Outcome.queued(Duration.ZERO));
    }
    return names;
  }
}
