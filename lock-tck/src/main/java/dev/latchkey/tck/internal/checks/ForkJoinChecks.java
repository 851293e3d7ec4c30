package dev.latchkey.tck.internal.checks;

import static dev.latchkey.tck.internal.run.Check.check;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.latchkey.DistributedLock;
import dev.latchkey.LockClient;
import dev.latchkey.LockHandle;
import dev.latchkey.spi.Failures;
import dev.latchkey.tck.Rule;
import dev.latchkey.tck.internal.run.Check;
import dev.latchkey.tck.internal.run.Phase;
import dev.latchkey.tck.internal.run.PoolTasks;
import dev.latchkey.tck.internal.run.RemoteMain;
import dev.latchkey.tck.internal.run.Threads;
import dev.latchkey.tck.internal.run.Trial;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ForkJoinPool;

/** Rule 2.8: blocking calls from the workers of a ForkJoin pool. */
final class ForkJoinChecks {
  static final List<Check> ALL =
      List.of(
          check(
              Rule.PLAIN_BLOCKING,
              'a',
              Phase.BUSY,
              "no blocking call needs a spare thread from its pool",
              ForkJoinChecks::needsNoSpareThread),
          check(
              Rule.PLAIN_BLOCKING,
              'b',
              Phase.BUSY,
              "a worker that waits for a lock starts no other task",
              ForkJoinChecks::startsNoOtherTask),
          check(
              Rule.PLAIN_BLOCKING,
              'c',
              Phase.FREEZE,
              "locks work while every worker of the common pool waits for one",
              ForkJoinChecks::fullCommonPool));

  private ForkJoinChecks() {}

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
    ForkJoinPool pool = pool(PoolTasks.PARALLELISM, 256);
    try {
      expectOneTaskAWorker(trial, PoolTasks.contend(trial.a(), trial.name(), pool, trial));
    } finally {
      pool.shutdownNow();
    }
  }

  private static void fullCommonPool(Trial trial) throws Exception {
    // The child's own calls give up at about the time that this wait does, and either may be first.
    CompletableFuture<String> most =
        trial
            .child()
            .ask(RemoteMain.Order.CONTEND, trial.name())
            .exceptionally(
                failure -> {
                  throw new AssertionError(
                      "A call failed among the common pool's tasks: " + Failures.describe(failure),
                      failure);
                });
    expectOneTaskAWorker(trial, Integer.parseInt(trial.await(most, "the common pool's tasks")));
  }

  private static void expectOneTaskAWorker(Trial trial, int most) {
    trial.expect(
        most <= PoolTasks.PARALLELISM,
        most + " tasks ran at once on " + PoolTasks.PARALLELISM + " workers");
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
