package dev.latchkey.azure;

import static java.util.concurrent.TimeUnit.SECONDS;

import com.azure.core.http.HttpClient;
import com.azure.core.http.jdk.httpclient.JdkHttpClientBuilder;
import dev.latchkey.internal.support.HttpSelector;
import dev.latchkey.spi.StoreContext;
import java.time.Duration;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;

/** The JDK's HTTP client as the SDK's transport, and a way to close it, which the SDK lacks. */
final class JdkTransport {
  /** They only parse replies and decrypt. */
  private static final int WORKERS = 2;

  private final ExecutorService workers =
      new ThreadPoolExecutor(
          WORKERS,
          WORKERS,
          0,
          SECONDS,
          new LinkedBlockingQueue<>(),
          JdkTransport::daemon,
          new ThreadPoolExecutor.DiscardPolicy());
  private final HttpSelector<HttpClient> selector;

  JdkTransport(StoreContext context) {
    // These two would run on the SDK's own threads. Container interrupts a slow request instead.
    JdkHttpClientBuilder builder =
        new JdkHttpClientBuilder()
            .readTimeout(Duration.ZERO)
            .writeTimeout(Duration.ZERO)
            .connectionTimeout(context.connectTimeout())
            .executor(workers);
    selector = HttpSelector.of(builder::build);
  }

  HttpClient client() {
    return selector.client();
  }

  void close() {
    selector.stop();
    workers.shutdownNow();
  }

  static Thread daemon(Runnable task) {
    Thread thread = new Thread(null, task, "latchkey-azure-blob-http", 0, false);
    thread.setDaemon(true);
    return thread;
  }
}
