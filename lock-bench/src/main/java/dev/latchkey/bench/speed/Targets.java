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

  private Targets() {}

  /** Returns the throughput to reach, over the best peer's. */
  static Optional<Double> ratio(Store store, Workload workload) {
    Map<Workload, Double> ratios =
        switch (store) {
          case REDIS -> Map.of(SOLO, 1.15, SPREAD, 1.8, HOT, 20.0, HOT_FAIR, 3.0);
          case REDLOCK -> Map.of(SOLO, 1.5, SPREAD, 4.0, HOT, 20.0);
          case ZOOKEEPER -> Map.of(SOLO, 1.2, SPREAD, 4.0, HOT, 25.0, HOT_FAIR, 1.3);
          case ETCD -> Map.of(SOLO, 0.95, SPREAD, 2.0, HOT, 30.0, HOT_FAIR, 2.0);
          case POSTGRESQL -> Map.of(SOLO, 1.2, SPREAD, 3.0, HOT, 15.0);
          case CONSUL, MONGODB, DYNAMODB, AZURE -> Map.of(SOLO, 0.8, HOT, 10.0);
          case SENTINEL, CLUSTER, MARIADB -> Map.of();
        };
    return Optional.ofNullable(ratios.get(workload));
  }
}
