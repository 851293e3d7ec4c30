package dev.latchkey;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;

import dev.latchkey.testing.MemoryStore;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;

class ListenerTest {
  private final MemoryStore store = MemoryStore.named(UUID.randomUUID().toString());
  private final List<String> heard = new CopyOnWriteArrayList<>();

  private final LockListener recorder =
      new LockListener() {
        @Override
        public void onRequested(LockEvent event) {
          heard.add("requested " + event.names());
        }

        @Override
        public void onAcquired(LockEvent event) {
          heard.add("acquired");
        }

        @Override
        public void onNotAcquired(LockEvent event, Miss why) {
          heard.add("missed " + why);
        }

        @Override
        public void onReleased(LockEvent event) {
          heard.add("released after " + event.elapsed().toHours() + "h");
        }

        @Override
        public void onLost(LockEvent event, LossReason reason) {
          heard.add("lost " + reason);
        }

        @Override
        public void onHeldTooLong(LockEvent event, Throwable takenAt) {
          Arrays.stream(takenAt.getStackTrace())
              .filter(frame -> frame.getClassName().equals(ListenerTest.class.getName()))
              .forEach(frame -> heard.add("too long in " + frame.getMethodName()));
        }
      };

  @Test
  void hearsEachAcquireInOrderDespiteAListenerThatThrows() {
    LockListener throwing =
        new LockListener() {
          @Override
          public void onLost(LockEvent event, LossReason reason) {
            throw new IllegalStateException("A test's listener throws");
          }
        };
    try (var locks =
        Locks.builder().url(store.url()).listener(throwing).listener(recorder).build()) {
      try (var held = locks.lock("a").acquire(Duration.ZERO)) {
        locks.lock("a").call(Duration.ZERO, again -> "re-entry is no event");
        catchThrowable(locks.lock("a").acquireAsync(Duration.ZERO)::join);
        store.advanceTime(Duration.ofHours(2));
      }
      locks.lock("b").lock();
      store.loseHold("b");
    }
    assertThat(heard)
        .containsExactly(
            "requested [a]",
            "acquired",
            "requested [a]",
            "missed BUSY",
            "released after 2h",
            "requested [b]",
            "acquired",
            "lost REMOVED");
  }

  @Test
  void aDowngradedHoldIsWatchedUntilItsReadLockEnds() {
    try (var locks =
        Locks.builder()
            .url(store.url())
            .warnAfter(Duration.ofMinutes(1))
            .listener(recorder)
            .build()) {
      var lock = locks.readWriteLock("a");
      lock.writeLock().lock();
      lock.readLock().lock();
      lock.writeLock().unlock();
      store.advanceTime(Duration.ofMinutes(5));
      store.loseHold("a");
    }
    assertThat(heard)
        .containsExactly(
            "requested [a]",
            "acquired",
            "too long in aDowngradedHoldIsWatchedUntilItsReadLockEnds",
            "lost REMOVED");
  }

  @Test
  void hearsOfAReleaseWhenTheLastReentryEnds() {
    try (var locks = Locks.builder().url(store.url()).listener(recorder).build()) {
      var first = locks.lock("a").acquire(Duration.ZERO);
      var second = locks.lock("a").acquire(Duration.ZERO);
      first.close();
      var third = locks.lock("a").acquire(Duration.ZERO);
      second.close();
      store.advanceTime(Duration.ofHours(1));
      third.close();
    }
    assertThat(heard).containsExactly("requested [a]", "acquired", "released after 1h");
  }

  @Test
  void aLostReentryOfTwoHoldsEndsOnlyTheOneThatWasLost() {
    try (var locks = Locks.builder().url(store.url()).listener(recorder).build();
        var kept = locks.lock("a").acquire(Duration.ZERO)) {
      locks.lock("b").lock();
      locks.allOf(List.of("a", "b")).lock();
      store.loseHold("b");
      store.advanceTime(Duration.ofHours(1));
    }
    assertThat(heard)
        .containsExactly(
            "requested [a]",
            "acquired",
            "requested [b]",
            "acquired",
            "lost REMOVED",
            "released after 1h");
  }

  @Test
  void hearsOfALossAtOnceThoughAReentryKeepsAnotherName() {
    try (var locks = Locks.builder().url(store.url()).listener(recorder).build()) {
      locks.allOf(List.of("a", "b")).lock();
      try (var kept = locks.lock("a").acquire(Duration.ZERO)) {
        store.loseHold("b");
        await().until(() -> heard.contains("lost REMOVED"));
        assertThat(kept.isHeld()).isTrue();
      }
    }
    assertThat(heard).containsExactly("requested [a, b]", "acquired", "lost REMOVED");
  }

  @Test
  void hearsOfALossThoughOnlyReentriesAreLeft() {
    try (var locks = Locks.builder().url(store.url()).listener(recorder).build()) {
      var both = locks.allOf(List.of("a", "b")).acquire(Duration.ZERO);
      try (var kept = locks.lock("a").acquire(Duration.ZERO)) {
        var lost = locks.lock("b").acquire(Duration.ZERO);
        both.close();
        store.loseHold("b");
        await().until(() -> lost.whenLost().toCompletableFuture().isDone());
        assertThat(kept.isHeld()).isTrue();
      }
    }
    assertThat(heard).containsExactly("requested [a, b]", "acquired", "lost REMOVED");
  }

  @Test
  void aReentryOfOneNameDoesNotProlongAnother() {
    try (var locks = Locks.builder().url(store.url()).listener(recorder).build()) {
      var a = locks.lock("a").acquire(Duration.ZERO);
      var b = locks.lock("b").acquire(Duration.ZERO);
      var both = locks.allOf(List.of("a", "b")).acquire(Duration.ZERO);
      a.close();
      locks.lock("a").lock();
      both.close();
      b.close();
      store.loseHold("a");
    }
    assertThat(heard)
        .containsExactly(
            "requested [a]",
            "acquired",
            "requested [b]",
            "acquired",
            "released after 0h",
            "lost REMOVED");
  }

  @Test
  void warnsOnceWithTheStackThatTookTheLock() {
    try (var locks =
            Locks.builder()
                .url(store.url())
                .warnAfter(Duration.ofMinutes(1))
                .listener(recorder)
                .build();
        var held = locks.lock("a").acquire(Duration.ZERO)) {
      store.advanceTime(Duration.ofMinutes(5));
      assertThat(held.isHeld()).isTrue();
    }
    assertThat(heard).containsOnlyOnce("too long in warnsOnceWithTheStackThatTookTheLock");
  }

  @Test
  void manyBlockedCallbacksDoNotHoldUpAnotherLock() throws Exception {
    var unblock = new CompletableFuture<Void>();
    try (var locks = Locks.connect(store.url())) {
      for (int i = 0; i < 20; i++) {
        locks
            .lock("slow")
            .acquireAsync(Duration.ZERO)
            .get(20, SECONDS)
            .whenLost()
            .thenRun(unblock::join);
        store.loseHold("slow");
      }
      locks.lock("other").acquireAsync(Duration.ZERO).get(20, SECONDS).close();
      assertThat(store.entryCount()).isZero();
      unblock.complete(null);
    }
  }
}
