package dev.latchkey.bench.scale;

import dev.latchkey.bench.measure.Figures;
import dev.latchkey.bench.stores.Store;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** One store's scale run: a labelled figure for each row of the report. */
public final class ScaleResult {
  final Store store;
  final String conditions;
  final Map<String, String> figures = new LinkedHashMap<>();
  private final List<String> faults = new ArrayList<>();

  ScaleResult(Store store, String conditions) {
    this.store = store;
    this.conditions = conditions;
  }

  /** Returns the cases that failed, lost a lock or did not exclude. A missed target is no fault. */
  public List<String> faults() {
    return faults;
  }

  void add(String label, String figure) {
    System.err.println("  " + label + ": " + figure);
    figures.put(label, figure);
  }

  /** Adds a count of things that must never happen. */
  void addViolations(String label, long count) {
    add(label, Figures.judged(Figures.exact(count), count == 0));
    if (count > 0) {
      faults.add(label + ": " + Figures.exact(count));
    }
  }

  /** Adds a cost at a size and at ten times that size. It is flat if it no more than doubles. */
  void addGrowth(String label, double small, double large) {
    addGrowth(label, small, large, 2);
  }

  /** Adds a cost at two sizes, which should grow by no more than a factor. */
  void addGrowth(String label, double small, double large, double most) {
    add(
        label,
        Figures.judged(
            Figures.rounded(small) + " → " + Figures.rounded(large), large <= most * small));
  }

  /** Adds how many platform threads some tasks needed. One for a hundred tasks is too many. */
  void addThreads(String label, int threads, int tasks) {
    add(label, Figures.judged(Figures.exact(threads), threads < Math.max(100, tasks / 100)));
  }
}
