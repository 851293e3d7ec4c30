package dev.latchkey.internal.support;

import dev.latchkey.spi.Blocking;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/**
 * The selector thread of one of the JDK's HTTP clients. Java 17 cannot close such a client, but it
 * closes its connections and ends when this thread is interrupted. The thread is found by building
 * the client inside a thread group.
 *
 * @param client the JDK's client, or whatever was built around it
 */
public record HttpSelector<T>(T client, List<Thread> threads) {
  private static final ThreadGroup GROUP = new ThreadGroup("latchkey-http");

  /** Builds a client, and finds its selector. */
  public static synchronized <T> HttpSelector<T> of(Supplier<T> build) {
    List<Thread> before = selectors();
    T client = Blocking.join(CompletableFuture.supplyAsync(build, HttpSelector::runInGroup));
    return new HttpSelector<>(
        client, selectors().stream().filter(thread -> !before.contains(thread)).toList());
  }

  /** Closes the client. */
  public void stop() {
    threads.forEach(Thread::interrupt);
  }

  private static void runInGroup(Runnable task) {
    Thread thread = new Thread(GROUP, task, "latchkey-http", 0, false);
    thread.setDaemon(true);
    thread.start();
  }

  private static List<Thread> selectors() {
    Thread[] threads = new Thread[2 * GROUP.activeCount() + 16];
    return Arrays.stream(threads, 0, GROUP.enumerate(threads))
        .filter(thread -> thread.getName().endsWith("SelectorManager"))
        .toList();
  }
}
