package dev.latchkey.bench.scale;

import dev.latchkey.LockClient;
import dev.latchkey.bench.measure.DelayLine;
import dev.latchkey.bench.measure.Figures;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.IntStream;

/** What each grant of one name costs in traffic, with a few clients and with ten times as many. */
final class Crowd {
  private static final int MOST_CLIENTS = 100;
  private static final int TURNS = 5;
  private static final double MOST_GROWTH = 3;

  private record Cost(double messages, double bytes, double perSecond) {}

  private Crowd() {}

  static void measure(ScaleRun run) throws Exception {
    int many = Math.min(MOST_CLIENTS, run.plan.size() / 5);
    Cost small = cost(run, many / 10, TURNS * many);
    Cost large = cost(run, many, TURNS * many);
    String label = many / 10 + " → " + many + " clients on one name: ";
    run.result.addGrowth(
        label + "messages for each grant", small.messages(), large.messages(), MOST_GROWTH);
    run.result.addGrowth(label + "bytes for each grant", small.bytes(), large.bytes(), MOST_GROWTH);
    run.result.add(
        label + "grants a second",
        Figures.rounded(small.perSecond()) + " → " + Figures.rounded(large.perSecond()));
  }

  private static Cost cost(ScaleRun run, int count, int grants) throws Exception {
    List<LockClient> clients = new CopyOnWriteArrayList<>();
    ExecutorService threads = Executors.newFixedThreadPool(count);
    try (DelayLine line = run.servers.line(Duration.ZERO)) {
      try {
        for (int i = 0; i < count; i++) {
          clients.add(run.client().url(run.servers.url(line.ports())).build());
        }
        takeTurns(run, clients, grants, threads);
        long messages = line.messages();
        long bytes = line.bytes();
        long start = System.nanoTime();
        double served = takeTurns(run, clients, 2 * grants, threads);
        return new Cost(
            (line.messages() - messages) / served,
            (line.bytes() - bytes) / served,
            served * 1e9 / (System.nanoTime() - start));
      } finally {
        run.awaitAll(
            clients.stream()
                .map(client -> CompletableFuture.runAsync(client::close, threads))
                .toList());
        threads.shutdownNow();
      }
    }
  }

  private static int takeTurns(ScaleRun run, List<LockClient> clients, int grants, Executor threads)
      throws Exception {
    int each = grants / clients.size();
    run.awaitAll(
        clients.stream()
            .map(
                client ->
                    CompletableFuture.runAsync(
                        () ->
                            IntStream.range(0, each)
                                .forEach(
                                    turn ->
                                        client.lock("crowd").acquire(run.plan.patience()).close()),
                        threads))
            .toList());
    return each * clients.size();
  }
}
