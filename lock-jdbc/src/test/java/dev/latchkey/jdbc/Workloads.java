package dev.latchkey.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.latchkey.LockClient;
import dev.latchkey.LockHandle;
import dev.latchkey.Locks;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Phaser;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;

/** Uses of locks that must give the same result however the database is reached. */
final class Workloads {
  static final Duration PATIENCE = Duration.ofSeconds(60);

  private Workloads() {}

  static Locks.Builder builder() {
    return Locks.builder().namespace(Database.unique()).storeTimeout(Duration.ofSeconds(10));
  }

  /** Waits until a condition holds. */
  static void eventually(Callable<Boolean> condition) {
    await()
        .atMost(PATIENCE)
        .pollInSameThread()
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(10))
        .until(condition);
  }

  /** Has several clients take turns at one lock, and checks exclusion and the order of tokens. */
  static void takeTurns(Locks.Builder builder) {
    AtomicInteger inside = new AtomicInteger();
    List<Long> tokens = new CopyOnWriteArrayList<>();
    together(
        3,
        () -> {
          try (LockClient locks = builder.build()) {
            for (int turn = 0; turn < 15; turn++) {
              try (LockHandle held = locks.fairLock("turns").acquire(PATIENCE)) {
                assertThat(inside.incrementAndGet()).isOne();
                tokens.add(held.fencingToken());
                assertThat(locks.admin().inspect("turns").holders()).hasSize(1);
                inside.decrementAndGet();
              }
            }
          }
        });
    assertThat(tokens).hasSize(45).isSorted().doesNotHaveDuplicates();
  }

  /** Runs copies of a task that all start at once, and rethrows a failure. */
  static void together(int copies, Runnable task) {
    Phaser start = new Phaser(copies);
    Stream.generate(
            () ->
                CompletableFuture.runAsync(
                    () -> {
                      start.arriveAndAwaitAdvance();
                      task.run();
                    },
                    copy -> new Thread(copy).start()))
        .limit(copies)
        .toList()
        .forEach(CompletableFuture::join);
  }
}
