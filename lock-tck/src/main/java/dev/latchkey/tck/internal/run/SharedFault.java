package dev.latchkey.tck.internal.run;

import dev.latchkey.tck.Disruption;
import java.util.concurrent.Phaser;
import org.jspecify.annotations.Nullable;

/**
 * Lets several checks share one slow fault. It begins once all have prepared, and is repaired once
 * all have seen what they wanted to see. A check that ends early holds nobody up.
 */
final class SharedFault extends Phaser {
  private final Disruption disruption;
  private volatile Runnable repair = () -> {};
  private volatile @Nullable RuntimeException failure;

  SharedFault(Disruption disruption, int checks) {
    super(checks);
    this.disruption = disruption;
  }

  /** Waits for the other checks, and for the fault to begin or end. */
  void step() {
    arriveAndAwaitAdvance();
    if (failure != null) {
      throw new IllegalStateException("The fixture's fault failed: " + failure, failure);
    }
  }

  @Override
  protected boolean onAdvance(int step, int checksLeft) {
    try {
      if (step == 0 && checksLeft > 0) {
        repair = disruption.begin();
      } else if (step == 1) {
        repair.run();
      }
    } catch (RuntimeException e) {
      failure = e;
    }
    return checksLeft == 0;
  }
}
