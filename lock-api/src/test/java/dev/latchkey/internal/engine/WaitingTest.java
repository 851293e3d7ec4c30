package dev.latchkey.internal.engine;

import static dev.latchkey.internal.engine.Rig.LONG;
import static dev.latchkey.internal.engine.Rig.OUTAGE;
import static dev.latchkey.internal.engine.Rig.failure;
import static dev.latchkey.internal.engine.Rig.result;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.latchkey.LockBusyException;
import dev.latchkey.LockHandle;
import dev.latchkey.LockInterruptedException;
import dev.latchkey.LockUnavailableException;
import dev.latchkey.spi.Outcome;
import dev.latchkey.spi.Release;
import dev.latchkey.spi.Request;
import dev.latchkey.spi.StoreRefusedException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** A request before its grant, against deadlines, cancels, hints and errors. */
class WaitingTest {
  @AutoClose private final Rig rig = new Rig();

  @Test
  void aZeroWaitIsOneCallThatLeavesNothingToRelease() {
    var asked = rig.ask(Duration.ZERO);
    var call = rig.expect("acquire");
    assertThat(call.request().mayQueue()).isFalse();
    rig.answer(call, Outcome.busy());
    assertThat(failure(asked)).isInstanceOf(LockBusyException.class);
    rig.expectNoCall();
  }

  @Test
  void busyNeedsALastLookAndComesAfterTheWithdrawal() {
    var asked = rig.ask(ofMillis(500));
    rig.answer(rig.expect("acquire"), rig.queued());
    rig.advance(ofMillis(500));
    rig.answer(rig.expect("acquire"), rig.queued());
    var release = rig.expect("release");
    assertThat(asked).isNotDone();
    rig.answer(release, Release.RELEASED);
    assertThat(failure(asked)).isInstanceOf(LockBusyException.class).hasMessageContaining("500ms");
  }

  @Test
  void aLastLookMayStillWin() {
    var asked = rig.ask(ofMillis(500));
    rig.answer(rig.expect("acquire"), rig.queued());
    rig.advance(ofMillis(500));
    rig.answer(rig.expect("acquire"), rig.grant(7, 1));
    assertThat(result(asked).fencingToken()).isEqualTo(7);
  }

  @Test
  void silenceIsAnOutageWithinASecondOfTheDeadline() {
    var asked = rig.ask(ofMillis(500));
    rig.answer(rig.expect("acquire"), rig.queued());
    rig.advance(ofMillis(1499));
    assertThat(failure(asked)).isInstanceOf(LockUnavailableException.class);
  }

  @Test
  void aTryDoesNotTakeAnAnswerToACallSentBeforeItArrived() {
    rig.ask(LONG);
    var earlier = rig.expect("acquire");
    var tried = rig.ask(Duration.ZERO);
    rig.answer(earlier, rig.queued());
    rig.fail(rig.expect("acquire"), OUTAGE);
    assertThat(failure(tried)).isInstanceOf(LockUnavailableException.class).hasCause(OUTAGE);
  }

  @Test
  void aPatientWaiterBehindATryGetsARequestThatMayQueue() {
    rig.ask(Duration.ZERO);
    var attempt = rig.expect("acquire");
    var patient = rig.ask(LONG);
    rig.answer(attempt, Outcome.busy());
    var second = rig.expect("acquire");
    assertThat(second.request().mayQueue()).isTrue();
    rig.answer(second, rig.grant(1, 1));
    assertThat(result(patient).isHeld()).isTrue();
  }

  @Test
  void aCancelWaitsForTheCallInFlightAndReleasesItsGrant() {
    var asked = rig.ask(LONG);
    var call = rig.expect("acquire");
    asked.cancel(false);
    rig.expectNoCall();
    rig.answer(call, rig.grant(1, 1));
    rig.answer(rig.expect("release"), Release.RELEASED);
    rig.advance(LONG);
    rig.expectNoCall();
  }

  @Test
  void anErrorIsRetriedUnderTheSameId() {
    var asked = rig.ask(LONG);
    var first = rig.expect("acquire");
    rig.fail(first, OUTAGE);
    rig.advance(ofMillis(10));
    var second = rig.expect("acquire");
    assertThat(second.request().id()).isEqualTo(first.request().id());
    rig.answer(second, rig.grant(1, 1));
    assertThat(result(asked).isHeld()).isTrue();
  }

  @Test
  void aRefusalFailsAtOnce() {
    var asked = rig.ask(LONG);
    rig.fail(rig.expect("acquire"), new StoreRefusedException("wrong password", null));
    rig.answer(rig.expect("release"), Release.NOT_FOUND);
    assertThat(failure(asked))
        .isInstanceOf(LockUnavailableException.class)
        .hasMessageContaining("wrong password");
  }

  @Test
  void aGrantThatExpiredOnItsWayIsNotHandedOut() {
    var asked = rig.ask(LONG);
    var call = rig.expect("acquire");
    rig.advance(ofSeconds(2));
    rig.answer(call, Outcome.granted(1, 1, rig.now()));
    rig.advance(ofMillis(10));
    rig.answer(rig.expect("acquire"), rig.grant(2, 1));
    assertThat(result(asked).fencingToken()).isEqualTo(2);
  }

  @Test
  void aRequestThatIsGoneIsReleasedAndReplaced() {
    rig.ask(LONG);
    var first = rig.expect("acquire");
    rig.answer(first, Outcome.gone());
    assertThat(rig.expect("release").request()).isSameAs(first.request());
    rig.advance(ofMillis(10));
    assertThat(rig.expect("acquire").request().id()).isNotEqualTo(first.request().id());
  }

  @Test
  void aHintDuringACallIsNotLost() {
    rig.ask(LONG);
    var call = rig.expect("acquire");
    call.request().wake();
    call.request().wake();
    rig.expectNoCall();
    rig.answer(call, rig.queued());
    rig.answer(rig.expect("acquire"), rig.queued());
    rig.expectNoCall();
  }

  @Test
  void onlyTheHeadOfALongQueuePollsEverySecond() {
    var asked = new ArrayList<CompletableFuture<LockHandle>>();
    var requests = new ArrayList<Request>();
    for (int i = 0; i < 100; i++) {
      asked.add(rig.client.fairLock("a").acquireAsync(LONG));
      var call = rig.expect("acquire");
      requests.add(call.request());
      rig.answer(call, rig.queued());
    }
    asked.get(0).cancel(false);
    rig.answer(rig.expect("release"), Release.RELEASED);
    rig.advance(ofSeconds(1));
    assertThat(rig.store.calls)
        .extracting(ScriptedStore.Call::request)
        .containsExactlyElementsOf(requests.subList(1, 17));
  }

  @Test
  void anInterruptWithdrawsAndKeepsTheFlag() {
    var thread = new CompletableFuture<Thread>();
    var flag =
        rig.inThread(
            () -> {
              thread.complete(Thread.currentThread());
              assertThatThrownBy(() -> rig.client.lock("a").acquire(LONG))
                  .isInstanceOf(LockInterruptedException.class);
              return Thread.interrupted();
            });
    rig.answer(rig.awaitCall("acquire"), rig.queued());
    result(thread).interrupt();
    rig.answer(rig.awaitCall("release"), Release.RELEASED);
    assertThat(result(flag)).isTrue();
  }

  @Test
  void aClaimIsRetriedUnderTheSameId() {
    var claimed = rig.inThread(() -> rig.client.tryClaim("job", LONG));
    var first = rig.awaitCall("claim");
    rig.fail(first, OUTAGE);
    rig.advance(ofMillis(10));
    var second = rig.expect("claim");
    assertThat(second.argument()).isEqualTo(first.argument());
    rig.answer(second, true);
    assertThat(result(claimed)).isTrue();
  }
}
