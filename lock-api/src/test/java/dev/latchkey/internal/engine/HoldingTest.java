package dev.latchkey.internal.engine;

import static dev.latchkey.internal.engine.Rig.LEASE;
import static dev.latchkey.internal.engine.Rig.LONG;
import static dev.latchkey.internal.engine.Rig.OUTAGE;
import static dev.latchkey.internal.engine.Rig.failure;
import static dev.latchkey.internal.engine.Rig.result;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.latchkey.LockHandle;
import dev.latchkey.LockLostException;
import dev.latchkey.LossReason;
import dev.latchkey.spi.Outcome;
import dev.latchkey.spi.Release;
import dev.latchkey.spi.Renewal;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** A granted request, against renewal, loss, passing and release. */
class HoldingTest {
  @AutoClose private final Rig rig = new Rig();

  @Test
  void renewsEveryThirdOfALease() {
    LockHandle held = rig.hold(1, 1);
    for (int i = 0; i < 6; i++) {
      rig.advance(ofSeconds(8));
      rig.expectNoCall();
      rig.advance(ofSeconds(2));
      rig.answer(rig.expect("renew"), Renewal.validUntil(rig.now() + LEASE.toNanos()));
    }
    assertThat(held.isHeld()).isTrue();
  }

  @Test
  void inSilenceItTriesAgainAndIsLostExactlyOnTime() {
    LockHandle held = rig.hold(1, 1);
    rig.advance(LEASE.minusNanos(1));
    assertThat(held.isHeld()).isTrue();
    assertThat(rig.store.calls).hasSizeBetween(5, 15);
    rig.store.calls.clear();
    rig.advance(Duration.ofNanos(1));
    assertThat(result(held.whenLost())).isEqualTo(LossReason.EXPIRED);
    rig.expect("release");
  }

  @Test
  void aRenewalThatArrivesAfterTheEndRevivesNothing() {
    LockHandle held = rig.hold(1, 1);
    rig.advance(ofSeconds(10));
    var renewal = rig.expect("renew");
    rig.freezeFor(LEASE);
    assertThat(held.isHeld()).isFalse();
    rig.answer(renewal, Renewal.validUntil(rig.now() + LEASE.toNanos()));
    assertThat(held.isHeld()).isFalse();
    assertThat(result(held.whenLost())).isEqualTo(LossReason.EXPIRED);
  }

  @Test
  void aHintMakesAHolderCheckAtOnce() {
    var asked = rig.ask(LONG);
    var call = rig.expect("acquire");
    rig.answer(call, rig.grant(1, 1));
    call.request().wake();
    rig.answer(rig.expect("renew"), Renewal.gone());
    assertThat(result(result(asked).whenLost())).isEqualTo(LossReason.REMOVED);
  }

  @Test
  void passesLocallyUntilTheSpanIsUsed() {
    LockHandle first = rig.hold(10, 2);
    var second = rig.ask(LONG);
    var third = rig.ask(LONG);
    first.close();
    assertThat(result(second).fencingToken()).isEqualTo(11);
    assertThat(first.isHeld()).isFalse();
    rig.expectNoCall();

    result(second).releaseAsync();
    rig.expect("release");
    rig.answer(rig.expect("acquire"), rig.grant(50, 2));
    assertThat(result(third).fencingToken()).isEqualTo(50);
  }

  @Test
  void doesNotPassAfterTenMilliseconds() {
    LockHandle first = rig.hold(10, 64);
    rig.ask(LONG);
    rig.advance(ofMillis(10));
    first.releaseAsync();
    rig.expect("release");
    rig.expect("acquire");
  }

  @Test
  void doesNotPassAGrantThatHasExpired() {
    var first = rig.ask(LONG);
    rig.answer(rig.expect("acquire"), Outcome.granted(1, 64, ofMillis(1).toNanos()));
    var second = rig.ask(LONG);
    rig.freezeFor(ofMillis(1));
    var released = result(first).releaseAsync();
    rig.answer(rig.expect("release"), Release.RELEASED);
    rig.expect("acquire");
    assertThat(second).isNotDone();
    assertThat(failure(released)).isInstanceOf(LockLostException.class);
  }

  @Test
  void aPassedHoldThatLastsIsDescribedAnew() {
    LockHandle first = rig.hold(10, 2);
    rig.ask(LONG);
    first.close();
    rig.advance(ofSeconds(1));
    assertThat((String) rig.expect("amend EXCLUSIVE").argument()).endsWith("&token=11");
  }

  @Test
  void aReleaseThatFindsNothingIsALoss() {
    LockHandle held = rig.hold(1, 1);
    var released = held.releaseAsync();
    rig.answer(rig.expect("release"), Release.NOT_FOUND);
    assertThat(failure(released)).isInstanceOf(LockLostException.class);
    assertThat(result(held.whenLost())).isEqualTo(LossReason.REMOVED);
    held.close();
  }

  @Test
  void aFailedReleaseIsNoErrorAndIsRetriedForOneLease() {
    var released = rig.hold(1, 1).releaseAsync();
    rig.fail(rig.expect("release"), OUTAGE);
    result(released);
    rig.advance(LEASE.plusSeconds(10));
    assertThat(rig.store.calls)
        .hasSizeGreaterThan(3)
        .allMatch(call -> call.method().equals("release"));
    rig.store.calls.clear();
    rig.advance(LONG);
    rig.expectNoCall();
  }

  @Test
  void aDowngradeWaitsForTheAmendmentInFlightAndIsRetried() {
    var sides = rig.client.readWriteLock("a");
    var go = new CompletableFuture<Void>();
    var reading =
        rig.inThread(
            () -> {
              sides.writeLock().lock();
              sides.readLock().lock();
              go.join();
              sides.writeLock().unlock();
              return sides.readLock().isHeldByCurrentThread();
            });
    var call = rig.awaitCall("acquire");
    rig.answer(call, rig.queued());
    call.request().wake();
    rig.answer(rig.expect("acquire"), rig.grant(1, 1));
    rig.advance(ofSeconds(1));
    var describing = rig.expect("amend EXCLUSIVE");
    go.complete(null);
    rig.expectNoCall();
    rig.answer(describing, null);
    rig.fail(rig.awaitCall("amend SHARED"), OUTAGE);
    assertThat(result(reading)).isTrue();
    rig.advance(ofMillis(10));
    rig.expect("amend SHARED");
  }

  @Test
  void aDowngradeBehindASilentAmendmentReturnsWithinOneStoreTimeout() {
    var sides = rig.client.readWriteLock("a");
    var go = new CompletableFuture<Void>();
    var unlocking = new CompletableFuture<Thread>();
    var downgraded =
        rig.inThread(
            () -> {
              sides.writeLock().lock();
              sides.readLock().lock();
              go.join();
              unlocking.complete(Thread.currentThread());
              sides.writeLock().unlock();
              return true;
            });
    var call = rig.awaitCall("acquire");
    rig.answer(call, rig.queued());
    call.request().wake();
    rig.answer(rig.expect("acquire"), rig.grant(1, 1));
    rig.advance(ofSeconds(1));
    rig.expect("amend EXCLUSIVE");
    go.complete(null);
    await().until(() -> result(unlocking).getState().name().endsWith("WAITING"));

    rig.advance(Rig.TIMEOUT);
    assertThat(result(downgraded)).isTrue();
  }

  @Test
  void allOfStartsAgainIfANameIsLostWhileItWaitsForTheNext() {
    var asked = rig.client.allOf(List.of("b", "a")).acquireAsync(LONG);
    var a = rig.expect("acquire");
    assertThat(a.request().name()).isEqualTo("a");
    rig.answer(a, rig.grant(1, 1));
    var b = rig.expect("acquire");
    a.request().wake();
    rig.answer(rig.expect("renew"), Renewal.gone());
    rig.expect("release");
    rig.answer(b, rig.grant(2, 1));
    assertThat(rig.expect("release").request()).isSameAs(b.request());
    rig.answer(rig.expect("acquire"), rig.grant(3, 1));
    rig.answer(rig.expect("acquire"), rig.grant(4, 1));
    assertThat(result(asked).fencingToken("a")).isEqualTo(3);
    assertThat(result(asked).fencingToken("b")).isEqualTo(4);
  }

  @Test
  void closeFailsWaitersAndReleasesAGrantThatWasOnItsWay() {
    var asked = rig.ask(LONG);
    var call = rig.expect("acquire");
    var closing = rig.inThread(rig::closeClient);
    assertThat(failure(asked)).isInstanceOf(IllegalStateException.class);
    rig.answer(call, rig.grant(1, 1));
    assertThat(rig.store.closed).isFalse();
    rig.answer(rig.expect("release"), Release.RELEASED);
    result(closing);
    assertThat(rig.store.closed).isTrue();
  }
}
