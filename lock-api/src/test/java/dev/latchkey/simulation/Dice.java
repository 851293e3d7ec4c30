package dev.latchkey.simulation;

import java.util.List;
import java.util.SplittableRandom;

/** The random choices of one run. */
final class Dice {
  private final SplittableRandom random;

  Dice(long seed) {
    this.random = new SplittableRandom(seed);
  }

  boolean oneIn(int cases) {
    return random.nextInt(cases) == 0;
  }

  int below(int bound) {
    return random.nextInt(bound);
  }

  /** Returns a number from {@code least} to {@code most}, both included. */
  long between(long least, long most) {
    return least + random.nextLong(most - least + 1);
  }

  /**
   * Returns a number up to {@code most}, as likely to be near a thousandth of it as near a half.
   */
  long anyScale(long most) {
    return between(0, most >> below(12));
  }

  <T> T pick(List<T> choices) {
    return choices.get(below(choices.size()));
  }

  int pick(int... choices) {
    return choices[below(choices.length)];
  }
}
