package dev.latchkey.bench.scale;

import dev.latchkey.LockClient;
import dev.latchkey.LockHandle;
import dev.latchkey.bench.measure.Figures;
import dev.latchkey.bench.measure.Meters;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/** Keeps many locks through several leases, while one more is taken and released beside them. */
final class ManyHolds {
  private static final int LEASES = 3;
  private static final int MAX_BYTES_PER_HOLD = 2048;
  private static final int RIVAL_TRIES = 100;
  private static final long PROBE_PAUSE_MILLIS = 10;

  private final ScaleRun run;
  private final LockClient locks;
  private final List<LockHandle> holds = new ArrayList<>();

  private ManyHolds(ScaleRun run, LockClient locks) {
    this.run = run;
    this.locks = locks;
  }

  static void measure(ScaleRun run) throws Exception {
    try (LockClient locks = run.client().lease(run.plan.lease()).closeGrace(Duration.ZERO).build();
        LockClient rival = run.client().build()) {
      new ManyHolds(run, locks).measure(rival);
    }
  }

  private void measure(LockClient rival) throws Exception {
    int size = run.plan.size();
    Duration lease = run.plan.lease();
    holdUpTo(run.tenth());
    double smallCost = probeMicros(lease.dividedBy(3));
    long smallHeap = Meters.liveHeapBytes();
    holdUpTo(size);
    double largeCost = probeMicros(lease.multipliedBy(LEASES));
    double bytesEach = (double) (Meters.liveHeapBytes() - smallHeap) / (size - run.tenth());

    String label = Figures.exact(size) + " holds: ";
    run.result.addViolations(
        label + "lost in %d leases of %s s".formatted(LEASES, Figures.seconds(lease)),
        holds.stream().filter(hold -> !hold.isHeld()).count());
    run.result.addViolations(
        label + "taken by a rival, of " + RIVAL_TRIES + " tried", takenBy(rival));
    run.result.add(
        label + "heap each, bytes",
        Figures.judged(Figures.rounded(bytesEach), bytesEach < MAX_BYTES_PER_HOLD));
    run.result.addGrowth(
        run.sizes() + " holds: one more lock and unlock, µs", smallCost, largeCost);
    run.awaitAll(
        holds.stream()
            .filter(LockHandle::isHeld)
            .map(hold -> hold.releaseAsync().toCompletableFuture())
            .toList());
  }

  private void holdUpTo(int count) throws Exception {
    List<CompletableFuture<LockHandle>> asked =
        IntStream.range(holds.size(), count)
            .mapToObj(i -> locks.lock(name(i)).acquireAsync(run.plan.patience()))
            .toList();
    run.awaitAll(asked);
    asked.forEach(hold -> holds.add(hold.join()));
  }

  /** Returns the median time to take and release another name, sampled all through a period. */
  private double probeMicros(Duration period) throws InterruptedException {
    DoubleStream.Builder samples = DoubleStream.builder();
    long end = System.nanoTime() + period.toNanos();
    do {
      long started = System.nanoTime();
      locks.lock("probe").acquire(run.plan.patience()).close();
      samples.add((System.nanoTime() - started) / 1e3);
      Thread.sleep(PROBE_PAUSE_MILLIS);
    } while (System.nanoTime() - end < 0);
    return Figures.median(samples.build());
  }

  /** Asks the store itself, in case the holder is wrong about what it holds. */
  private long takenBy(LockClient rival) {
    long taken = 0;
    for (int i = 0; i < RIVAL_TRIES; i++) {
      Optional<LockHandle> hold =
          rival.lock(name(i * (holds.size() / RIVAL_TRIES))).tryAcquire(Duration.ZERO);
      hold.ifPresent(LockHandle::close);
      taken += hold.isPresent() ? 1 : 0;
    }
    return taken;
  }

  private static String name(int index) {
    return "held-" + index;
  }
}
