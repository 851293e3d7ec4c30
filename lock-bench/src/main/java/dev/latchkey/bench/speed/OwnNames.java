package dev.latchkey.bench.speed;

import dev.latchkey.bench.stores.Connected;
import dev.latchkey.bench.stores.Mutex;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;

/** The names that each client of {@link Workload#AFFINE} keeps to, the same in all rounds. */
final class OwnNames {
  static final int PER_CLIENT = 1_000;

  private static final int THREADS = 32;

  private OwnNames() {}

  /** Returns a name. The first client has the first {@link #PER_CLIENT} items, and so on. */
  static String of(int item) {
    return "affine-" + item;
  }

  /**
   * Takes each name once, as a consumer that has run for a while has. Drawn at random, most names
   * would still be new to a slow store in the last round.
   */
  static void takeEach(Workload workload, List<Connected> clients, Duration limit)
      throws ExecutionException, InterruptedException {
    long end = System.nanoTime() + limit.toNanos();
    List<Callable<Boolean>> turns =
        IntStream.range(0, PER_CLIENT * clients.size())
            .<Callable<Boolean>>mapToObj(
                turn ->
                    () -> {
                      int client = turn % clients.size();
                      String name = of(client * PER_CLIENT + turn / clients.size());
                      return System.nanoTime() - end < 0
                          && take(workload.mutexesOf(clients.get(client)).apply(name));
                    })
            .toList();
    ExecutorService threads = Executors.newFixedThreadPool(THREADS);
    try {
      for (Future<Boolean> turn : threads.invokeAll(turns)) {
        turn.get();
      }
    } finally {
      threads.shutdownNow();
    }
  }

  private static boolean take(Mutex mutex) throws Exception {
    mutex.lock();
    mutex.unlock();
    return true;
  }
}
