package dev.latchkey.tck.history;

import java.util.Set;
import java.util.SplittableRandom;

/**
 * One way to make trouble.
 *
 * @param removes which holds it may remove behind their holders' backs
 */
record Fault(String kind, Removes removes, Cause cause) {
  enum Removes {
    NONE,
    ONE_NAME,
    ALL_NAMES
  }

  /** Where a fault strikes: a worker, and a name that it holds or might. */
  record Target(Worker worker, String name, SplittableRandom dice) {}

  @FunctionalInterface
  interface Cause {
    /** Causes the fault, and returns the action that ends it. */
    Runnable begin(Target target);
  }

  Set<String> removedAt(Target target) {
    return switch (removes) {
      case NONE -> Set.of();
      case ONE_NAME -> Set.of(target.name());
      case ALL_NAMES -> Workload.ALL_NAMES;
    };
  }
}
