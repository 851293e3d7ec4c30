package dev.latchkey.tck.internal.run;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;

/** Adds up the time for which this JVM was kept off the processor, which no store is blamed for. */
public final class StallMeter implements AutoCloseable {
  private static final long TICK_NANOS = MILLISECONDS.toNanos(20);

  private final AtomicLong stalledNanos = new AtomicLong();
  private final Thread thread = Threads.start("stall-meter", this::measure);

  Duration total() {
    return Duration.ofNanos(stalledNanos.get());
  }

  @Override
  public void close() {
    thread.interrupt();
  }

  private void measure() {
    while (!Thread.currentThread().isInterrupted()) {
      long before = System.nanoTime();
      LockSupport.parkNanos(TICK_NANOS);
      stalledNanos.addAndGet(Math.max(0, System.nanoTime() - before - 2 * TICK_NANOS));
    }
  }
}
