package dev.latchkey.azure;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.azure.core.http.HttpClient;
import com.azure.core.http.HttpHeaderName;
import com.azure.core.http.HttpRequest;
import com.azure.core.http.HttpResponse;
import com.azure.core.util.Context;
import com.azure.storage.blob.BlobContainerClient;
import com.azure.storage.common.policy.RequestRetryOptions;
import dev.latchkey.DistributedLock;
import dev.latchkey.LockClient;
import dev.latchkey.LockHandle;
import dev.latchkey.LockUnavailableException;
import dev.latchkey.Locks;
import dev.latchkey.spi.StoreRefusedException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Mono;

/** The application's own client, whose transport here counts requests and can fail them. */
class OwnClientTest extends OnAzurite {
  private static final HttpClient HTTP = HttpClient.createDefault();
  private static final HttpHeaderName LEASE_ACTION = HttpHeaderName.fromString("x-ms-lease-action");

  private final List<String> requests = new CopyOnWriteArrayList<>();
  private final CompletableFuture<Boolean> endOfStall = new CompletableFuture<>();
  private volatile Function<HttpRequest, ErrorReply> fault;

  @Test
  void itsRequestsAreThoseThatTheManualCounts() {
    container.create();
    DistributedLock lock = openOwn().lock("x");

    assertThat(requestsFor(lock)).containsExactly("put", "metadata", "DELETE");
    assertThat(only("counter")).containsExactly("GET", "put");
    assertThat(requestsFor(lock)).containsExactly("put", "metadata", "metadata");
    assertThat(only("counter")).endsWith("metadata");
    assertThat(requestsFor(lock)).containsExactly("metadata", "metadata");
    assertThat(only("counter")).isSubsetOf("GET").hasSizeLessThan(2);
  }

  @Test
  void aWaiterJoinsAndThenOnlyReads() {
    hold(connect("").lock("x"));
    openOwn().lock("x").acquireAsync(PATIENCE);
    await().atMost(PATIENCE).until(() -> only("lock").size() >= 6);
    assertThat(only("lock").subList(0, 6))
        .containsExactly("put", "GET", "metadata", "GET", "GET", "GET");
  }

  @Test
  void aHolderRenewsItsRecordAndItsLease() {
    LockClient locks =
        open(
            Locks.builder()
                .store(AzureBlobSettings.of(client()).withBlobLeases(true))
                .lease(Duration.ofSeconds(4)));
    hold(locks.lock("x"));
    assertThat(only("lease")).containsExactly("acquire", "put", "acquire");
    requests.clear();

    await().atMost(PATIENCE).until(() -> !only("lease").isEmpty() && !only("lock").isEmpty());
    assertThat(only("lease")).containsOnly("renew");
    assertThat(only("lock")).containsOnly("metadata");
  }

  @Test
  void slowCallsForOtherLeasesCostNoHold() {
    LockClient locks =
        open(
            Locks.builder()
                .store(AzureBlobSettings.of(client()).withBlobLeases(true))
                .lease(Duration.ofSeconds(4))
                .storeTimeout(PATIENCE));
    LockHandle held = hold(locks.lock("x"));
    try {
      for (int i = 0; i < 20; i++) {
        locks.lock("stalled" + i).acquireAsync(PATIENCE);
      }
      await().during(Duration.ofSeconds(5)).atMost(PATIENCE).until(held::isHeld);
    } finally {
      endOfStall.complete(true);
    }
  }

  @Test
  void anImmutableContainerIsARefusal() {
    LockClient locks = openOwn();
    fault = request -> new ErrorReply(request, 409, "BlobImmutableDueToPolicy");

    assertThatThrownBy(() -> locks.lock("x").acquire(PATIENCE))
        .hasRootCauseInstanceOf(StoreRefusedException.class)
        .hasMessageContaining("whose blobs may be changed");
  }

  @Test
  void throttlingIsAnOutageThatIsWaitedOutWithPauses() throws Exception {
    LockClient locks = openOwn();
    fault = request -> new ErrorReply(request, 503, "ServerBusy");
    assertThatThrownBy(() -> locks.lock("x").tryAcquire(Duration.ofMillis(300)))
        .isInstanceOf(LockUnavailableException.class)
        .hasMessageContaining("503 ServerBusy");

    requests.clear();
    CompletableFuture<LockHandle> waiter = locks.lock("y").acquireAsync(PATIENCE);
    await().during(Duration.ofMillis(1_500)).atMost(PATIENCE).until(() -> !waiter.isDone());
    assertThat(requests).hasSizeBetween(1, 100);
    fault = null;
    assertThat(waiter.get(30, SECONDS).isHeld()).isTrue();
  }

  @Test
  void aGatewaysNotFoundIsAnOutageAndNotAnAbsentBlob() {
    LockClient locks = openOwn();
    hold(locks.lock("x"));
    fault = request -> new ErrorReply(request, 404, null);

    assertThatThrownBy(() -> locks.admin().inspect("x"))
        .isInstanceOf(LockUnavailableException.class)
        .hasMessageContaining("404, with no error code");
  }

  @Test
  void itStillWorksOnceTheLocksAreClosed() {
    BlobContainerClient client = client();
    assertThatThrownBy(
            () -> open(Locks.builder().store(AzureBlobSettings.of(client).withCreate(false))))
        .hasMessageContaining("does not exist");
    open(Locks.builder().store(AzureBlobSettings.of(client))).close();

    assertThat(client.exists()).isTrue();
  }

  private LockClient openOwn() {
    return open(Locks.builder().store(AzureBlobSettings.of(client())));
  }

  private List<String> requestsFor(DistributedLock lock) {
    requests.clear();
    lock.acquire(PATIENCE).close();
    return only("lock");
  }

  private List<String> only(String kind) {
    return requests.stream()
        .filter(request -> request.startsWith(kind + " "))
        .map(request -> request.substring(kind.length() + 1))
        .toList();
  }

  /** Its retries would hide the 503 for far longer than any test waits. */
  private BlobContainerClient client() {
    HttpClient transport =
        new HttpClient() {
          @Override
          public Mono<HttpResponse> send(HttpRequest request) {
            return HTTP.send(request);
          }

          @Override
          public HttpResponse sendSync(HttpRequest request, Context context) {
            requests.add(describe(request));
            if (request.getUrl().getPath().contains("/shop/stalled")) {
              endOfStall.join();
            }
            Function<HttpRequest, ErrorReply> now = fault;
            return now == null ? HTTP.sendSync(request, context) : now.apply(request);
          }
        };
    return Azurite.builder(SERVER, name)
        .httpClient(transport)
        .retryOptions(new RequestRetryOptions(null, 10, 60, 60_000L, 120_000L, null))
        .buildClient();
  }

  private static String describe(HttpRequest request) {
    String url = request.getUrl().toString();
    String kind =
        url.contains("?restype")
            ? "container"
            : url.contains("/shop/")
                ? "lease"
                : url.contains("-nl-") ? "lock" : url.contains("-t-") ? "counter" : "clock";
    String method = request.getHttpMethod().name();
    String action = request.getHeaders().getValue(LEASE_ACTION);
    String put = url.endsWith("comp=metadata") ? "metadata" : action == null ? "put" : action;
    return kind + " " + (method.equals("PUT") ? put : method);
  }
}
