package dev.latchkey.internal.engine;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Random;

/** Chooses the names that an {@code anyOf} tries one by one before it queues for all. */
final class SingleTries {
  /**
   * How many a call that may wait tries, as a multiple of the root of their number. Queueing costs
   * calls for every name, and takes each free one for a moment. More tries make that rarer, and
   * delay the queueing when no name is free.
   */
  private static final int FACTOR = 3;

  private SingleTries() {}

  /** Returns them in a random order. A call that may not wait tries them all. */
  static Iterator<String> among(List<String> names, Deadline deadline, Random random) {
    List<String> shuffled = new ArrayList<>(names);
    Collections.shuffle(shuffled, random);
    long count =
        deadline.isSingleAttempt() ? names.size() : (long) (FACTOR * Math.sqrt(names.size()));
    return shuffled.stream().limit(count).iterator();
  }
}
