package dev.latchkey.tck.history;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.latchkey.LockClient;
import dev.latchkey.LockUnavailableException;
import dev.latchkey.Locks;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.time.Duration;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;

/**
 * A worker process. Its input is a URL, a line of settings and then the ledger's answers and
 * orders; its output is what its {@link Witness} says.
 */
final class WorkerMain {
  private static final int THREADS = 3;

  /**
   * The workload takes every worker of the common pool, which may start no spare one. A call that
   * asks the pool for a thread then fails, and one that hands it a task hangs.
   */
  static final List<String> JVM_OPTIONS =
      List.of(
          "-Djava.util.concurrent.ForkJoinPool.common.parallelism=" + THREADS,
          "-Djava.util.concurrent.ForkJoinPool.common.maximumSpares=0");

  private static final Duration RECONNECT_PAUSE = Duration.ofMillis(200);

  private WorkerMain() {}

  public static void main(String[] args) throws IOException {
    var input = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    String url = requireNonNull(input.readLine());
    String[] settings = requireNonNull(input.readLine()).split(" ", -1);
    String id = settings[0];
    Duration lease = Duration.parse(settings[2]);
    var seeds = new SplittableRandom(Long.parseLong(settings[3]));
    Locks.Builder builder = Locks.builder().url(url).namespace(settings[1]).lease(lease);
    var witness = new Witness(System.out::println);
    var client = new CompletableFuture<LockClient>();
    Runnable start =
        () -> {
          client.complete(connect(builder));
          Duration patience = lease.multipliedBy(2);
          for (int i = 1; i <= THREADS; i++) {
            String thread = id + "." + i;
            CompletableFuture.runAsync(
                new Workload(thread, client.join(), witness, patience, seeds.nextLong(), false));
          }
          for (int i = 1; i <= Integer.parseInt(settings[4]); i++) {
            String thread = id + "." + (THREADS + i);
            new Thread(
                    new Workload(thread, client.join(), witness, patience, seeds.nextLong(), true))
                .start();
          }
        };
    Thread starter = new Thread(start);
    starter.setUncaughtExceptionHandler((thread, error) -> witness.failed(id + ".0", error));
    starter.start();
    try {
      for (String line = input.readLine(); line != null; line = input.readLine()) {
        if (line.equals(Burst.ORDER)) {
          String stem = "burst-" + id + "-" + System.nanoTime();
          client.thenAcceptAsync(
              ready -> Burst.start(ready, stem, lease), task -> new Thread(task).start());
        } else {
          witness.hear(line);
        }
      }
    } finally {
      Runtime.getRuntime().halt(0);
    }
  }

  /**
   * A cold JVM on a busy machine can miss the time limit for connecting. That is an error which the
   * API allows, as it is in any operation; a worker that never connects fails the run as stuck.
   */
  private static LockClient connect(Locks.Builder builder) {
    while (true) {
      try {
        return builder.build();
      } catch (LockUnavailableException e) {
        System.err.println("Could not connect: " + e.getMessage());
        LockSupport.parkNanos(RECONNECT_PAUSE.toNanos());
      }
    }
  }
}
