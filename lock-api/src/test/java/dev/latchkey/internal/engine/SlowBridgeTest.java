package dev.latchkey.internal.engine;

import static dev.latchkey.internal.engine.Rig.LEASE;
import static dev.latchkey.internal.engine.Rig.TIMEOUT;
import static org.assertj.core.api.Assertions.assertThat;

import dev.latchkey.DeadlockPolicy;
import dev.latchkey.internal.bridge.BridgeStore;
import dev.latchkey.internal.client.Context;
import dev.latchkey.internal.client.Settings;
import dev.latchkey.internal.time.Loop;
import dev.latchkey.spi.Outcome;
import dev.latchkey.spi.Ticket;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** A bridged acquire is three calls in a row, so the engine may give up on it and ask again. */
class SlowBridgeTest {
  @AutoClose("stop")
  private final Loop loop = Loop.start(() -> 0);

  private final ScriptedStore older = new ScriptedStore();
  private final ScriptedStore newer = new ScriptedStore();
  private final Ticket ticket =
      BridgeStore.open(
              new Context(
                  new Settings(
                      "",
                      LEASE,
                      TIMEOUT,
                      TIMEOUT,
                      1,
                      "",
                      List.of(),
                      null,
                      DeadlockPolicy.REPORT,
                      Duration.ZERO),
                  loop),
              older,
              newer)
          .ticket(null);

  @Test
  void aLateGrantAnswersTheCallsThatRepeatIt() {
    acquire();
    answer(older, Outcome.granted(64, 1, LEASE.toNanos()));
    CompletableFuture<Outcome> meanwhile = acquire();
    answer(newer, Outcome.granted(128, 1, LEASE.toNanos()));
    answer(older, true);

    assertThat(meanwhile).succeedsWithin(LEASE).extracting(Outcome::token).isEqualTo(128L);
    assertThat(acquire()).isCompletedWithValueMatching(again -> again.token() == 128);
  }

  @Test
  void noOtherLateAnswerDoes() {
    acquire();
    CompletableFuture<Outcome> meanwhile = acquire();
    answer(older, Outcome.queued(Duration.ofSeconds(1)));

    assertThat(loop.call(meanwhile::isCompletedExceptionally)).isTrue();
  }

  private CompletableFuture<Outcome> acquire() {
    return loop.call(() -> ticket.acquire().toCompletableFuture());
  }

  private void answer(ScriptedStore store, Object answer) {
    loop.call(() -> store.calls.remove().answer().complete(answer));
    loop.call(() -> "the tasks that the answer began have run");
  }
}
