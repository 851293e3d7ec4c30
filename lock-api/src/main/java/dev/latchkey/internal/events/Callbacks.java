package dev.latchkey.internal.events;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.latchkey.internal.time.Loop;
import dev.latchkey.internal.time.Uninterruptibly;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;

/**
 * The threads that run user code. A few serve any number of quick callbacks; more are added only
 * while all of them are in slow ones, so that those do not hold up another lock's.
 */
public final class Callbacks implements Executor {
  private static final int USUAL_THREADS = 2;
  private static final int MAX_THREADS = 512;

  /** How often a backlog is looked at. Shorter mistakes load for blocking. */
  private static final long PERIOD_NANOS = MILLISECONDS.toNanos(25);

  /** Callbacks count as slow if each thread starts fewer than this many in a period. */
  private static final int QUICK_STARTS = 4;

  private final Loop loop;
  private final ThreadPoolExecutor pool;
  private final Set<Thread> threads = ConcurrentHashMap.newKeySet();
  private final AtomicInteger made = new AtomicInteger();
  private final AtomicLong started = new AtomicLong();
  private final AtomicBoolean watching = new AtomicBoolean();

  /** Creates the pool, with no thread yet. */
  // The pool grows through its core size, as the watch decides.
  @SuppressWarnings("ErroneousThreadPoolConstructorChecker")
  public Callbacks(Loop loop) {
    this.loop = loop;
    this.pool =
        new ThreadPoolExecutor(
            USUAL_THREADS,
            MAX_THREADS,
            10,
            SECONDS,
            new LinkedBlockingQueue<>(),
            this::newThread,
            // A stage that is handed out after the client has closed must still complete.
            (task, closedPool) -> newThread(task).start());
    pool.allowCoreThreadTimeOut(true);
  }

  @Override
  public void execute(Runnable callback) {
    pool.execute(
        () -> {
          started.incrementAndGet();
          callback.run();
        });
    if (!watching.get() && watching.compareAndSet(false, true)) {
      watch();
    }
  }

  /** Lets the queued callbacks run, waits a while for them, and ends the threads. */
  public void shutDown(long patienceNanos) {
    pool.shutdown();
    long giveUpAt = System.nanoTime() + patienceNanos;
    if (!threads.contains(Thread.currentThread())) {
      Uninterruptibly.await(left -> pool.awaitTermination(left, NANOSECONDS), patienceNanos);
    }
    if (pool.isTerminated()) {
      threads.forEach(thread -> Uninterruptibly.join(thread, giveUpAt - System.nanoTime()));
    }
  }

  private void watch() {
    long startedBefore = started.get();
    loop.after(PERIOD_NANOS, () -> check(startedBefore));
  }

  private void check(long startedBefore) {
    int size = pool.getPoolSize();
    if (pool.getQueue().isEmpty()) {
      watching.set(false);
      // A callback queued just now found the watch still on.
      if (pool.getQueue().isEmpty() || !watching.compareAndSet(false, true)) {
        if (pool.getCorePoolSize() > USUAL_THREADS) {
          pool.setCorePoolSize(USUAL_THREADS);
        }
        return;
      }
    } else if (started.get() - startedBefore < (long) QUICK_STARTS * size
        && pool.getActiveCount() >= size) {
      pool.setCorePoolSize(Math.min(MAX_THREADS, size + 1 + size / 2));
    }
    watch();
  }

  private Thread newThread(Runnable work) {
    threads.removeIf(thread -> thread.getState() == Thread.State.TERMINATED);
    Thread thread = new Thread(null, work, "latchkey-callback-" + made.incrementAndGet(), 0, false);
    thread.setDaemon(true);
    threads.add(thread);
    return thread;
  }
}
