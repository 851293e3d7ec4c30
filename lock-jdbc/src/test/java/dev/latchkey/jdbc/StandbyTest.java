package dev.latchkey.jdbc;

import static dev.latchkey.LockMode.EXCLUSIVE;
import static dev.latchkey.jdbc.BareStore.join;
import static dev.latchkey.jdbc.Workloads.PATIENCE;
import static dev.latchkey.jdbc.Workloads.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.zaxxer.hikari.HikariDataSource;
import dev.latchkey.LockClient;
import dev.latchkey.LockHandle;
import dev.latchkey.LockUnavailableException;
import dev.latchkey.Locks;
import dev.latchkey.jdbc.internal.dialect.Sql;
import dev.latchkey.servers.PgBouncer;
import dev.latchkey.servers.PostgresPair;
import dev.latchkey.spi.Outcome;
import dev.latchkey.spi.Ticket;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** PostgreSQL with a synchronous standby. */
class StandbyTest {
  private static final PostgresPair PAIR = new PostgresPair().start();
  private static final String WAITING = " FROM pg_stat_activity WHERE wait_event = 'SyncRep'";
  private static final String MUTED = "client_min_messages=error synchronous_commit=local";
  private static final String STRICT = MUTED + " default_transaction_isolation=serializable";

  private final Database primary = new Database(Product.POSTGRESQL, PAIR.primary().url());

  @AfterEach
  void heal() {
    PAIR.heal();
  }

  @AfterAll
  static void stop() {
    PAIR.close();
  }

  @ParameterizedTest
  @CsvSource({
    "1, pg_cancel_backend, client_min_messages=notice",
    "1, pg_cancel_backend, " + MUTED,
    "1, pg_cancel_backend, " + STRICT,
    "2, pg_cancel_backend, " + STRICT,
    "2, pg_terminate_backend, client_min_messages=notice"
  })
  void nothingIsConfirmedWhenTheWaitForTheStandbyIsCutShort(
      int version, String signal, String settings) throws SQLException {
    Database database = primary.createAnother().withSchema(version);
    for (String setting : settings.split(" ", -1)) {
      primary.execute("ALTER USER " + database.user() + " SET " + setting);
    }
    try (BareStore client = new BareStore(database, "");
        Connection operator = primary.connect()) {
      Ticket holder = client.ticket("held", EXCLUSIVE);
      Ticket waiter = client.ticket("held", EXCLUSIVE);
      Ticket lone = client.ticket("free", EXCLUSIVE);
      join(holder.acquire());
      join(waiter.acquire());
      PAIR.isolateStandby();

      // A repeat finds what the first call has committed on the primary alone.
      for (int attempt = 0; attempt < 2; attempt++) {
        assertUnconfirmed(operator, signal, lone.acquire());
        assertUnconfirmed(operator, signal, client.store.claim("once", "id", Duration.ofHours(1)));
      }
      assertUnconfirmed(operator, signal, holder.renew());
      endWaits(operator, signal, holder.release());
      assertUnconfirmed(operator, signal, waiter.acquire());
      for (CompletionStage<Outcome> inBatch : acquireMany(client)) {
        assertUnconfirmed(operator, signal, inBatch);
      }

      PAIR.heal();
      assertThat(join(lone.acquire()).kind()).isEqualTo(Outcome.Kind.GRANTED);
    }
  }

  @Test
  void aStatementTimeoutConfirmsNothing() {
    Database database = primary.createAnother().withSchema(1);
    primary.execute("ALTER USER " + database.user() + " SET statement_timeout = '1s'");
    try (HikariDataSource pool = database.pool(4);
        BareStore client = new BareStore(pool, "", Duration.ofSeconds(10))) {
      PAIR.isolateStandby();
      // A lone command is out of the timeout's reach, so keep the lane busy with one that ends.
      client.store.revoke("nobody's", "id");

      assertThat(acquireMany(client))
          .allSatisfy(outcome -> assertThat(outcome).failsWithin(PATIENCE));
    }
  }

  @Test
  void abandonedCallsDoNotGoOnWaitingForTheStandby() {
    try (PgBouncer bouncer = new PgBouncer(PAIR.primary()).start();
        LockClient direct = impatient(primary.url());
        LockClient pooled = impatient(bouncer.url())) {
      PAIR.isolateStandby();

      for (String name : List.of("a", "b")) {
        for (LockClient locks : List.of(direct, pooled)) {
          assertThatThrownBy(() -> locks.tryClaim(name, Duration.ofHours(1)))
              .isInstanceOf(LockUnavailableException.class);
        }
      }

      eventually(() -> primary.number("SELECT count(*)" + WAITING) == 0);
    }
  }

  @Test
  void aClosedClientLeavesNoCallWaitingForTheStandby() {
    try (BareStore client = new BareStore(primary, Database.unique())) {
      PAIR.isolateStandby();
      client.ticket("a", EXCLUSIVE).acquire();
      eventually(() -> primary.number("SELECT count(*)" + WAITING) > 0);
    }

    eventually(() -> primary.number("SELECT count(*)" + WAITING) == 0);
  }

  @Test
  void aTransactionLockIsRefusedOnTheStandby() throws SQLException {
    Database standby = new Database(Product.POSTGRESQL, PAIR.standby().url());
    try (HikariDataSource pool = primary.pool(1);
        Connection onStandby = standby.begin()) {
      TransactionLocks locks = TransactionLocks.on(pool);
      eventually(
          () ->
              standby.number("SELECT count(*) FROM pg_class WHERE relname = 'latchkey_schema'")
                  > 0);

      assertThatThrownBy(() -> locks.tryAcquire(onStandby, "a", Duration.ZERO))
          .isInstanceOf(SQLException.class)
          .hasMessageContaining("replica");
    }
  }

  @Test
  void aHoldSurvivesAPromotion() {
    // The standby comes first, and nothing tells the driver to look for the primary.
    String url =
        primary
            .url()
            .replace(
                PAIR.primary().address(),
                PAIR.standby().address() + "," + PAIR.primary().address());
    Locks.Builder builder = Workloads.builder().url(url).lease(Duration.ofMinutes(2));
    try (LockClient holder = builder.build();
        LockClient rival = builder.build();
        LockHandle held = holder.lock("a").acquire(PATIENCE)) {
      PAIR.failover();
      PAIR.start();

      rival.lock("b").acquire(PATIENCE).close();
      assertThat(rival.lock("a").tryAcquire(Duration.ZERO)).isEmpty();
      assertThat(held.isHeld()).isTrue();
    }
  }

  private static LockClient impatient(String url) {
    return Workloads.builder().url(url).storeTimeout(Duration.ofMillis(500)).build();
  }

  private static List<CompletionStage<Outcome>> acquireMany(BareStore client) {
    return IntStream.range(0, 20)
        .mapToObj(i -> client.ticket("n" + i, EXCLUSIVE).acquire())
        .toList();
  }

  private static void assertUnconfirmed(
      Connection operator, String signal, CompletionStage<?> call) {
    assertThat(endWaits(operator, signal, call)).isCompletedExceptionally();
  }

  /** Signals every backend that waits for the standby, until the call has ended. */
  private static CompletableFuture<?> endWaits(
      Connection operator, String signal, CompletionStage<?> call) {
    CompletableFuture<?> end = call.toCompletableFuture();
    eventually(
        () -> {
          Sql.execute(operator, "SELECT " + signal + "(pid)" + WAITING);
          return end.isDone();
        });
    return end;
  }
}
