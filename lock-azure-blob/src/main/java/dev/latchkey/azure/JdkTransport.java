package dev.latchkey.azure;

import static java.util.concurrent.TimeUnit.SECONDS;

import com.azure.core.http.HttpClient;
import com.azure.core.http.jdk.httpclient.JdkHttpClientBuilder;
import dev.latchkey.spi.Blocking;
import dev.latchkey.spi.StoreContext;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import org.jspecify.annotations.Nullable;

/**
 * The JDK's HTTP client as the SDK's transport, and a way to close it. Neither the SDK nor Java 17
 * has one, but the client closes its connections and ends when its selector thread is interrupted.
 * That thread is found by building the client inside a thread group.
 */
final class JdkTransport {
  private static final ThreadGroup GROUP = new ThreadGroup("latchkey-azure-blob");

  /** They only parse replies and decrypt. */
  private static final int WORKERS = 2;

  private final ExecutorService workers =
      new ThreadPoolExecutor(
          WORKERS,
          WORKERS,
          0,
          SECONDS,
          new LinkedBlockingQueue<>(),
          task -> daemon(null, task),
          new ThreadPoolExecutor.DiscardPolicy());
  private final HttpClient client;
  private final List<Thread> selector;

  JdkTransport(StoreContext context) {
    // These two would run on the SDK's own threads. Container interrupts a slow request instead.
    JdkHttpClientBuilder builder =
        new JdkHttpClientBuilder()
            .readTimeout(Duration.ZERO)
            .writeTimeout(Duration.ZERO)
            .connectionTimeout(context.connectTimeout())
            .executor(workers);
    synchronized (JdkTransport.class) {
      List<Thread> before = selectorsInGroup();
      client =
          Blocking.join(
              CompletableFuture.supplyAsync(builder::build, task -> daemon(GROUP, task).start()));
      selector = selectorsInGroup().stream().filter(thread -> !before.contains(thread)).toList();
    }
  }

  HttpClient client() {
    return client;
  }

  void close() {
    selector.forEach(Thread::interrupt);
    workers.shutdownNow();
  }

  private static List<Thread> selectorsInGroup() {
    Thread[] threads = new Thread[2 * GROUP.activeCount() + 16];
    return Arrays.stream(threads, 0, GROUP.enumerate(threads))
        .filter(thread -> thread.getName().endsWith("SelectorManager"))
        .toList();
  }

  private static Thread daemon(@Nullable ThreadGroup group, Runnable task) {
    Thread thread = new Thread(group, task, "latchkey-azure-blob-http", 0, false);
    thread.setDaemon(true);
    return thread;
  }
}
