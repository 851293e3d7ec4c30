package dev.latchkey.bench.speed;

import static dev.latchkey.bench.speed.Workload.HOT;
import static dev.latchkey.bench.speed.Workload.HOT_FAIR;
import static dev.latchkey.bench.speed.Workload.SOLO;
import static dev.latchkey.bench.speed.Workload.SPREAD;

import dev.latchkey.bench.stores.Store;
import java.util.Map;
import java.util.Optional;

/** What Latchkey aims for. */
final class Targets {
  /** The least-served thread's part of an even share, in the hot workload. */
  static final double LEAST_SHARE = 0.8;

  /** Two clients that take turns on a name: their speed with retained grants over that without. */
  static final double ALTERNATING = 0.5;

  private static final Map<Workload, Double> RETAINING =
      Map.of(Workload.SOLO_RETAIN, 20.0, Workload.AFFINE, 4.0);

  private Targets() {}

  /** Returns the throughput to reach, over the best peer's. */
  static Optional<Double> ratio(Store store, Workload workload) {
    Map<Workload, Double> ratios =
        switch (store) {
          case REDIS -> Map.of(SOLO, 1.0, SPREAD, 1.5, HOT, 25.0, HOT_FAIR, 2.5);
          case REDLOCK -> Map.of(SOLO, 1.5, SPREAD, 4.0, HOT, 25.0);
          case ZOOKEEPER -> Map.of(SOLO, 1.0, SPREAD, 4.0, HOT, 25.0, HOT_FAIR, 1.0);
          case ETCD -> Map.of(SOLO, 0.95, SPREAD, 2.0, HOT, 30.0, HOT_FAIR, 1.5);
          case POSTGRESQL -> Map.of(SOLO, 1.0, SPREAD, 2.5, HOT, 15.0);
          case CONSUL, MONGODB, DYNAMODB, AZURE -> Map.of(SOLO, 0.8, HOT, 10.0);
          case SENTINEL, CLUSTER, MARIADB -> Map.of();
        };
    return Optional.ofNullable(ratios.getOrDefault(workload, RETAINING.get(workload)));
  }
}
