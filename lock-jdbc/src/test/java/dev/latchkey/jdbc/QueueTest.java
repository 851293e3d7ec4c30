package dev.latchkey.jdbc;

import static dev.latchkey.LockMode.EXCLUSIVE;
import static dev.latchkey.LockMode.SHARED;
import static dev.latchkey.jdbc.BareStore.join;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.latchkey.LockMode;
import dev.latchkey.jdbc.internal.dialect.Command;
import dev.latchkey.jdbc.internal.dialect.Sql;
import dev.latchkey.spi.Outcome;
import dev.latchkey.spi.Release;
import dev.latchkey.spi.Renewal;
import dev.latchkey.spi.Request;
import dev.latchkey.spi.Ticket;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Races and failures that need control over single calls. */
class QueueTest {
  private static final Duration PATIENCE = Duration.ofSeconds(30);

  private final String namespace = Database.unique();

  @ParameterizedTest
  @EnumSource
  void grantsMatchAModelOfTheQueue(Product product) {
    Random random = new Random(7);
    List<Ticket> queue = new ArrayList<>();
    Map<Ticket, LockMode> modes = new HashMap<>();
    Map<Ticket, Long> tokens = new HashMap<>();
    long highest = 0;
    try (BareStore client = new BareStore(product.shared(), namespace)) {
      for (int step = 0; step < 300; step++) {
        int action = queue.isEmpty() ? 0 : random.nextInt(10);
        if (action < 3) {
          LockMode mode = random.nextBoolean() ? SHARED : EXCLUSIVE;
          queue.add(client.ticket("a", mode));
          modes.put(queue.get(queue.size() - 1), mode);
        }
        int index = action < 3 ? queue.size() - 1 : random.nextInt(Math.min(4, queue.size()));
        Ticket ticket = queue.get(index);
        if (action > 6) {
          assertThat(join(queue.remove(index).release())).isEqualTo(Release.RELEASED);
          continue;
        }
        if (action == 6 && tokens.containsKey(ticket)) {
          join(ticket.amend(SHARED, "downgraded"));
          modes.put(ticket, SHARED);
          continue;
        }
        boolean free =
            index == 0
                || queue.subList(0, index + 1).stream()
                    .allMatch(other -> modes.get(other) == SHARED);
        Outcome outcome = join(ticket.acquire());
        assertThat(outcome.kind())
            .as("step %d", step)
            .isEqualTo(free ? Outcome.Kind.GRANTED : Outcome.Kind.QUEUED);
        if (free && tokens.putIfAbsent(ticket, outcome.token()) == null) {
          assertThat(outcome.token()).isGreaterThan(highest);
          highest = outcome.token() + outcome.span() - 1;
        } else if (free) {
          assertThat(outcome.token()).isEqualTo(tokens.get(ticket));
        }
      }
    }
  }

  @ParameterizedTest
  @EnumSource
  void aRenewalThatWaitedForItsBucketDoesNotReviveAnExpiredLease(Product product)
      throws SQLException {
    Database database = product.shared();
    try (BareStore client = new BareStore(database, namespace);
        Connection other = database.begin()) {
      Ticket ticket = client.ticket("a", EXCLUSIVE);
      join(ticket.acquire());
      Database.lockBucket(other, namespace, "a");
      CompletableFuture<Renewal> renewal =
          CompletableFuture.supplyAsync(() -> renewUntilAnswered(ticket));
      await()
          .atMost(PATIENCE)
          .pollInterval(Duration.ofMillis(20))
          .until(() -> database.blockedSessions() > 0);
      Sql.update(
          other,
          "UPDATE latchkey_request SET expires_at = "
              + product.dialect().clock()
              + " WHERE namespace = ?",
          namespace);
      other.commit();

      assertThat(renewal.join().isGone()).isTrue();
    }
  }

  @ParameterizedTest
  @EnumSource
  void aGrantMadeByALateAcquireIsNotTakenForTheOriginal(Product product) {
    try (BareStore client = new BareStore(product.shared(), namespace)) {
      Request request = client.request("a", EXCLUSIVE);
      Ticket original = client.store.ticket(request);
      join(original.acquire());
      join(client.store.revoke("a", request.id()));
      assertThat(join(client.store.ticket(request).acquire()).kind())
          .isEqualTo(Outcome.Kind.GRANTED);

      assertThat(join(original.renew()).isGone()).isTrue();
      assertThat(join(original.raiseTokenFloor(1))).isFalse();
      assertThat(join(original.release())).isEqualTo(Release.NOT_FOUND);
      assertThat(product.shared().entries(namespace)).isZero();
    }
  }

  @ParameterizedTest
  @EnumSource
  void aStuckBucketAndAFailingNameSpareTheRestOfTheirBatch(Product product) throws SQLException {
    Database database = product.shared();
    try (BareStore client = new BareStore(database, namespace);
        Connection other = database.begin()) {
      join(client.ticket("stuck", SHARED).acquire());
      database.execute(
          "INSERT INTO latchkey_bucket (namespace, bucket, last_token) VALUES (?, ?, ?)",
          namespace,
          Command.bucketOf("overflows"),
          Long.MAX_VALUE);
      Database.lockBucket(other, namespace, "stuck");
      // This call keeps its lane busy, so that those after it gather.
      client.ticket("stuck", SHARED).acquire();
      CompletionStage<Outcome> stuck = client.ticket("stuck", SHARED).acquire();
      CompletionStage<Outcome> failing = client.ticket("overflows", SHARED).acquire();
      List<CompletionStage<Outcome>> rest =
          IntStream.range(0, 20)
              .mapToObj(i -> client.ticket("n" + i, EXCLUSIVE).acquire())
              .toList();

      assertThat(rest)
          .allSatisfy(outcome -> assertThat(join(outcome).kind()).isEqualTo(Outcome.Kind.GRANTED));
      assertThatThrownBy(() -> join(stuck)).hasCauseInstanceOf(SQLException.class);
      assertThatThrownBy(() -> join(failing)).hasCauseInstanceOf(SQLException.class);
    }
  }

  @Test
  void aReleaseNotifiesOnlyTheReadersThatItFrees() {
    Database database = Product.POSTGRESQL.shared();
    try (BareStore holder = new BareStore(database, namespace);
        BareStore waiter = new BareStore(database, namespace)) {
      Ticket held = holder.ticket("a", EXCLUSIVE);
      join(held.acquire());
      List<BareStore.Asking> queue =
          Stream.of(SHARED, SHARED, EXCLUSIVE, SHARED)
              .map(mode -> waiter.request("a", mode))
              .toList();
      queue.forEach(request -> join(waiter.store.ticket(request).acquire()));
      // The first waiter is woken once when listening starts.
      await().atMost(PATIENCE).until(() -> queue.get(0).wakes().get() == 1);

      join(held.release());

      await()
          .atMost(PATIENCE)
          .untilAsserted(
              () ->
                  assertThat(queue)
                      .extracting(request -> request.wakes().get())
                      .containsExactly(2, 1, 0, 0));
    }
  }

  @ParameterizedTest
  @EnumSource
  void expiredClaimsAndRequestsOfAnyNamespaceAreSwept(Product product) {
    Database database = product.shared();
    try (BareStore departed = new BareStore(database, namespace, Duration.ofMillis(100))) {
      join(departed.store.claim("kept", "id", ChronoUnit.FOREVER.getDuration()));
      IntStream.range(0, 300)
          .mapToObj(
              i ->
                  departed
                      .store
                      .claim("once" + i, "id", Duration.ofMillis(100))
                      .thenCombine(
                          departed.ticket("once" + i, EXCLUSIVE).acquire(),
                          (claimed, outcome) -> claimed))
          .toList()
          .forEach(claimed -> assertThat(join(claimed)).isTrue());
    }
    try (BareStore another = new BareStore(database, Database.unique(), Duration.ofSeconds(1))) {
      await().atMost(PATIENCE).until(() -> database.entries(namespace) == 1);
      assertThat(
              database.number(
                  "SELECT count(*) FROM latchkey_claim WHERE name = ? AND namespace = ?",
                  "kept".getBytes(UTF_8),
                  namespace))
          .isOne();
    }
  }

  @ParameterizedTest
  @EnumSource
  void aPurgeEmptiesItsOwnNamespaceOnly(Product product) {
    Database database = product.shared();
    try (BareStore purged = new BareStore(database, namespace);
        BareStore kept = new BareStore(database, namespace + "-2")) {
      for (BareStore client : List.of(purged, kept)) {
        join(client.ticket("a", EXCLUSIVE).acquire());
        join(client.store.claim("a", "id", Duration.ofHours(1)));
      }

      assertThat(join(purged.store.purge())).isTrue();

      assertThat(database.entries(namespace)).isZero();
      assertThat(
              database.number(
                  "SELECT count(*) FROM latchkey_bucket WHERE namespace = ?", namespace))
          .isZero();
      assertThat(database.entries(namespace + "-2")).isEqualTo(2);
    }
  }

  /** On a slow machine the wait for the bucket can outlast the lock timeout. */
  private static Renewal renewUntilAnswered(Ticket ticket) {
    return await()
        .atMost(PATIENCE)
        .pollDelay(Duration.ZERO)
        .ignoreExceptions()
        .until(() -> join(ticket.renew()), Objects::nonNull);
  }
}
