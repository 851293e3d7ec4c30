package dev.latchkey.bench.scale;

import dev.latchkey.bench.measure.Figures;
import dev.latchkey.bench.measure.Meters;
import dev.latchkey.bench.measure.Pause;
import dev.latchkey.bench.stores.Store;
import java.time.Duration;
import java.util.stream.DoubleStream;

/**
 * Silences a slow link for well under a lease, beside nearly as many holds as the link can renew.
 */
final class Outage {
  private static final double MAX_HEAP_GROWTH = 1.25;
  private static final int HEAP_SAMPLES = 3;

  private Outage() {}

  static void measure(ScaleRun run) throws Exception {
    Duration lease = run.plan.slowLease();
    Duration outage = lease.multipliedBy(4).dividedBy(15);
    int holds = (int) (run.plan.size() * shareThatFits(run.result.store));
    try (DistantClient client = DistantClient.onSlowLink(run)) {
      client.checkIsSlow();
      long idleBytes = Meters.liveHeapBytes();
      client.hold(holds);
      double usualBytes = Figures.median(sampleHeap(lease.dividedBy(3))) - idleBytes;
      long lostBefore = client.lostHolds();

      long endNanos = System.nanoTime() + outage.plus(lease).toNanos();
      client.line.silenceFor(outage);
      // The backlog is longest when the link has just come back.
      double peakBytes =
          sampleHeap(outage.multipliedBy(3).dividedBy(2)).max().orElseThrow() - idleBytes;
      Pause.until(endNanos);

      String label =
          "Outage of %s s, lease of %s s, round trip of %d ms: "
              .formatted(
                  Figures.seconds(outage),
                  Figures.seconds(lease),
                  DistantClient.roundTrip(run).toMillis());
      run.result.add(label + "holds", Figures.exact(holds));
      run.result.addViolations("Outage: holds lost before it", lostBefore);
      run.result.addViolations("Outage: holds lost to it", client.lostHolds() - lostBefore);
      double growth = peakBytes / usualBytes;
      run.result.add(
          "Outage: heap per hold, over its usual size",
          Figures.judged(Figures.rounded(growth), growth <= MAX_HEAP_GROWTH));
    }
  }

  /**
   * Returns the part of {@code --size} that a store's link can keep. A hold is renewed every 25
   * round trips. A Redis client sends 256 renewals in each, so 5,500 holds fill 86% of its link.
   * Redlock and SQL send 128. ZooKeeper renews all holds at once, and gets Redis's number. On etcd
   * and Consul a window of 512 takes several round trips. A store of records has 16 calls in
   * flight, each for one hold.
   */
  private static double shareThatFits(Store store) {
    return switch (store) {
      case REDIS, SENTINEL, CLUSTER, ZOOKEEPER -> 0.55;
      case REDLOCK, ETCD, CONSUL, POSTGRESQL, MARIADB -> 0.275;
      case MONGODB, DYNAMODB, AZURE -> 0.02;
    };
  }

  private static DoubleStream sampleHeap(Duration period) {
    long started = System.nanoTime();
    DoubleStream.Builder samples = DoubleStream.builder();
    for (int i = 1; i <= HEAP_SAMPLES; i++) {
      Pause.until(started + period.toNanos() * i / HEAP_SAMPLES);
      samples.add((double) Meters.liveHeapBytes());
    }
    return samples.build();
  }
}
