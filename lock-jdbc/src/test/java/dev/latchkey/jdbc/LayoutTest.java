package dev.latchkey.jdbc;

import static dev.latchkey.LockMode.EXCLUSIVE;
import static dev.latchkey.LockMode.SHARED;
import static dev.latchkey.jdbc.BareStore.join;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.latchkey.jdbc.internal.dialect.Command;
import dev.latchkey.spi.Occupant;
import dev.latchkey.spi.Outcome;
import dev.latchkey.spi.Snapshot;
import java.time.Duration;
import java.util.OptionalLong;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Version 1 of the stored layout. A change that fails here breaks fleets of mixed versions. */
class LayoutTest {
  private static final long YEAR_2100 = 4_102_444_800_000_000L;
  private static final String INSERT_REQUEST =
      "INSERT INTO latchkey_request (id, namespace, name, shared, place, token, expires_at, description) VALUES (?, ?, ?, ?, ?, ?, ?, ?)";

  private final String namespace = Database.unique();

  // The expected values are from zlib's CRC-32.
  @ParameterizedTest
  @CsvSource({"a, 579", "sku:1001, 461", "订单/é🔒, 261"})
  void theBucketHashIsFrozen(String name, int bucket) {
    assertThat(Command.bucketOf(name)).isEqualTo(bucket);
  }

  @ParameterizedTest
  @EnumSource
  void aQueueWrittenAsLiteralRowsIsReadAndObeyed(Product product) {
    Database database = product.shared();
    byte[] name = "订单/é🔒".getBytes(UTF_8);
    String reader = namespace + "-r";
    String writer = namespace + "-w";
    try (BareStore client = new BareStore(database, namespace)) {
      database.execute(
          INSERT_REQUEST, namespace + "-x", namespace, name, false, 5, 5, 1, "expired");
      database.execute(INSERT_REQUEST, reader, namespace, name, true, 10, 77, YEAR_2100, "reads");
      database.execute(INSERT_REQUEST, writer, namespace, name, false, 11, 0, YEAR_2100, "writes");

      Snapshot snapshot = join(client.store.inspect("订单/é🔒", 10));
      assertThat(snapshot.holders())
          .extracting(Occupant::id, Occupant::mode, Occupant::description, Occupant::token)
          .containsExactly(tuple(reader, SHARED, "reads", OptionalLong.of(77)));
      assertThat(snapshot.waiters())
          .extracting(Occupant::id, Occupant::mode)
          .containsExactly(tuple(writer, EXCLUSIVE));
      assertThat(join(client.store.list("订", null)).names()).containsExactly("订单/é🔒");
      assertThat(join(client.ticket("订单/é🔒", SHARED).acquire()).kind())
          .isEqualTo(Outcome.Kind.QUEUED);
      assertThat(join(client.store.revoke("订单/é🔒", writer))).isFalse();
      assertThat(join(client.store.revoke("another", reader))).isFalse();
      assertThat(join(client.store.revoke("订单/é🔒", reader))).isTrue();
    }
  }

  @ParameterizedTest
  @EnumSource
  void theHighestTokenSurvivesDataLoss(Product product) {
    try (BareStore client = new BareStore(product.shared(), namespace)) {
      Outcome grant = join(client.ticket("a", EXCLUSIVE).acquire());

      join(client.store.purge());

      assertThat(join(client.store.highestToken()))
          .isGreaterThanOrEqualTo(grant.token() + grant.span() - 1);
    }
  }

  @ParameterizedTest
  @EnumSource
  void tokensFollowTheBucketAndTheFloor(Product product) {
    Database database = product.shared();
    String insert =
        "INSERT INTO latchkey_bucket (namespace, bucket, last_token) VALUES (?, 461, ?)";
    try (BareStore client = new BareStore(database, namespace)) {
      database.execute(insert, namespace, YEAR_2100);
      Outcome grant = join(client.ticket("sku:1001", EXCLUSIVE).acquire());
      assertThat(grant.token()).isEqualTo(YEAR_2100 + 1);
      assertThat(join(client.store.highestToken())).isEqualTo(YEAR_2100 + grant.span());

      database.execute(
          "UPDATE latchkey_bucket SET last_token = ? WHERE namespace = ? AND bucket = -1",
          2 * YEAR_2100,
          namespace);
      assertThat(join(client.ticket("a", EXCLUSIVE).acquire()).token())
          .isEqualTo(2 * YEAR_2100 + 1);
    }
  }

  @ParameterizedTest
  @EnumSource
  void aGrantIsStoredInMicrosecondsOfTheDatabasesClock(Product product) {
    Database database = product.shared();
    try (BareStore client = new BareStore(database, namespace)) {
      long before = database.nowMicros();
      long token = join(client.ticket("a", EXCLUSIVE).acquire()).token();

      assertThat(token).isBetween(before, database.nowMicros());
      assertThat(
              database.number(
                  "SELECT expires_at FROM latchkey_request WHERE namespace = ? AND token = ?",
                  namespace,
                  token))
          .isEqualTo(token + client.lease().toNanos() / 1000);
    }
  }

  @ParameterizedTest
  @EnumSource
  void aClaimWrittenAsALiteralRowIsObeyed(Product product) {
    Database database = product.shared();
    String insert =
        "INSERT INTO latchkey_claim (namespace, name, id, expires_at) VALUES (?, ?, 'old', ?)";
    Duration keep = Duration.ofHours(1);
    try (BareStore client = new BareStore(database, namespace)) {
      database.execute(insert, namespace, "live".getBytes(UTF_8), YEAR_2100);
      database.execute(insert, namespace, "expired".getBytes(UTF_8), 1);

      assertThat(join(client.store.claim("live", "new", keep))).isFalse();
      assertThat(join(client.store.claim("live", "old", keep))).isTrue();
      assertThat(join(client.store.claim("expired", "new", keep))).isTrue();
      assertThat(join(client.store.claim("expired", "newer", keep))).isFalse();
    }
  }
}
