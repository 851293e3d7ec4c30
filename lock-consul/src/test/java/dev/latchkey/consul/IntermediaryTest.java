package dev.latchkey.consul;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import dev.latchkey.LockClient;
import dev.latchkey.LockHandle;
import dev.latchkey.Locks;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ProxySelector;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.time.Duration;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiFunction;
import java.util.function.IntFunction;
import org.junit.jupiter.api.Test;

/** What shares a transaction with a call, or stands between the client and Consul. */
class IntermediaryTest extends OnOneServer {
  @Test
  void aCheckOfAKeyDoesNotHideItFromAListInTheSameTransaction() {
    hold(connect().lock("a"));
    ConsulClient client = bareClient();
    Transactions transactions = client.transactions;
    Stored holder = join(transactions.read(List.of(key("a/")))).requestsIn(key("a")).get(0);

    Result result =
        join(transactions.write("any", List.of(Op.read(key("a/")), Op.requireUnchanged(holder))));

    client.agents.close();
    assertThat(result.requestsIn(key("a"))).containsExactly(holder);
  }

  @Test
  void aWatchWhosePathIsDecodedTwiceGrantsNothing() throws IOException {
    LockHandle held = hold(connect().lock("a/b"));
    AtomicInteger watches = new AtomicInteger();
    try (Gateway gateway =
            new Gateway(
                (path, body) -> {
                  watches.addAndGet(path.contains("%252F") ? 1 : 0);
                  return forward(path.replace("%25", "%"), body);
                });
        LockClient client = connect(gateway.url(), PATIENCE)) {
      CompletableFuture<LockHandle> waiter = client.lock("a/b").acquireAsync(PATIENCE);

      eventually().until(() -> watches.get() >= 3 || waiter.isDone());

      assertThat(waiter).isNotDone();
      held.close();
      join(waiter).close();
    }
  }

  @Test
  void aClaimWhoseWriteIsDeliveredTwiceStands() throws IOException {
    try (Gateway gateway =
            new Gateway(
                (path, body) -> {
                  if (body.contains("claims/job")) {
                    forward(path, body);
                  }
                  return forward(path, body);
                });
        LockClient client = connect(gateway.url(), PATIENCE)) {
      assertThat(client.tryClaim("job", Duration.ofMinutes(1))).isTrue();

      LockClient rival = connect();
      eventually()
          .during(Duration.ofSeconds(1))
          .until(() -> !rival.tryClaim("job", Duration.ofMinutes(1)));
      assertThat(OPERATOR.value(key("%meta/claims/job/claim"))).contains(" 60000 ");
      assertThat(gateway.paths).noneMatch(path -> path.contains("/destroy/"));
    }
  }

  @Test
  void aHoldOutlastsAnAddressThatStopsLeadingToConsul() throws IOException {
    AtomicInteger inUse = new AtomicInteger();
    AtomicInteger broken = new AtomicInteger();
    IntFunction<BiFunction<String, String, HttpResponse<String>>> route =
        number ->
            (path, body) -> {
              inUse.set(number);
              return forward(broken.get() == number ? "/v1/kv/nothing" : path, body);
            };
    try (Gateway first = new Gateway(route.apply(1));
        Gateway second = new Gateway(route.apply(2));
        LockClient client = connect(first.url() + "," + second.address(), SHORT_LEASE)) {
      LockHandle held = hold(client.lock("a"));

      broken.set(inUse.get());

      eventually().during(SHORT_LEASE.plusSeconds(1)).until(held::isHeld);
    }
  }

  @Test
  void theProxyOfTheApplicationsClientLooksUpTheName() throws IOException {
    try (Gateway proxy =
        new Gateway((uri, body) -> forward(uri.replace("http://consul.invalid:8500", ""), body))) {
      HttpClient http =
          HttpClient.newBuilder().proxy(ProxySelector.of(proxy.server.getAddress())).build();
      try (LockClient client =
          open(Locks.builder().store(ConsulSettings.of(http, "consul://consul.invalid")))) {
        hold(client.lock("a"));

        assertThat(isFree(connect().lock("a"))).isFalse();
      }
    }
  }

  private static HttpResponse<String> forward(String path, String body) {
    HttpRequest request =
        HttpRequest.newBuilder(URI.create(SERVER.endpoint() + path))
            .header("X-Consul-Token", SERVER.password())
            .method(path.startsWith("/v1/kv/") ? "GET" : "PUT", BodyPublishers.ofString(body))
            .build();
    return join(Gateway.CLIENT.sendAsync(request, BodyHandlers.ofString()));
  }

  /** An HTTP proxy in front of the real server. */
  private static final class Gateway implements AutoCloseable {
    static final HttpClient CLIENT =
        HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .proxy(HttpClient.Builder.NO_PROXY)
            .build();

    final Queue<String> paths = new ConcurrentLinkedQueue<>();
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final HttpServer server;

    Gateway(BiFunction<String, String, HttpResponse<String>> handler) throws IOException {
      server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
      server.setExecutor(threads);
      server.createContext(
          "/",
          exchange -> {
            String path = exchange.getRequestURI().toString();
            paths.add(path);
            HttpResponse<String> reply =
                handler.apply(path, new String(exchange.getRequestBody().readAllBytes(), UTF_8));
            reply
                .headers()
                .firstValue("X-Consul-Index")
                .ifPresent(index -> exchange.getResponseHeaders().add("X-Consul-Index", index));
            exchange.sendResponseHeaders(reply.statusCode(), 0);
            exchange.getResponseBody().write(reply.body().getBytes(UTF_8));
            exchange.close();
          });
      server.start();
    }

    String url() {
      return "consul://" + address();
    }

    String address() {
      return "localhost:" + server.getAddress().getPort();
    }

    @Override
    public void close() {
      server.stop(0);
      threads.shutdownNow();
    }
  }
}
