package dev.latchkey.bench.measure;

import java.math.BigDecimal;
import java.math.MathContext;
import java.time.Duration;
import java.util.Locale;
import java.util.stream.DoubleStream;

/** Numbers as the reports show them. */
public final class Figures {
  private static final MathContext THREE_DIGITS = new MathContext(3);

  private Figures() {}

  /** Rounds a measurement to three significant digits. */
  public static String rounded(double value) {
    if (!Double.isFinite(value)) {
      return "n/a";
    }
    BigDecimal digits = BigDecimal.valueOf(value).round(THREE_DIGITS).stripTrailingZeros();
    return String.format(Locale.ROOT, "%,." + Math.max(0, digits.scale()) + "f", digits);
  }

  /** Shows a duration as a number of seconds. */
  public static String seconds(Duration duration) {
    return rounded(duration.toMillis() / 1e3);
  }

  /** Shows a count in full. */
  public static String exact(long count) {
    return String.format(Locale.ROOT, "%,d", count);
  }

  /** Marks a figure that fell short of its target. */
  public static String judged(String figure, boolean met) {
    return met ? figure : "**" + figure + " MISS**";
  }

  /** Returns the middle of some values, or the mean of the two in the middle. */
  public static double median(DoubleStream values) {
    double[] sorted = values.sorted().toArray();
    return (sorted[(sorted.length - 1) / 2] + sorted[sorted.length / 2]) / 2;
  }
}
