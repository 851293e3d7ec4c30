package dev.latchkey.consul;

import dev.latchkey.internal.support.HttpSelector;
import dev.latchkey.spi.TlsFiles;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.security.GeneralSecurityException;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicBoolean;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;

/**
 * Sends HTTP requests, each on a pooled thread. {@code HttpClient.sendAsync} would complete its
 * stages in the common pool, whose workers may all be waiting for locks.
 */
final class Http implements AutoCloseable {
  private final HttpClient client;
  private final Runnable closeClient;
  private final ExecutorService threads = Executors.newCachedThreadPool(Http::daemon);

  private Http(HttpClient client, Runnable closeClient) {
    this.client = client;
    this.closeClient = closeClient;
  }

  static Http borrowing(HttpClient client) {
    return new Http(client, () -> {});
  }

  static Http own(TlsFiles files) {
    HttpClient.Builder builder =
        HttpClient.newBuilder().proxy(HttpClient.Builder.NO_PROXY).executor(Runnable::run);
    if (files.isPresent()) {
      builder.sslContext(sslContext(files));
    }
    HttpSelector<HttpClient> selector = HttpSelector.of(builder::build);
    return new Http(selector.client(), selector::stop);
  }

  boolean hasProxy() {
    return client.proxy().filter(proxy -> !proxy.equals(HttpClient.Builder.NO_PROXY)).isPresent();
  }

  /** Builds a request, which may block, and sends it. Ending the result early aborts it. */
  CompletableFuture<HttpResponse<String>> send(Callable<HttpRequest> request) {
    CompletableFuture<HttpResponse<String>> response = new CompletableFuture<>();
    AtomicBoolean over = new AtomicBoolean();
    Runnable exchange =
        () -> {
          try {
            HttpResponse<String> answer = client.send(request.call(), BodyHandlers.ofString());
            over.set(true);
            response.complete(answer);
          } catch (Exception e) {
            over.set(true);
            response.completeExceptionally(e);
          }
        };
    try {
      Future<?> running = threads.submit(exchange);
      response.whenComplete(
          (answer, failure) -> {
            if (!over.get()) {
              running.cancel(true);
            }
          });
    } catch (RejectedExecutionException closed) {
      response.completeExceptionally(closed);
    }
    return response;
  }

  @Override
  public void close() {
    threads.shutdownNow();
    closeClient.run();
  }

  private static Thread daemon(Runnable task) {
    Thread thread = new Thread(task, "latchkey-consul");
    thread.setDaemon(true);
    return thread;
  }

  private static SSLContext sslContext(TlsFiles files) {
    try {
      SSLContext context = SSLContext.getInstance("TLS");
      context.init(
          files.keyManagers().map(KeyManagerFactory::getKeyManagers).orElse(null),
          files.trustManagers().map(TrustManagerFactory::getTrustManagers).orElse(null),
          null);
      return context;
    } catch (GeneralSecurityException e) {
      throw new IllegalArgumentException("Cannot use the TLS files: " + e, e);
    }
  }
}
