package dev.latchkey.tck.compare;

import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** The stores at the two ends of one measurement. */
record Spread(Metric metric, StoreReport best, StoreReport worst) {
  /** Two short runs on one store can differ by nearly this much. */
  static final int TELLING_RATIO = 2;

  /** Returns the two ends, if they are far enough apart to tell the stores apart. */
  static Optional<Spread> of(Metric metric, List<StoreReport> stores) {
    Comparator<StoreReport> rising = Comparator.comparing(store -> value(metric, store));
    List<StoreReport> bestFirst =
        stores.stream()
            .filter(store -> value(metric, store) > 0)
            .sorted(metric.isHigherBetter() ? rising.reversed() : rising)
            .toList();
    return bestFirst.stream()
        .findFirst()
        .map(best -> new Spread(metric, best, bestFirst.get(bestFirst.size() - 1)))
        .filter(spread -> spread.ratio() >= TELLING_RATIO);
  }

  /** Returns how many times the larger figure is the smaller. */
  double ratio() {
    double ratio = value(metric, worst) / value(metric, best);
    return Math.max(ratio, 1 / ratio);
  }

  String figureOf(StoreReport store) {
    return metric.format(value(metric, store));
  }

  private static double value(Metric metric, StoreReport store) {
    Figure figure = store.figures().get(metric);
    return figure == null ? 0 : figure.value();
  }
}
