package dev.latchkey.tck;

import static dev.latchkey.tck.Check.check;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.latchkey.DistributedLock;
import dev.latchkey.LockClient;
import dev.latchkey.LockHandle;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;

/** Rule 2.8: blocking calls from the workers of a ForkJoin pool. */
final class ForkJoinChecks {
  /** The size of the common pool on a machine with eight cores. */
  static final int PARALLELISM = 7;

  /** More than the 256 spare threads that the common pool may start for workers that wait. */
  private static final int TASKS = 400;

  static final List<Check> ALL =
      List.of(
          check(
              Rule.PLAIN_BLOCKING,
              Phase.BUSY,
              "no blocking call needs a spare thread from its pool",
              ForkJoinChecks::needsNoSpareThread),
          check(
              Rule.PLAIN_BLOCKING,
              Phase.BUSY,
              "a worker that waits for a lock starts no other task",
              ForkJoinChecks::startsNoOtherTask),
          check(
              Rule.PLAIN_BLOCKING,
              Phase.FREEZE,
              "locks work while every worker of the common pool waits for one",
              ForkJoinChecks::fullCommonPool));

  private ForkJoinChecks() {}

  /**
   * Has tasks on a pool take a lock that is held, and frees it once all the workers wait.
   *
   * @return the most tasks that had begun and not ended, at any one time
   */
  static int crowd(LockClient client, String name, ForkJoinPool pool, Expectations patiently) {
    DistributedLock lock = client.lock(name);
    var begun = new AtomicInteger();
    var most = new AtomicInteger();
    Runnable task =
        () -> {
          most.accumulateAndGet(begun.incrementAndGet(), Math::max);
          lock.acquire(patiently.patience()).close();
          begun.decrementAndGet();
        };
    List<CompletableFuture<Void>> tasks;
    try (LockHandle held = lock.acquire(patiently.patience())) {
      tasks = Stream.generate(() -> CompletableFuture.runAsync(task, pool)).limit(TASKS).toList();
      patiently.eventually("every worker waits", () -> begun.get() >= pool.getParallelism());
      // These calls go to the store, and so hang if its provider needs a worker.
      client.lock(name + "-other").acquire(patiently.patience()).close();
      held.ensureHeld();
    }
    Threads.joinAll(tasks);
    return most.get();
  }

  private static void needsNoSpareThread(Trial trial) throws Exception {
    ForkJoinPool pool = pool(1, 0);
    try {
      trial.await(CompletableFuture.runAsync(() -> makeEveryCall(trial), pool), "the calls");
    } finally {
      pool.shutdownNow();
    }
  }

  private static void makeEveryCall(Trial trial) {
    String name = trial.name();
    try (LockClient client = trial.builder().build()) {
      DistributedLock lock = client.lock(name);
      trial.expect(lock.tryLock(), "A free lock was refused");
      lock.unlock();
      try (LockHandle held = trial.a().lock(name).acquire(trial.patience())) {
        trial.expect(lock.tryAcquire(Duration.ofMillis(50)).isEmpty(), "A busy lock was granted");
        trial.expectEqual(1, client.admin().inspect(name).holders().size(), "The holders' number");
        trial.expect(client.admin().list(name).findAny().isPresent(), "The listing was empty");
        trial.expect(!client.admin().revoke(name, "nobody"), "Revoking nobody gave true");
        held.ensureHeld();
      }
      trial.expect(client.tryClaim(name, Duration.ofSeconds(1)), "The first claim did not win");
    }
  }

  private static void startsNoOtherTask(Trial trial) {
    ForkJoinPool pool = pool(PARALLELISM, 256);
    try {
      expectOneTaskAWorker(trial, crowd(trial.a(), trial.name(), pool, trial));
    } finally {
      pool.shutdownNow();
    }
  }

  private static void fullCommonPool(Trial trial) throws Exception {
    var most = trial.child().ask(RemoteMain.Order.CROWD, trial.name());
    expectOneTaskAWorker(trial, Integer.parseInt(trial.await(most, "the common pool's tasks")));
  }

  private static void expectOneTaskAWorker(Trial trial, int most) {
    trial.expect(most <= PARALLELISM, most + " tasks ran at once on " + PARALLELISM + " workers");
    trial.awaitVacant(trial.name(), "after the tasks");
  }

  private static ForkJoinPool pool(int workers, int spares) {
    return new ForkJoinPool(
        workers,
        pool -> {
          var worker = ForkJoinPool.defaultForkJoinWorkerThreadFactory.newThread(pool);
          worker.setName(Threads.PREFIX + "worker");
          return worker;
        },
        null,
        false,
        0,
        workers + spares,
        1,
        null,
        1,
        SECONDS);
  }
}
