package dev.latchkey.tck.internal.run;

import dev.latchkey.DistributedLock;
import dev.latchkey.LockClient;
import dev.latchkey.LockHandle;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;

/** More tasks than a ForkJoin pool has threads for, all of which want one lock. */
public final class PoolTasks {
  /** The size of the common pool on a machine with eight cores. */
  public static final int PARALLELISM = 7;

  /** More than the 256 spare threads that the common pool may start for workers that wait. */
  private static final int TASKS = 400;

  private PoolTasks() {}

  /**
   * Has tasks on a pool take a lock that is held, and frees it once all the workers wait.
   *
   * @return the most tasks that had begun and not ended, at any one time
   */
  public static int contend(
      LockClient client, String name, ForkJoinPool pool, Expectations patiently) {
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
}
