package dev.latchkey.consul;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.google.gson.JsonElement;
import com.google.gson.JsonParser;
import dev.latchkey.spi.Batcher;
import dev.latchkey.spi.Failures;
import dev.latchkey.spi.Printable;
import dev.latchkey.spi.StoreContext;
import dev.latchkey.spi.StoreRefusedException;
import dev.latchkey.spi.StoreUrl;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.UnknownHostException;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.security.cert.CertificateException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The Consul agents of a URL. Calls go to one until it fails or falls silent, and then to the next.
 * A <i>turn</i> counts those moves.
 */
final class Agents {
  private static final int DEFAULT_PORT = 8500;

  /** Each takes a connection, and by default an agent accepts 200 from one address. */
  private static final int MAX_WRITES = 8;

  private static final long LONGEST_BACKOFF_MILLIS = 1_000;

  /** How a call is sent. */
  enum Kind {
    /** Once, and only a few at a time. */
    WRITE,
    /** Again and again while it is unanswered, so that one silent connection costs no hold. */
    REPEATABLE,
    /** Once. It is a blocking query, so its silence means nothing. */
    WATCH
  }

  /** A request: a PUT of the body, or a GET if that is null. */
  record Call(Kind kind, String path, @Nullable String body) {}

  private final List<InetSocketAddress> endpoints;
  private final boolean tls;
  private final StoreContext context;
  private final Http http;
  private final Duration patience;
  private final Batcher<Call, HttpResponse<String>> writes;
  private final AtomicInteger turn = new AtomicInteger();
  private final AtomicInteger answeredTurn = new AtomicInteger();
  private volatile StoreUrl url;
  private volatile long answeredAt;
  private volatile long backoffMillis;
  private volatile long throttledUntil;

  Agents(StoreUrl url, boolean tls, StoreContext context, Supplier<Http> http) {
    if (url.user().isPresent() && url.password().isEmpty()) {
      throw new IllegalArgumentException(
          "Consul's ACL token is the password: write consul://:TOKEN@host, with the colon");
    }
    this.endpoints = url.endpoints(DEFAULT_PORT);
    this.url = url;
    this.tls = tls;
    this.context = context;
    // A call that the store timeout ended first would never move on from a silent agent.
    long longestMillis = Math.min(1_000, context.storeTimeout().toMillis() / 2);
    this.patience =
        Duration.ofMillis(Math.min(longestMillis, Math.max(250, context.lease().toMillis() / 8)));
    this.writes =
        Batcher.create(
            context,
            1,
            MAX_WRITES,
            one -> logIn(one.get(0).input()).thenAccept(one.get(0)::complete));
    this.http = http.get();
  }

  /** Gives a response with the status 200, 404 or 409, and fails on any other. */
  CompletionStage<HttpResponse<String>> send(Call call) {
    return call.kind == Kind.WRITE ? writes.submit(call) : logIn(call);
  }

  void close() {
    http.close();
  }

  /** Parses a response that must have a body. */
  static JsonElement json(HttpResponse<String> response) {
    if (response.statusCode() == 404) {
      throw new StoreRefusedException("There is no Consul API at " + response.uri(), null);
    }
    return JsonParser.parseString(response.body());
  }

  /** Sends a call, and again if its token is refused and there is a new one. */
  private CompletionStage<HttpResponse<String>> logIn(Call call) {
    StoreUrl used = url;
    return new Exchange(call, used)
        .start()
        .thenCompose(
            response ->
                !isDenied(response)
                    ? completedFuture(response)
                    : used.withFreshCredentials()
                        .thenCompose(
                            fresh -> {
                              if (fresh.password().equals(used.password())) {
                                return completedFuture(response);
                              }
                              url = fresh;
                              return new Exchange(call, fresh).start();
                            }))
        .thenApply(response -> checked(call, response));
  }

  /** A transaction reports a missing right among its conflicts. */
  private static boolean isDenied(HttpResponse<String> response) {
    return response.statusCode() == 403
        || (response.statusCode() == 409 && response.body().contains("\"Permission denied"));
  }

  private HttpResponse<String> checked(Call call, HttpResponse<String> response) {
    int status = response.statusCode();
    boolean isDenied = isDenied(response);
    if (!isDenied && (status == 200 || status == 404 || status == 409)) {
      return response;
    }
    String body = response.body().strip();
    String said =
        Printable.quote(url.password().map(token -> body.replace(token, "***")).orElse(body));
    if (isDenied) {
      throw new StoreRefusedException(
          "Consul refused the ACL token (the password) for " + call.path + ": " + said, null);
    }
    String message = "Consul answered " + status + ": " + said;
    throw isOutage(status)
        ? new IllegalStateException(message)
        : new StoreRefusedException(message, null);
  }

  private static boolean isOutage(int status) {
    return status >= 500 || status == 429 || status == 408;
  }

  private void leave(int failedTurn) {
    turn.compareAndSet(failedTurn, failedTurn + 1);
  }

  private void heard(Call call, int from, HttpResponse<String> response) {
    int status = response.statusCode();
    long now = context.nanoTime();
    // Not Consul, or a gateway that routes by name and was given an address. Consul itself answers
    // so only to the renewal of a session that has ended, after which moving on does no harm.
    boolean isMisdirected = status == 404 && call.body != null;
    if (!isMisdirected && (!isOutage(status) || Sessions.isComplaint(response.body()))) {
      answeredAt = now;
      answeredTurn.accumulateAndGet(from, Math::max);
      backoffMillis = 0;
      return;
    }
    leave(from);
    if (status == 429 && now >= throttledUntil) {
      long millis = Math.min(LONGEST_BACKOFF_MILLIS, Math.max(50, backoffMillis * 2));
      backoffMillis = millis;
      throttledUntil =
          now + MILLISECONDS.toNanos(ThreadLocalRandom.current().nextLong(millis / 2, millis));
    }
  }

  /**
   * The JDK dials only a name's first address, so later rounds name the others. That cannot be done
   * under TLS, where the certificate is checked against the URI's host.
   */
  private URI uri(int at, String path) throws UnknownHostException, URISyntaxException {
    InetSocketAddress agent = endpoints.get(Math.floorMod(at, endpoints.size()));
    String host = agent.getHostString();
    // A proxy may know a name that this machine does not.
    InetAddress[] addresses = http.hasProxy() ? new InetAddress[0] : InetAddress.getAllByName(host);
    if (!tls && addresses.length > 0) {
      int round = Math.floorMod(at / endpoints.size(), addresses.length);
      // A URI cannot have an underscore in its host.
      host = round > 0 || host.contains("_") ? addresses[round].getHostAddress() : host;
    }
    return new URI(
        new URI(tls ? "https" : "http", null, host, agent.getPort(), null, null, null) + path);
  }

  /** One call, over as many connections as it takes. */
  private final class Exchange {
    private final Call call;
    private final String token;
    private final CompletableFuture<HttpResponse<String>> answer = new CompletableFuture<>();

    Exchange(Call call, StoreUrl credentials) {
      this.call = call;
      this.token = credentials.password().orElse("").strip();
    }

    CompletionStage<HttpResponse<String>> start() {
      if (token.chars().anyMatch(each -> each < ' ' || each > '~')) {
        // The JDK's own message would quote it.
        return failedFuture(
            new StoreRefusedException("The ACL token is not printable ASCII", null));
      }
      Duration limit =
          context
              .storeTimeout()
              .plus(call.kind == Kind.WATCH ? Watches.WAIT.multipliedBy(2) : Duration.ZERO);
      after(
          limit,
          answer,
          () -> answer.completeExceptionally(new TimeoutException("Consul did not answer")));
      long pause = throttledUntil - context.nanoTime();
      if (pause > 0) {
        after(Duration.ofNanos(pause), answer, () -> attempt(endpoints.size()));
      } else {
        attempt(endpoints.size());
      }
      return answer;
    }

    private void attempt(int redials) {
      int at = turn.get();
      long sentAt = context.nanoTime();
      CompletableFuture<HttpResponse<String>> sent = http.send(() -> request(at));
      answer.whenComplete((response, failure) -> sent.cancel(false));
      sent.whenComplete(
          (response, failure) -> {
            if (failure == null) {
              heard(call, at, response);
              answer.complete(response);
            } else if (!answer.isDone()) {
              leave(at);
              failed(failure, redials);
            }
          });
      after(patience, sent, () -> unanswered(sent, at, sentAt));
    }

    private void failed(Throwable failure, int redials) {
      boolean wasNotSent =
          failure instanceof ConnectException || failure instanceof UnknownHostException;
      if (redials > 0
          && (wasNotSent || (call.kind == Kind.REPEATABLE && failure instanceof IOException))) {
        attempt(redials - 1);
      } else if (Failures.find(failure, CertificateException.class).isPresent()
          || Failures.describe(failure).matches(".*fatal alert: .*(certificate|unknown_ca).*")) {
        answer.completeExceptionally(new StoreRefusedException("TLS with Consul failed", failure));
      } else {
        // The JDK gives this one no message.
        answer.completeExceptionally(
            failure instanceof ConnectException
                ? new ConnectException("connection refused, or no route to the host")
                : failure);
      }
    }

    private void unanswered(CompletableFuture<?> sent, int at, long sentAt) {
      if (call.kind != Kind.WATCH && answeredAt < sentAt) {
        leave(at);
      }
      if (call.kind == Kind.REPEATABLE) {
        attempt(endpoints.size());
      } else if (answeredTurn.get() > at) {
        answer.completeExceptionally(new TimeoutException("A Consul agent has fallen silent"));
      } else {
        after(patience, sent, () -> unanswered(sent, at, sentAt));
      }
    }

    private void after(Duration delay, CompletableFuture<?> unlessEnded, Runnable task) {
      StoreContext.Scheduled timer =
          context.schedule(
              delay,
              () -> {
                if (!unlessEnded.isDone()) {
                  task.run();
                }
              });
      unlessEnded.whenComplete((result, failure) -> timer.cancel());
    }

    private HttpRequest request(int at) throws UnknownHostException, URISyntaxException {
      HttpRequest.Builder request =
          HttpRequest.newBuilder(uri(at, call.path)).version(HttpClient.Version.HTTP_1_1);
      if (!token.isEmpty()) {
        request.header("X-Consul-Token", token);
      }
      return (call.body == null ? request : request.PUT(BodyPublishers.ofString(call.body)))
          .build();
    }
  }
}
