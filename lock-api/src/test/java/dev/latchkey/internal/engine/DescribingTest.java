package dev.latchkey.internal.engine;

import static dev.latchkey.internal.engine.Rig.LONG;
import static dev.latchkey.internal.engine.Rig.result;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.latchkey.internal.client.Descriptions;
import dev.latchkey.internal.engine.ScriptedStore.Call;
import dev.latchkey.spi.Release;
import java.util.HashSet;
import java.util.Set;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** What notes and descriptions cost in calls to the store, and what happens when those fail. */
class DescribingTest {
  private final Rig rig = new Rig();
  private final SimulatedThread thread = new SimulatedThread((EngineClient) rig.client, "worker");

  @AfterEach
  void close() {
    rig.close();
  }

  @Test
  void aShortWaitAndALongOneThatHoldsNothingMakeNoCallForDeadlocks() {
    rig.store.answersInspect = false;
    waitFor("b");
    for (int second = 0; second < 5; second++) {
      rig.advance(ofSeconds(1));
      rig.answer(rig.expect("acquire"), rig.queued());
    }
    thread.interrupt();
    rig.answer(rig.expect("release"), Release.RELEASED);

    hold("a");
    waitFor("b");
    rig.advance(ofMillis(800));
    rig.expectNoCall();
  }

  @Test
  void aNoteIsRepeatedUntilItIsStoredAndTakenBackWhenTheWaitEnds() {
    hold("a");
    waitFor("b");
    rig.fail(nextAmendment(), Rig.OUTAGE);
    Call repeat = nextAmendment();
    assertThat((String) repeat.argument()).contains("&waitFor=Yg");
    thread.interrupt();
    rig.answer(repeat, null);
    Call cleared = nextAmendment();
    assertThat((String) cleared.argument()).doesNotContain("&wait");
    rig.answer(cleared, null);
    // The call that failed may land at any time, and bring the note back.
    assertThat(nextAmendment().argument()).isEqualTo(cleared.argument());
  }

  @Test
  void aWaitThatLosesOneOfItsHoldsGetsANewId() {
    hold("a");
    var limited = thread.acquire(rig.client.lock("c").withMaxHold(ofSeconds(3)), LONG);
    rig.answer(rig.expect("acquire"), rig.grant(1, 1));
    thread.own(result(limited));
    waitFor("b");
    Set<String> ids = new HashSet<>();
    while (ids.size() < 2 && rig.now() < SECONDS.toNanos(5)) {
      Call amendment = nextAmendment();
      ids.add(Descriptions.parse((String) amendment.argument()).get("wait"));
      rig.answer(amendment, null);
    }
    assertThat(ids).hasSize(2).doesNotContainNull();
  }

  private void hold(String name) {
    var asked = thread.acquire(rig.client.lock(name), LONG);
    rig.answer(rig.expect("acquire"), rig.grant(1, 1));
    thread.own(result(asked));
  }

  private void waitFor(String name) {
    thread.acquire(rig.client.lock(name), LONG);
    rig.answer(rig.expect("acquire"), rig.queued());
  }

  /** Moves time on until the next amendment, and leaves all other calls unanswered. */
  private Call nextAmendment() {
    for (int step = 0; step < 150; step++) {
      for (Call call = rig.store.calls.poll(); call != null; call = rig.store.calls.poll()) {
        if (call.method().startsWith("amend")) {
          return call;
        }
      }
      rig.advance(ofMillis(100));
    }
    throw new AssertionError("No amendment came");
  }
}
