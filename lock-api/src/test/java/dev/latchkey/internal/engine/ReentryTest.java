package dev.latchkey.internal.engine;

import static dev.latchkey.internal.engine.Rig.LONG;
import static dev.latchkey.internal.engine.Rig.failure;
import static dev.latchkey.internal.engine.Rig.result;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.awaitility.Awaitility.await;

import dev.latchkey.DistributedLock;
import dev.latchkey.LockEvent;
import dev.latchkey.LockHandle;
import dev.latchkey.LockListener;
import dev.latchkey.LockLostException;
import dev.latchkey.LossReason;
import dev.latchkey.spi.Outcome;
import dev.latchkey.spi.Release;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** A thread that comes back to its own hold, against limits, upgrades and shutdown. */
class ReentryTest {
  private final CompletableFuture<LockEvent> failedRenewal = new CompletableFuture<>();
  private final LockListener listener =
      new LockListener() {
        @Override
        public void onRenewalFailed(LockEvent event, Throwable cause) {
          failedRenewal.complete(event);
        }
      };

  @AutoClose private final Rig rig = new Rig(Duration.ZERO, listener);

  private LockHandle holdOnThisThread(DistributedLock lock) {
    var granting =
        rig.inThread(
            () -> {
              rig.answer(rig.awaitCall("acquire"), rig.grant(1, 1));
              return true;
            });
    LockHandle held = lock.acquire(LONG);
    result(granting);
    return held;
  }

  @Test
  void theLongestHoldEndsReentriesEvenIfTheHolderNoticesBeforeTheTimer() {
    LockHandle outer = holdOnThisThread(rig.client.lock("a").withMaxHold(ofSeconds(5)));
    LockHandle inner = rig.client.lock("a").acquire(LONG);
    var resume = rig.stallLoop();
    rig.freezeFor(ofSeconds(5));
    var released = outer.releaseAsync();
    resume.complete(null);
    rig.answer(rig.expect("release"), Release.RELEASED);
    assertThat(failure(released)).isInstanceOf(LockLostException.class);
    assertThat(result(inner.whenLost())).isEqualTo(LossReason.MAX_HOLD);
  }

  @Test
  void aFailedRenewalIsTimedFromTheAcquireThoughOnlyAReentryIsLeft() {
    LockHandle outer = holdOnThisThread(rig.client.lock("a"));
    rig.advance(ofSeconds(4));
    rig.answer(rig.expect("amend EXCLUSIVE"), null);
    rig.client.lock("a").acquire(LONG);
    outer.close();
    rig.advance(ofSeconds(6));
    rig.fail(rig.expect("renew"), Rig.OUTAGE);
    assertThat(result(failedRenewal).elapsed()).isEqualTo(ofSeconds(10));
  }

  @Test
  void anyOfThatCouldOnlyUpgradeFailsAtOnce() {
    holdOnThisThread(rig.client.readWriteLock("a").readLock());
    var upgrade = rig.client.anyOf(List.of("a"));
    // A call that went to the store would be turned away, instead of waiting for ever.
    rig.inThread(() -> rig.awaitCall("acquire").answer().complete(Outcome.busy()));
    assertThatIllegalStateException()
        .isThrownBy(() -> upgrade.acquire(Duration.ZERO))
        .withMessageContaining("read lock");
  }

  @Test
  void aReentryUnderWayIsNotFailedByClose() {
    try (var patient = new Rig(LONG)) {
      var holder = new CompletableFuture<Thread>();
      var go = new CompletableFuture<Void>();
      var lock = patient.client.lock("a");
      var reentered =
          patient.inThread(
              () -> {
                try (LockHandle outer = lock.acquire(LONG)) {
                  holder.complete(Thread.currentThread());
                  while (!go.isDone()) {
                    Thread.yield();
                  }
                  return lock.call(LONG, LockHandle::fencingToken) == outer.fencingToken();
                }
              });
      patient.answer(patient.awaitCall("acquire"), patient.grant(1, 1));
      result(holder);
      var resume = patient.stallLoop();
      go.complete(null);
      awaitParked(result(holder));
      var closer = new Thread(patient.client::close);
      closer.start();
      awaitParked(closer);
      resume.complete(null);
      patient.answer(patient.awaitCall("release"), Release.RELEASED);
      assertThat(result(reentered)).isTrue();
    }
  }

  private static void awaitParked(Thread thread) {
    await().until(() -> thread.getState() == Thread.State.WAITING);
  }
}
