package dev.latchkey.internal.time;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;

/** Bounded waits that an interrupt does not cut short. Each keeps the thread's flag. */
public final class Uninterruptibly {
  private Uninterruptibly() {}

  /** Waits for a future to end in any way, and returns whether it did. */
  public static boolean await(CompletableFuture<?> future, long nanos) {
    return future.isDone() || await(forEnd(future, nanos == Nanos.NEVER), nanos);
  }

  /** Returns a wait for a future to end, in which the thread only parks. */
  public static TimedWait forEnd(CompletableFuture<?> future, boolean endless) {
    CountDownLatch ended = new CountDownLatch(1);
    future.whenComplete((result, failure) -> ended.countDown());
    return nanos -> {
      if (endless) {
        ended.await();
      }
      return endless || ended.await(nanos, NANOSECONDS);
    };
  }

  /** Repeats a timed wait with the time that is left until it returns, and gives its result. */
  public static boolean await(TimedWait wait, long nanos) {
    long start = System.nanoTime();
    boolean interrupted = false;
    try {
      while (true) {
        try {
          return wait.await(nanos - (System.nanoTime() - start));
        } catch (InterruptedException e) {
          interrupted = true;
        }
      }
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  /** Waits for a thread to end, unless it is the caller. */
  public static void join(Thread thread, long nanos) {
    if (!thread.equals(Thread.currentThread())) {
      await(
          left -> {
            NANOSECONDS.timedJoin(thread, left);
            return true;
          },
          nanos);
    }
  }

  /** A wait with a limit. */
  @FunctionalInterface
  public interface TimedWait {
    /** Waits for up to {@code nanos}, and returns whether the event came. */
    boolean await(long nanos) throws InterruptedException;
  }
}
