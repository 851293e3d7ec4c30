package dev.latchkey.dynamodb;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.latchkey.Credentials;
import dev.latchkey.LockClient;
import dev.latchkey.LockHandle;
import dev.latchkey.LockUnavailableException;
import dev.latchkey.Locks;
import dev.latchkey.dynamodb.Gateway.Reply;
import dev.latchkey.dynamodb.Gateway.Request;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import software.amazon.awssdk.core.retry.RetryPolicy;
import software.amazon.awssdk.services.dynamodb.DynamoDbClient;
import software.amazon.awssdk.services.dynamodb.DynamoDbClientBuilder;

/** What is sent, and what comes of the errors that only the real service gives. */
class RequestsTest extends OnEmulator {
  @Test
  void recordsAreReadConsistentlyWithTheRightsThatTheManualLists() {
    LockClient locks = connect("");
    locks.lock("a").acquire(PATIENCE).close();
    assertThat(locks.admin().list("")).isEmpty();

    assertThat(gateway.requests)
        .map(Request::operation)
        .containsOnly("DescribeTable", "CreateTable", "GetItem", "PutItem", "DeleteItem", "Scan");
    assertThat(gateway.requests)
        .filteredOn(request -> request.operation().matches("GetItem|Scan"))
        .filteredOn(request -> !request.body().contains("\"time-"))
        .allMatch(request -> request.body().contains("\"ConsistentRead\":true"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"ProvisionedThroughputExceededException", "ThrottlingException"})
  void throttlingIsAnOutageWithABackOff(String code) {
    LockClient locks = connect("");
    gateway.rule =
        request ->
            request.operation().equals("PutItem") ? Reply.error(400, code) : request.forward();

    assertThatThrownBy(() -> locks.lock("a").tryAcquire(Duration.ZERO))
        .isInstanceOf(LockUnavailableException.class)
        .hasMessageContaining(code);
    assertThatThrownBy(() -> locks.lock("b").tryAcquire(Duration.ofSeconds(2)))
        .isInstanceOf(LockUnavailableException.class);
    assertThat(gateway.bodiesOf("PutItem")).hasSizeBetween(2, 20);

    var waiter = locks.lock("c").acquireAsync(PATIENCE);
    gateway.rule = Request::forward;
    assertThat(waiter.join().isHeld()).isTrue();
  }

  @Test
  void aThrottledStartIsTriedAgain() {
    var requests = new AtomicInteger();
    gateway.rule =
        request ->
            requests.incrementAndGet() == 1
                ? Reply.error(400, "ThrottlingException")
                : request.forward();

    assertThat(connect("").lock("a").tryAcquire(Duration.ZERO)).isPresent();
  }

  @ParameterizedTest
  @ValueSource(strings = {"url", "borrowed", "borrowed with a retry policy"})
  @SuppressWarnings("deprecation") // Applications still set one.
  void aWriteThatLandsAndThenFailsIsNotSentAgain(String client) {
    DynamoDbClientBuilder own = Operator.clientOf(gateway.endpoint());
    if (client.contains("policy")) {
      own.overrideConfiguration(calls -> calls.retryPolicy(RetryPolicy.defaultRetryPolicy()));
    }
    LockClient locks = client.equals("url") ? connect("") : borrow(closing(own.build()));
    var writes = new AtomicInteger();
    gateway.rule =
        request -> {
          Reply reply = request.forward();
          return request.operation().equals("PutItem") && writes.incrementAndGet() == 1
              ? Reply.error(500, "InternalServerError")
              : reply;
        };

    assertThat(locks.lock("a").tryAcquire(PATIENCE)).isPresent();
    assertThat(gateway.bodiesOf("PutItem")).doesNotHaveDuplicates();
  }

  @Test
  void theApplicationsClientSharesLocksWithAUrlAndStaysOpen() {
    DynamoDbClient own = closing(Operator.clientOf(gateway.endpoint()).build());
    LockClient locks = borrow(own);
    locks.lock("a").acquire(PATIENCE);

    assertThat(connect("").lock("a").tryAcquire(Duration.ZERO)).isEmpty();
    locks.close();
    assertThat(own.listTables().tableNames()).contains(table);
  }

  @Test
  void aHoldSurvivesANewKey() {
    var key = new AtomicReference<>("OLD");
    gateway.rule =
        request ->
            request.authorization().contains("Credential=" + key.get() + "/")
                ? request.forward()
                : Reply.error(400, "UnrecognizedClientException");
    LockClient locks =
        closing(builder("&lease=6s").credentials(() -> new Credentials(key.get(), "s3")).build());
    LockHandle held = locks.lock("a").acquire(PATIENCE);

    key.set("NEW");

    assertThat(locks.lock("b").tryAcquire(Duration.ZERO)).isPresent();
    await().during(Duration.ofSeconds(7)).atMost(PATIENCE).until(held::isHeld);
  }

  @ParameterizedTest
  @ValueSource(strings = {"UnrecognizedClientException", "AccessDeniedException"})
  void aWrongKeyOrAMissingRightFailsAtOnce(String code) {
    LockClient locks = connect("");
    gateway.rule = request -> Reply.error(400, code);

    assertRefused(() -> locks.lock("a").acquire(PATIENCE), code);
    assertRefused(() -> connect(""), code);
  }

  @Test
  void aUrlIsReadAsPeopleTypeIt() {
    String url = " DynamoDB://KEY:a%%2Fb+c@%s/?Region=US-East-1&ENDPOINT=%s/&pollInterval=PT1S ";
    closing(Locks.connect(url.formatted(table, gateway.endpoint().replace("http", "HTTP"))));

    assertThat(gateway.requests.get(0).authorization()).contains("KEY/", "/us-east-1/dynamodb/");
    assertThat(gateway.requests.get(0).body()).contains(table);
  }

  @ParameterizedTest
  @CsvSource({
    "KEY:s3cret@localhost:8000?region=us-east-1&ENDPOINT, dynamodb://TABLE",
    "KEY:s3cret@locks/more?region=us-east-1&ENDPOINT, dynamodb://TABLE",
    "KEY:s3cret@ab?region=us-east-1&ENDPOINT, 3 to 255",
    "KEY:s3cret@locks?ENDPOINT, Name the table's region",
    "KEY:s3cret@locks?region=us-east-1&endpoint=127.0.0.1:1, http://HOST:PORT",
    "KEY:s3cret@locks?region=us-east-1&clockMargin=2h&ENDPOINT, margin",
    "KEY@locks?region=us-east-1&ENDPOINT, or neither"
  })
  void aWrongUrlIsRefusedBeforeAnyRequest(String typed, String advice) {
    String url = "dynamodb://" + typed.replace("ENDPOINT", "endpoint=" + gateway.endpoint());

    assertThatThrownBy(() -> Locks.connect(url))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining(advice)
        .hasMessageNotContaining("s3cret");
    assertThat(gateway.requests).isEmpty();
  }

  private LockClient borrow(DynamoDbClient own) {
    return closing(
        Locks.builder().store(DynamoDbSettings.of(own, table)).closeGrace(Duration.ZERO).build());
  }
}
