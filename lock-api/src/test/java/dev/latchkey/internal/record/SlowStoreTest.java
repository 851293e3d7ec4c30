package dev.latchkey.internal.record;

import static java.time.Duration.ofDays;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.latchkey.LockClient;
import dev.latchkey.LockHandle;
import dev.latchkey.internal.config.Connector;
import dev.latchkey.internal.config.Options;
import dev.latchkey.internal.config.Source;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** A whole client with default settings, on a store that runs 16 calls at once and takes 400 ms. */
class SlowStoreTest {
  private final DistantStore store = new DistantStore(16, ofMillis(400));
  private final LockClient locks =
      Connector.connect(
          new Source(Optional.empty(), store::open, store::timeSource),
          null,
          new Options(),
          Set.of());

  @AfterEach
  void close() {
    var closing = CompletableFuture.runAsync(locks::close);
    while (!closing.isDone()) {
      store.pass(ofMillis(100));
    }
  }

  @Test
  void aBurstOfNewNamesIsServedAtThePaceOfTheStore() {
    var burst = ask(5_000, i -> locks.lock("burst" + i).acquireAsync(ofDays(1)));
    store.pass(ofSeconds(20));

    // 12 calls in each of 50 round trips, and 4 calls for a name.
    assertThat(store.holders()).isGreaterThan(120);
    burst.forEach(asked -> asked.cancel(false));
  }

  @Test
  void holdsThatFitTheLinkOutlastASilenceAtAnyMoment() {
    var asked = ask(200, i -> locks.lock("held" + i).acquireAsync(ofDays(1)));
    store.pass(ofSeconds(90));
    assertThat(store.holders()).isEqualTo(200);

    for (int round = 0; round < 3; round++) {
      store.silenceFor(ofSeconds(8));
      store.pass(ofSeconds(63));
    }

    assertThat(asked).map(CompletableFuture::join).allMatch(LockHandle::isHeld);
  }

  @Test
  void requestsForOneNameStillShareTheirWrites() {
    ask(200, i -> locks.readWriteLock("a").readLock().acquireAsync(ofDays(1)));
    store.pass(ofSeconds(4));

    assertThat(store.holders()).isEqualTo(200);
  }

  private static List<CompletableFuture<LockHandle>> ask(
      int count, IntFunction<CompletableFuture<LockHandle>> acquire) {
    return IntStream.range(0, count).mapToObj(acquire).toList();
  }
}
