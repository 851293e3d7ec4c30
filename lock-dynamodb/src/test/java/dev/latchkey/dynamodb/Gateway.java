package dev.latchkey.dynamodb;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Function;

/**
 * Stands in front of the emulator, and gives the answers that only the real service has: it can
 * throttle, turn a key down, or fail after a write has landed. It also records the requests.
 */
final class Gateway implements AutoCloseable {
  private static final HttpClient HTTP =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  record Reply(int status, String body) {
    static Reply error(int status, String code) {
      return new Reply(
          status,
          "{\"__type\":\"com.amazonaws.dynamodb.v20120810#%1$s\",\"message\":\"%1$s\"}"
              .formatted(code));
    }
  }

  record Request(String operation, String authorization, String body, URI emulator) {
    Reply forward() {
      HttpRequest request =
          HttpRequest.newBuilder(emulator)
              .header("X-Amz-Target", "DynamoDB_20120810." + operation)
              .header("Authorization", authorization)
              .header("X-Amz-Date", "20260101T000000Z")
              .header("Content-Type", "application/x-amz-json-1.0")
              .POST(HttpRequest.BodyPublishers.ofString(body))
              .build();
      var reply = HTTP.sendAsync(request, HttpResponse.BodyHandlers.ofString()).join();
      return new Reply(reply.statusCode(), reply.body());
    }
  }

  final List<Request> requests = new CopyOnWriteArrayList<>();
  volatile Function<Request, Reply> rule = Request::forward;

  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final URI emulator;
  private final HttpServer server;

  Gateway(String emulator) {
    this.emulator = URI.create(emulator);
    try {
      server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    server.createContext("/", this::serve);
    server.setExecutor(threads);
    server.start();
  }

  String endpoint() {
    return "http://127.0.0.1:" + server.getAddress().getPort();
  }

  List<String> bodiesOf(String operation) {
    return requests.stream()
        .filter(request -> request.operation().equals(operation))
        .map(Request::body)
        .toList();
  }

  @Override
  public void close() {
    server.stop(0);
    threads.shutdownNow();
  }

  private void serve(HttpExchange exchange) throws IOException {
    try (exchange) {
      Request request =
          new Request(
              exchange.getRequestHeaders().getFirst("X-Amz-Target").split("\\.")[1],
              exchange.getRequestHeaders().getFirst("Authorization"),
              new String(exchange.getRequestBody().readAllBytes(), UTF_8),
              emulator);
      requests.add(request);
      Reply reply = rule.apply(request);
      byte[] body = reply.body().getBytes(UTF_8);
      exchange.sendResponseHeaders(reply.status(), body.length);
      exchange.getResponseBody().write(body);
    }
  }
}
