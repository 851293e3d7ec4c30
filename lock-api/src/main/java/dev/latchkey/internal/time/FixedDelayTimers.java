package dev.latchkey.internal.time;

import dev.latchkey.spi.StoreContext.Scheduled;

/**
 * Timers that all have one delay, and that are nearly always cancelled. They fall due in the order
 * of setting, so a list behind one timer of the loop serves them all, and setting or cancelling one
 * only moves a few references. For the loop only.
 */
public final class FixedDelayTimers {
  private final Loop loop;
  private final long delayNanos;
  private final int batch;
  private final long gapNanos;

  /** Stands before the first and after the last timer of the ring. */
  private final Timer ends = new Timer(Nanos.NEVER, () -> {});

  private boolean isSet;

  /**
   * Creates timers of which at most {@code batch} run together, and more after {@code gapNanos}.
   */
  public FixedDelayTimers(Loop loop, long delayNanos, int batch, long gapNanos) {
    this.loop = loop;
    this.delayNanos = delayNanos;
    this.batch = batch;
    this.gapNanos = gapNanos;
  }

  /** Runs a task after the delay, or later if many are due. */
  public Scheduled set(Runnable task) {
    Timer timer = new Timer(loop.now() + delayNanos, task);
    timer.previous = ends.previous;
    timer.next = ends;
    ends.previous.next = timer;
    ends.previous = timer;
    if (!isSet) {
      isSet = true;
      loop.at(timer.due, this::runDue);
    }
    return timer;
  }

  private void runDue() {
    long now = loop.now();
    try {
      for (int i = 0; i < batch && ends.next.due <= now; i++) {
        Timer first = ends.next;
        first.cancel();
        first.task.run();
      }
    } finally {
      isSet = ends.next.due != Nanos.NEVER;
      loop.at(Math.max(ends.next.due, now + gapNanos), this::runDue);
    }
  }

  private static final class Timer implements Scheduled {
    final long due;
    final Runnable task;
    Timer previous = this;
    Timer next = this;

    Timer(long due, Runnable task) {
      this.due = due;
      this.task = task;
    }

    @Override
    public void cancel() {
      previous.next = next;
      next.previous = previous;
      previous = this;
      next = this;
    }
  }
}
