package dev.latchkey.internal.time;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.latchkey.spi.Blocking;
import dev.latchkey.spi.StoreContext.Scheduled;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Runs short tasks one at a time and in order, so that the state they share needs no lock.
 *
 * <p>A thread that submits a task to an idle loop runs it there and then, as a guest. That saves
 * two thread switches on each store call. A task submitted from within a task runs after it. The
 * loop's own thread fires the timers, and takes over from a guest that has done its share.
 */
public final class Loop implements Executor {
  /** A timer that is not set. */
  public static final Scheduled NO_TIMER = () -> {};

  private static final System.Logger LOG = System.getLogger("dev.latchkey");

  /**
   * More tasks for a guest mean fewer thread switches, and a longer delay to the guest's own work.
   */
  private static final int TASKS_PER_TURN = 64;

  private final Queue<Runnable> tasks = new ConcurrentLinkedQueue<>();
  private final AtomicReference<@Nullable Thread> runner = new AtomicReference<>();
  private final Timers timers = new Timers(this::wake);
  private final TimeSource time;
  private final Thread thread;
  private volatile boolean stopped;

  private Loop(TimeSource time) {
    this.time = time;
    this.thread = new Thread(null, this::serve, "latchkey-loop", 0, false);
  }

  /** Starts a loop. */
  public static Loop start(TimeSource time) {
    Loop loop = new Loop(time);
    time.attach(loop);
    loop.thread.setDaemon(true);
    loop.thread.start();
    return loop;
  }

  /** Creates a loop whose thread never starts. Its owner calls {@link #runDue} instead. */
  public static Loop driven(TimeSource time) {
    return new Loop(time);
  }

  /** Runs the waiting tasks and the timers that are due, and returns when the next timer is. */
  public long runDue() {
    timers.moveDue(now(), tasks);
    while (!tasks.isEmpty()) {
      takeTurn();
    }
    return nextDue();
  }

  /** Returns the time by which the timers run. */
  public long now() {
    return time.nanoTime();
  }

  @Override
  public void execute(Runnable task) {
    tasks.add(task);
    // A virtual guest that yielded in mid-task would stall every renewal until a carrier is free.
    if (isVirtual(Thread.currentThread()) && !stopped) {
      wake();
    } else {
      takeTurn();
    }
  }

  /** Fails, where assertions are on, unless the caller is a task of this loop. */
  public void assertCurrent() {
    assert isCurrent() : "This state belongs to the loop, not to " + Thread.currentThread();
  }

  /** Runs a task on the loop and waits for its result. Not for use on the loop. */
  public <T> T call(Supplier<T> task) {
    assert !isCurrent() : "The loop would wait for itself";
    return Blocking.join(CompletableFuture.supplyAsync(task, this));
  }

  /** Runs a task at a time, or never for {@link Nanos#NEVER}. */
  public Scheduled at(long due, Runnable task) {
    return due == Nanos.NEVER ? NO_TIMER : timers.add(due, task);
  }

  /** Runs a task after a delay. */
  public Scheduled after(long delayNanos, Runnable task) {
    return at(Nanos.plus(now(), delayNanos), task);
  }

  /**
   * Runs a task after a delay, or up to an eighth sooner. Similar timers then fall due together,
   * and a store can batch their calls.
   */
  public Scheduled within(long delayNanos, Runnable task) {
    if (delayNanos == 0) {
      return soon(task);
    }
    long grid = Long.highestOneBit(Math.max(1, delayNanos / 8));
    return at(Nanos.plus(now(), delayNanos) / grid * grid, task);
  }

  /**
   * Ends the loop's thread and its timers. Tasks submitted later are still run, by their guests.
   */
  public void stop() {
    stopped = true;
    time.detach(this);
    wake();
    Uninterruptibly.join(thread, SECONDS.toNanos(1));
  }

  // Queued directly, since a timer that is already due would cost a switch to the loop's thread.
  private Scheduled soon(Runnable task) {
    AtomicBoolean cancelled = new AtomicBoolean();
    execute(
        () -> {
          if (!cancelled.get()) {
            task.run();
          }
        });
    return () -> cancelled.set(true);
  }

  void wake() {
    LockSupport.unpark(thread);
  }

  long nextDue() {
    return timers.nextDue();
  }

  boolean isIdle() {
    return tasks.isEmpty() && runner.get() == null;
  }

  /** Waits until the timers that are due, and the tasks submitted so far, have run. */
  void catchUp() {
    timers.moveDue(now(), tasks);
    call(() -> true);
  }

  private boolean isCurrent() {
    return Thread.currentThread().equals(runner.get());
  }

  private void serve() {
    while (!stopped) {
      timers.moveDue(now(), tasks);
      takeTurn();
      // Both are read after the turn, in which a wait for some mutex may have used up a wake.
      if (!stopped) {
        LockSupport.parkNanos(this, timers.sleepingUntil() - now());
      }
      // A stray interrupt would turn every later park into a spin.
      Thread.interrupted();
    }
    takeTurn();
  }

  private void takeTurn() {
    int allowance = TASKS_PER_TURN;
    // Looks again after giving up the loop, for a task whose submitter found it still taken.
    while (!tasks.isEmpty() && runner.compareAndSet(null, Thread.currentThread())) {
      // A driver that sees the guest's interrupt may refuse the call, which could be a release.
      boolean interrupted = Thread.interrupted();
      try {
        while (allowance > 0 && runNext()) {
          allowance--;
        }
      } finally {
        runner.set(null);
        if (interrupted) {
          Thread.currentThread().interrupt();
        }
      }
      if (allowance == 0) {
        if (!stopped) {
          wake();
          return;
        }
        allowance = TASKS_PER_TURN;
      }
    }
  }

  private boolean runNext() {
    Runnable task = tasks.poll();
    if (task == null) {
      return false;
    }
    try {
      task.run();
    } catch (Throwable e) {
      LOG.log(System.Logger.Level.ERROR, "A task of the lock engine failed", e);
    }
    return true;
  }

  // Thread.isVirtual() is newer than Java 17.
  private static boolean isVirtual(Thread thread) {
    return thread.getClass().getName().equals("java.lang.VirtualThread");
  }
}
