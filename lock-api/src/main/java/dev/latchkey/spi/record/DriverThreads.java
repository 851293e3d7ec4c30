package dev.latchkey.spi.record;

import dev.latchkey.internal.time.Uninterruptibly;
import dev.latchkey.spi.StoreContext;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.LinkedTransferQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.TransferQueue;
import org.jspecify.annotations.Nullable;

/**
 * Runs the calls of a driver that blocks, on a bounded number of daemon threads. A thread is
 * started only when a call finds none free. Safe for any thread.
 *
 * <p>Give {@link RecordTraits#withMaxCalls} the same number, so that some are left for renewals.
 */
public final class DriverThreads implements AutoCloseable {
  private record Call<T extends @Nullable Object>(
      Callable<T> work, long giveUpAt, CompletableFuture<T> reply) {}

  private final String name;
  private final int count;
  private final StoreContext context;
  private final @Nullable ClassLoader loader = Thread.currentThread().getContextClassLoader();
  private final TransferQueue<Call<?>> queue = new LinkedTransferQueue<>();
  private final List<Thread> threads = new ArrayList<>();
  private volatile boolean closed;

  /**
   * Starts no thread yet.
   *
   * @param name the store's, which goes into the names of the threads
   * @param count the most threads, and so the most calls that run at once
   */
  public DriverThreads(String name, int count, StoreContext context) {
    if (count < 1) {
      throw new IllegalArgumentException("A driver needs at least one thread, not " + count);
    }
    this.name = name;
    this.count = count;
    this.context = context;
  }

  /**
   * Runs a call when a thread is free. The stage fails with whatever the call throws. A call that
   * has waited for longer than the store timeout fails without being run, since nobody waits for
   * its answer any more.
   */
  public <T extends @Nullable Object> CompletionStage<T> call(Callable<T> work) {
    long giveUpAt = context.nanoTime() + context.storeTimeout().toNanos();
    Call<T> call = new Call<>(work, giveUpAt, new CompletableFuture<>());
    if (!accept(call)) {
      refuse(call);
    }
    return call.reply();
  }

  /**
   * Fails the calls that have not started, interrupts the others, and waits up to the store timeout
   * for them. If an interrupt does not end the driver's calls, close its connections first.
   */
  @Override
  public void close() {
    List<Thread> started;
    synchronized (threads) {
      closed = true;
      started = List.copyOf(threads);
    }
    for (Call<?> call = queue.poll(); call != null; call = queue.poll()) {
      refuse(call);
    }
    started.forEach(Thread::interrupt);
    long end = System.nanoTime() + context.storeTimeout().toNanos();
    started.forEach(thread -> Uninterruptibly.join(thread, end - System.nanoTime()));
  }

  private boolean accept(Call<?> call) {
    synchronized (threads) {
      if (closed) {
        return false;
      }
      if (!queue.tryTransfer(call)) {
        if (threads.size() < count) {
          startThread();
        }
        queue.add(call);
      }
      return true;
    }
  }

  // The caller is any of the application's threads, of which the new one must keep nothing.
  private void startThread() {
    String threadName = "latchkey-" + name + "-" + (threads.size() + 1);
    Thread thread = new Thread(null, this::serve, threadName, 0, false);
    thread.setDaemon(true);
    thread.setContextClassLoader(loader);
    thread.start();
    threads.add(thread);
  }

  private void serve() {
    while (!closed) {
      try {
        run(queue.take());
      } catch (InterruptedException ignored) {
        // From close, or left set by a driver. Only the first ends the thread.
      }
    }
  }

  private <T extends @Nullable Object> void run(Call<T> call) {
    try {
      if (context.nanoTime() > call.giveUpAt()) {
        throw new TimeoutException("all " + count + " threads for " + name + " were busy");
      }
      call.reply().complete(call.work().call());
    } catch (Exception | Error e) {
      call.reply().completeExceptionally(e);
    }
  }

  private static void refuse(Call<?> call) {
    call.reply().completeExceptionally(new RejectedExecutionException("the store is closed"));
  }
}
