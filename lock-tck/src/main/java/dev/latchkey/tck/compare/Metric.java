package dev.latchkey.tck.compare;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.Locale;

/** What is measured on each store, and how. */
enum Metric {
  LATENCY(
      "latency",
      "Latency",
      Unit.MILLISECONDS,
      "One thread acquires a free lock and releases it. Median of both steps together."),
  HAND_OFF(
      "handOff",
      "Hand-off",
      Unit.MILLISECONDS,
      "From one client's release to the return of another client's waiting acquire. Median."),
  MANY_NAMES(
      "throughputManyLocks",
      "Throughput, many locks",
      Unit.HOLDS_PER_SECOND,
      "Two clients with 8 threads each; every thread takes and releases a lock of its own."),
  ONE_NAME(
      "throughputOneLock",
      "Throughput, one lock",
      Unit.HOLDS_PER_SECOND,
      "The same threads on one non-fair lock, most of whose holds pass within a client."),
  RECOVERY(
      "recovery",
      "Recovery after a kill",
      Unit.SECONDS,
      "From killing a process that has just acquired until a waiter holds the lock. One trial;"
          + " it follows the lease.");

  enum Unit {
    MILLISECONDS("ms"),
    SECONDS("s"),
    HOLDS_PER_SECOND("holds/s");

    final String symbol;

    Unit(String symbol) {
      this.symbol = symbol;
    }
  }

  final String key;
  final String title;
  final Unit unit;
  final String method;

  Metric(String key, String title, Unit unit, String method) {
    this.key = key;
    this.title = title;
    this.unit = unit;
    this.method = method;
  }

  boolean isHigherBetter() {
    return unit == Unit.HOLDS_PER_SECOND;
  }

  String direction() {
    return isHigherBetter() ? "higher is better" : "lower is better";
  }

  /** Formats a value to three digits, which is all that a short run can tell. */
  String format(double value) {
    BigDecimal rounded = BigDecimal.valueOf(value).round(new MathContext(3));
    return String.format(
            Locale.ROOT,
            "%,." + Math.max(0, rounded.scale() + 3 - rounded.precision()) + "f",
            rounded)
        + " "
        + unit.symbol;
  }
}
