package dev.latchkey.internal.engine;

import dev.latchkey.internal.client.LockSpec;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Parks the thread of a blocking acquire, and does nothing else unless the wait is long. Then the
 * thread notes its place in the code, and adds the lock to its own name until the wait is over: a
 * thread dump shows only the class of the object that a thread is parked on.
 */
final class ParkedThread {
  private final Thread thread = Thread.currentThread();
  private final Acquisition acquisition;
  private @Nullable LockSpec shown;

  private ParkedThread(Acquisition acquisition) {
    this.acquisition = acquisition;
  }

  /**
   * Waits for an acquisition's outcome. An interrupt either ends the wait, which gives false and
   * clears the flag, or stays set.
   */
  static boolean await(
      Acquisition acquisition, CompletableFuture<?> outcome, boolean interruptibly) {
    return outcome.isDone() || new ParkedThread(acquisition).park(outcome, interruptibly);
  }

  private boolean park(CompletableFuture<?> outcome, boolean interruptibly) {
    outcome.whenComplete((handle, failure) -> LockSupport.unpark(thread));
    boolean wasInterrupted = false;
    try {
      while (!outcome.isDone()) {
        LockSpec awaited = acquisition.longAwaited();
        if (awaited != null && !awaited.equals(shown)) {
          show(awaited);
        } else if (Thread.interrupted()) {
          if (interruptibly) {
            return false;
          }
          wasInterrupted = true;
        } else {
          LockSupport.park(this);
        }
      }
      return true;
    } finally {
      if (shown != null) {
        thread.setName(acquisition.caller().threadName());
      }
      if (wasInterrupted) {
        thread.interrupt();
      }
    }
  }

  private void show(LockSpec awaited) {
    shown = awaited;
    thread.setName(acquisition.caller().threadName() + " (waiting for lock " + awaited + ")");
    acquisition.caller().markPlace();
    acquisition.placeFound();
  }
}
