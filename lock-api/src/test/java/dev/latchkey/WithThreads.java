package dev.latchkey;

import static java.time.Duration.ofMillis;
import static org.awaitility.Awaitility.await;

import dev.latchkey.testing.MemoryStore;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.AfterEach;

/** Clients of one memory store, and threads that are interrupted when the test ends. */
abstract class WithThreads {
  static final Duration LONG = Duration.ofDays(1);

  final MemoryStore store = MemoryStore.named(UUID.randomUUID().toString());
  private final List<LockClient> clients = new ArrayList<>();
  private final List<Thread> threads = new ArrayList<>();

  LockClient open(Locks.Builder builder) {
    LockClient client = builder.closeGrace(Duration.ZERO).build();
    clients.add(client);
    return client;
  }

  Locks.Builder builder() {
    return Locks.builder().url(store.url());
  }

  /** Runs code on a new thread, and returns once that has parked or ended. */
  CompletableFuture<Void> inThread(String name, Runnable code) {
    return CompletableFuture.runAsync(
        code,
        task -> {
          Thread thread = new Thread(task, name);
          threads.add(thread);
          thread.start();
          eventually(() -> !thread.isAlive() || LockSupport.getBlocker(thread) != null);
        });
  }

  Thread lastThread() {
    return threads.get(threads.size() - 1);
  }

  /** Moves the store's time on, until a condition holds. */
  void advanceUntil(BooleanSupplier condition) {
    eventually(
        () -> {
          store.advanceTime(ofMillis(200));
          return condition.getAsBoolean();
        });
  }

  static void eventually(BooleanSupplier condition) {
    await().pollInSameThread().pollInterval(ofMillis(1)).until(condition::getAsBoolean);
  }

  @AfterEach
  void endAll() throws InterruptedException {
    clients.forEach(LockClient::close);
    for (Thread thread : threads) {
      thread.interrupt();
      thread.join();
    }
  }
}
