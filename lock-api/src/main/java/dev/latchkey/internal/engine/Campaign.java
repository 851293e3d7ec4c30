package dev.latchkey.internal.engine;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.latchkey.DistributedLock;
import dev.latchkey.Leadership;
import dev.latchkey.LockHandle;
import dev.latchkey.LockInterruptedException;
import dev.latchkey.LockLostException;
import dev.latchkey.LockTask;
import dev.latchkey.internal.client.OpenStore;
import dev.latchkey.internal.time.Backoff;
import dev.latchkey.internal.time.Nanos;
import dev.latchkey.internal.time.Uninterruptibly;
import java.lang.System.Logger.Level;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A thread that takes a fair lock, runs a term under it, and starts again. */
final class Campaign implements Leadership {
  private static final System.Logger LOG = System.getLogger("dev.latchkey");

  /** A term shorter than this is followed by a growing pause, so that a broken one cannot spin. */
  private static final long SHORT_TERM_NANOS = SECONDS.toNanos(1);

  private final OpenStore store;
  private final DistributedLock lock;
  private final LockTask<?, ?> term;
  private final Consumer<Campaign> onEnd;
  private final Thread thread;
  private final Backoff backoff;

  /** Keeps the interrupt for one term's loss from landing in the next term. */
  private final ReentrantLock interrupting = new ReentrantLock();

  private volatile @Nullable LockHandle current;
  private volatile boolean stopped;

  Campaign(OpenStore store, DistributedLock lock, LockTask<?, ?> term, Consumer<Campaign> onEnd) {
    this.store = store;
    this.backoff = new Backoff(store.context().random());
    this.lock = lock;
    this.term = term;
    this.onEnd = onEnd;
    this.thread = new Thread(this::campaign, "latchkey-leader");
    thread.setDaemon(true);
  }

  void start() {
    thread.start();
  }

  @Override
  public boolean isLeader() {
    LockHandle held = current;
    return held != null && held.isHeld();
  }

  @Override
  public void close() {
    stop();
    // Even with no grace period, a campaign that is only waiting gets the time to leave the queue.
    awaitEnd(
        current == null ? SECONDS.toNanos(1) : Nanos.of(store.context().settings().closeGrace()));
  }

  void stop() {
    if (!stopped) {
      stopped = true;
      thread.interrupt();
    }
  }

  void awaitEnd(long nanos) {
    Uninterruptibly.join(thread, nanos);
  }

  private void campaign() {
    try {
      while (isRunning()) {
        long termNanos = 0;
        try (LockHandle held = lock.acquire(EngineLock.FOREVER)) {
          termNanos = serve(held);
        } catch (LockLostException | LockInterruptedException expected) {
          // The loss has been logged, and an interrupt is either stale or a stop.
        } catch (RuntimeException e) {
          report("A campaign failed, and goes on", e);
        }
        Thread.interrupted();
        pauseAfter(termNanos);
      }
    } finally {
      onEnd.accept(this);
    }
  }

  private long serve(LockHandle held) {
    long start = System.nanoTime();
    current = held;
    held.whenLost().thenRun(() -> interruptTermOf(held));
    try {
      if (isRunning()) {
        term.run(held);
      }
    } catch (Throwable thrown) {
      if (held.isHeld()) {
        report("A term failed, and the campaign goes on", thrown);
      }
    } finally {
      interrupting.lock();
      try {
        current = null;
      } finally {
        interrupting.unlock();
      }
    }
    return System.nanoTime() - start;
  }

  private void interruptTermOf(LockHandle lost) {
    interrupting.lock();
    try {
      if (lost.equals(current)) {
        thread.interrupt();
      }
    } finally {
      interrupting.unlock();
    }
  }

  private void pauseAfter(long termNanos) {
    if (termNanos >= SHORT_TERM_NANOS) {
      backoff.reset();
    } else if (isRunning()) {
      LockSupport.parkNanos(backoff.nextNanos());
    }
  }

  private void report(String what, Throwable cause) {
    if (isRunning()) {
      LOG.log(Level.WARNING, () -> what + ": " + lock, cause);
    }
  }

  private boolean isRunning() {
    return !stopped && !store.isClosing();
  }
}
