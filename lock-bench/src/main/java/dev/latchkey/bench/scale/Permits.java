package dev.latchkey.bench.scale;

import dev.latchkey.LockClient;
import dev.latchkey.LockHandle;
import dev.latchkey.bench.measure.DelayLine;
import dev.latchkey.bench.measure.Figures;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;

/** What one permit costs in traffic, among few and among many, when a tenth of them are free. */
final class Permits {
  private static final int FEW = 10;
  private static final int MOST = 1_000;
  private static final int SAMPLES = 200;
  private static final double MOST_GROWTH = 10;

  private Permits() {}

  static void measure(ScaleRun run) throws Exception {
    int many = Math.min(MOST, run.plan.size());
    run.result.addGrowth(
        FEW + " → " + Figures.exact(many) + " permits: bytes for one",
        bytesEach(run, FEW),
        bytesEach(run, many),
        MOST_GROWTH);
  }

  private static double bytesEach(ScaleRun run, int permits) throws Exception {
    String name = "permits-" + permits;
    try (DelayLine line = run.servers.line(Duration.ZERO);
        LockClient others = run.client().closeGrace(Duration.ZERO).build();
        LockClient measured = run.client().url(run.servers.url(line.ports())).build()) {
      List<CompletableFuture<LockHandle>> taken =
          IntStream.rangeClosed(1, permits - permits / 10)
              .mapToObj(
                  slot -> others.lock(name + "#permit-" + slot).acquireAsync(run.plan.patience()))
              .toList();
      run.awaitAll(taken);
      long before = line.bytes();
      for (int i = 0; i < SAMPLES; i++) {
        measured.semaphore(name, permits).acquire(run.plan.patience()).close();
      }
      double each = (double) (line.bytes() - before) / SAMPLES;
      run.awaitAll(
          taken.stream().map(held -> held.join().releaseAsync().toCompletableFuture()).toList());
      return each;
    }
  }
}
