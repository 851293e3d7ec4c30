package dev.latchkey.acceptance.released;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import dev.latchkey.DistributedLock;
import dev.latchkey.Guarantee;
import dev.latchkey.LockClient;
import dev.latchkey.LockHandle;
import dev.latchkey.LockInfo;
import dev.latchkey.LockMode;
import dev.latchkey.Participant;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.TimeUnit;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;

/** Checks that {@code other} respects, and follows, what {@code holder} has taken in one store. */
record Pairing(LockClient holder, LockClient other) {
  static final Duration PATIENCE = Duration.ofSeconds(30);

  /** Well under the second after which a waiter that nobody has woken asks again. */
  private static final Duration BEFORE_ANY_POLL = Duration.ofMillis(500);

  private interface Kind extends BiFunction<LockClient, String, DistributedLock> {}

  private static final Kind PLAIN = LockClient::lock;
  private static final Kind FAIR = LockClient::fairLock;
  private static final Kind WRITE = (client, name) -> client.readWriteLock(name).writeLock();
  private static final Kind READ = (client, name) -> client.readWriteLock(name).readLock();

  Stream<DynamicTest> checks() {
    List<DynamicTest> checks =
        new ArrayList<>(
            List.of(
                check("a lock excludes", name -> excludes(name, PLAIN, PLAIN)),
                check("a fair lock excludes", name -> excludes(name, FAIR, FAIR)),
                check("a writer excludes a writer", name -> excludes(name, WRITE, WRITE)),
                check("a writer excludes a reader", name -> excludes(name, WRITE, READ)),
                check("a reader excludes a writer", name -> excludes(name, READ, WRITE)),
                check("readers share", this::readersShare),
                check("a queue keeps its order", this::queueKeepsItsOrder),
                check("a claim is won once", this::claimIsWonOnce),
                check("tokens rise", this::tokensRise)));
    if (other.guarantees().contains(Guarantee.WAKES_WAITERS)) {
      checks.add(check("a release wakes a waiter", this::releaseWakesAWaiter));
    }
    return checks.stream();
  }

  static boolean isBusy(DistributedLock lock) {
    Optional<LockHandle> held = lock.tryAcquire(Duration.ZERO);
    held.ifPresent(LockHandle::close);
    return held.isEmpty();
  }

  private void excludes(String name, Kind held, Kind wanted) {
    LockHandle first = take(held.apply(holder, name));
    assertThat(isBusy(wanted.apply(other, name))).as("the other found it busy").isTrue();
    CompletableFuture<LockHandle> waiting = enqueue(other, wanted, name, 1);
    assertThat(waiting).isNotDone();

    first.close();

    try (LockHandle second = result(waiting)) {
      assertThat(second.fencingToken()).isGreaterThan(first.fencingToken());
    }
  }

  private void readersShare(String name) {
    try (LockHandle first = take(READ.apply(holder, name));
        LockHandle second = take(READ.apply(other, name))) {
      assertThat(other.admin().inspect(name).holders())
          .extracting(Participant::mode)
          .containsExactly(LockMode.SHARED, LockMode.SHARED);
      first.close();

      assertThat(isBusy(WRITE.apply(holder, name))).as("the second reader excludes").isTrue();
    }
  }

  private void queueKeepsItsOrder(String name) {
    LockHandle held = take(FAIR.apply(holder, name));
    List<CompletableFuture<LockHandle>> queue =
        List.of(
            enqueue(other, FAIR, name, 1),
            enqueue(holder, FAIR, name, 2),
            enqueue(other, FAIR, name, 3));

    for (CompletableFuture<LockHandle> next : queue) {
      assertThat(next).isNotDone();
      held.close();
      held = result(next);
    }
    held.close();
  }

  private void claimIsWonOnce(String name) {
    assertThat(holder.tryClaim(name, Duration.ofHours(1))).isTrue();
    assertThat(other.tryClaim(name, Duration.ofHours(1))).as("the other won it too").isFalse();
  }

  /** Nobody waits, so the name's state is deleted between the holds. */
  private void tokensRise(String name) {
    List<Long> tokens = new ArrayList<>();
    for (LockClient client : List.of(holder, other, holder, holder, other, other, holder)) {
      try (LockHandle held = take(client.lock(name))) {
        tokens.add(held.fencingToken());
      }
    }
    assertThat(tokens).isSorted().doesNotHaveDuplicates();
  }

  /** Returns the notice of the loss, which comes with the holder's next renewal. */
  CompletionStage<?> inspectAndRevoke(String name) {
    LockHandle held = take(holder.lock(name));
    List<Participant> seen = other.admin().inspect(name).holders();
    assertThat(seen)
        .extracting(Participant::mode, Participant::pid, Participant::token)
        .containsExactly(
            tuple(
                LockMode.EXCLUSIVE,
                OptionalLong.of(ProcessHandle.current().pid()),
                OptionalLong.of(held.fencingToken())));
    assertThat(other.admin().list(name).map(LockInfo::name)).containsExactly(name);

    assertThat(other.admin().revoke(name, seen.get(0).id())).isTrue();

    try (LockHandle next = take(other.lock(name))) {
      assertThat(next.fencingToken()).isGreaterThan(held.fencingToken());
    }
    return held.whenLost();
  }

  /**
   * Load can slow any one hand-off, but without a wake-up none could come before the first poll.
   */
  private void releaseWakesAWaiter(String name) {
    await()
        .alias("a hand-off that comes before the waiter's first poll")
        .pollInSameThread()
        .atMost(PATIENCE)
        .until(() -> timeFromAskingToHandOff(name).compareTo(BEFORE_ANY_POLL) < 0);
  }

  private Duration timeFromAskingToHandOff(String name) {
    LockHandle held = take(holder.lock(name));
    long askedNanos = System.nanoTime();
    CompletableFuture<LockHandle> waiting = enqueue(other, PLAIN, name, 1);
    // The waiter's first calls are over once the store has answered a later one of its client's.
    other.admin().inspect(name);
    held.close();
    try (LockHandle next = result(waiting)) {
      return Duration.ofNanos(System.nanoTime() - askedNanos);
    }
  }

  /** Starts a wait, and returns once the holder's version sees it at that place in the queue. */
  private CompletableFuture<LockHandle> enqueue(
      LockClient client, Kind kind, String name, int place) {
    CompletableFuture<LockHandle> waiting = kind.apply(client, name).acquireAsync(PATIENCE);
    await()
        .pollInterval(Duration.ofMillis(10))
        .atMost(PATIENCE)
        .until(() -> holder.admin().inspect(name).waiterCount() == place);
    return waiting;
  }

  /** The name needs escaping in every store that escapes any. */
  static DynamicTest check(String title, Consumer<String> body) {
    return dynamicTest(title, () -> body.accept("订单/{a b}%:" + UUID.randomUUID()));
  }

  private static LockHandle take(DistributedLock lock) {
    return result(lock.acquireAsync(PATIENCE));
  }

  static <T> T result(CompletionStage<T> stage) {
    return stage.toCompletableFuture().orTimeout(PATIENCE.toSeconds(), TimeUnit.SECONDS).join();
  }
}
