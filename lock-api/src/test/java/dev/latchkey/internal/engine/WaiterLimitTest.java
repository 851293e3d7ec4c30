package dev.latchkey.internal.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.latchkey.LockClient;
import dev.latchkey.LockHandle;
import dev.latchkey.LockUnavailableException;
import dev.latchkey.Locks;
import dev.latchkey.internal.engine.ScriptedStore.Call;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Past {@code maxWaiters} an acquire is refused at once, and nothing else is harmed. */
class WaiterLimitTest {
  @Test
  void oneCallTooManyFailsAtOnceAndLeavesTheOthersAlone() {
    try (LockClient client = Locks.connect("memory:waiter-limit?MaxWaiters=2");
        LockHandle held = client.lock("a").acquire(Duration.ZERO)) {
      var first = client.lock("a").acquireAsync(Rig.LONG);
      var second = client.fairLock("a").acquireAsync(Rig.LONG);

      assertThat(client.lock("b").acquireAsync(Rig.LONG)).isCompletedExceptionally();
      assertThatThrownBy(client.lock("b")::lock)
          .isInstanceOf(LockUnavailableException.class)
          .hasMessageContaining("2 acquires are waiting")
          .hasMessageContaining("maxWaiters");
      client.lock("a").acquire(Duration.ZERO).close();

      first.cancel(false);
      held.close();
      Rig.result(second).close();
      var again = List.of("b", "c").stream().map(name -> client.lock(name).acquireAsync(Rig.LONG));
      again.toList().forEach(asked -> Rig.result(asked).close());
    }
  }

  @Test
  void theDefaultIsFiftyThousand() {
    try (LockClient client = Locks.builder().url("memory:waiter-default").build();
        LockHandle held = client.lock("a").acquire(Duration.ZERO)) {
      var asked =
          Stream.generate(() -> client.lock("a").acquireAsync(Rig.LONG)).limit(50_001).toList();

      assertThat(asked.stream().filter(Future::isDone)).containsExactly(asked.get(50_000));
      asked.forEach(one -> one.cancel(false));
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"1000", " 1000 ", "1,000", "1_000", "1 000"})
  void theOptionIsReadAsPeopleTypeIt(String typed) {
    try (LockClient client = Locks.connect("memory:waiter-typed?maxWaiters=" + typed);
        LockHandle held = client.lock("a").acquire(Duration.ZERO)) {
      var asked =
          Stream.generate(() -> client.lock("a").acquireAsync(Rig.LONG)).limit(1_001).toList();

      assertThat(asked.stream().filter(Future::isDone)).containsExactly(asked.get(1_000));
      asked.forEach(one -> one.cancel(false));
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"0", "-1", "1,5", "1.000", "50k", "99999999999"})
  void aBadOptionIsNamed(String typed) {
    assertThatThrownBy(() -> Locks.connect("memory:waiter-bad?maxWaiters=" + typed))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining("maxWaiters");
  }

  @Test
  void triesThatFailInAnOutageCannotPileUpReleasesWithoutEnd() {
    try (Rig rig = new Rig()) {
      // While the loop is busy, a try makes its call only after this thread has looked for one. So
      // the refusal may come some tries late.
      var refusal = new CompletableFuture<Throwable>();
      for (int i = 0; i < 150_000 && !refusal.isDone(); i++) {
        rig.client
            .lock("name" + i)
            .acquireAsync(Duration.ZERO)
            .whenComplete(
                (held, failure) -> {
                  if (failure.getMessage().contains("releases await the store's answer")) {
                    refusal.complete(failure);
                  }
                });
        for (Call call = rig.store.calls.poll(); call != null; call = rig.store.calls.poll()) {
          rig.fail(call, Rig.OUTAGE);
        }
      }
      assertThat(refusal).succeedsWithin(Rig.LONG).isInstanceOf(LockUnavailableException.class);
    }
  }
}
