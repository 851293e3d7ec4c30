package dev.latchkey.internal.time;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.latchkey.spi.StoreContext.Scheduled;
import java.util.NavigableSet;
import java.util.Queue;
import java.util.TreeSet;
import java.util.concurrent.locks.ReentrantLock;

/** A loop's timers, in order of time. Thread-safe. */
final class Timers {
  /**
   * The longest sleep. Most timers are further off than this and are cancelled long before they are
   * due, so setting one seldom has to wake the loop's thread.
   */
  private static final long MAX_SLEEP_NANOS = SECONDS.toNanos(1) / 2;

  private final ReentrantLock mutex = new ReentrantLock();
  private final NavigableSet<Timer> pending =
      new TreeSet<>(
          (a, b) -> a.due != b.due ? Long.compare(a.due, b.due) : Long.compare(a.order, b.order));
  private final Runnable wakeSleeper;
  private long added;
  private volatile long sleepingUntil;

  Timers(Runnable wakeSleeper) {
    this.wakeSleeper = wakeSleeper;
  }

  Scheduled add(long due, Runnable task) {
    mutex.lock();
    try {
      Timer timer = new Timer(due, added++, task);
      pending.add(timer);
      if (due < sleepingUntil) {
        sleepingUntil = due;
        wakeSleeper.run();
      }
      return timer;
    } finally {
      mutex.unlock();
    }
  }

  /** Moves the timers that are due to {@code tasks}. */
  void moveDue(long now, Queue<Runnable> tasks) {
    mutex.lock();
    try {
      while (firstDue() <= now) {
        tasks.add(pending.pollFirst());
      }
      sleepingUntil = Math.min(firstDue(), now + MAX_SLEEP_NANOS);
    } finally {
      mutex.unlock();
    }
  }

  /** Returns when the loop's thread must look again. A timer set for sooner wakes it. */
  long sleepingUntil() {
    return sleepingUntil;
  }

  long nextDue() {
    mutex.lock();
    try {
      return firstDue();
    } finally {
      mutex.unlock();
    }
  }

  private long firstDue() {
    return pending.isEmpty() ? Nanos.NEVER : pending.first().due;
  }

  private final class Timer implements Scheduled, Runnable {
    final long due;
    final long order;
    private final Runnable task;
    private volatile boolean cancelled;

    Timer(long due, long order, Runnable task) {
      this.due = due;
      this.order = order;
      this.task = task;
    }

    @Override
    public void run() {
      if (!cancelled) {
        task.run();
      }
    }

    @Override
    public void cancel() {
      cancelled = true;
      mutex.lock();
      try {
        pending.remove(this);
      } finally {
        mutex.unlock();
      }
    }
  }
}
