package dev.latchkey.jdbc;

import static dev.latchkey.LockMode.SHARED;
import static dev.latchkey.jdbc.BareStore.join;
import static dev.latchkey.jdbc.Workloads.PATIENCE;
import static dev.latchkey.jdbc.Workloads.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.zaxxer.hikari.HikariDataSource;
import dev.latchkey.jdbc.internal.dialect.Sql;
import dev.latchkey.jdbc.internal.dialect.SqlErrors;
import dev.latchkey.spi.Outcome;
import dev.latchkey.spi.Ticket;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** What a call that fails halfway leaves on the application's connection. */
class KilledCallTest {
  private static final String TIMEOUTS =
      "SELECT concat(@@innodb_lock_wait_timeout, ' ', @@lock_wait_timeout)";

  @ParameterizedTest
  @CsvSource({"POSTGRESQL, 2", "MARIADB, 1", "MARIADB, 2", "MYSQL, 1", "MYSQL, 2"})
  void theApplicationsNextWriteIsStored(Product product, int version) throws SQLException {
    Database owner = product.empty();
    owner.execute("CREATE TABLE sale (id INT)");
    Database database = owner.withSchema(version);
    String sessionId =
        product == Product.POSTGRESQL ? "SELECT pg_backend_pid()" : "SELECT connection_id()";
    try (HikariDataSource pool = database.pool(1);
        BareStore client = new BareStore(pool, "", PATIENCE);
        Connection other = owner.begin()) {
      String session = ask(pool, sessionId);
      join(client.ticket("a", SHARED).acquire());
      Database.lockBucket(other, "", "a");

      killAWaitingCall(database, client.ticket("a", SHARED));
      other.rollback();

      try (Connection application = pool.getConnection()) {
        Sql.update(application, "INSERT INTO sale VALUES (1)");
      }
      assertThat(owner.number("SELECT count(*) FROM sale")).isOne();
      // MariaDB mostly does clean up after a kill, but the client cannot tell when it has not.
      assertThat(ask(pool, sessionId)).isNotEqualTo(session);
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"MARIADB", "MYSQL"})
  void aKilledWaitForATransactionLockLeavesTheSessionAsItWas(Product product) throws SQLException {
    Database database = product.empty().withSchema(1);
    try (HikariDataSource pool = database.pool(1);
        Connection holder = database.begin();
        Connection waiter = database.begin()) {
      TransactionLocks locks = TransactionLocks.on(pool);
      String found = Sql.one(waiter, TIMEOUTS, row -> row.getString(1));
      locks.acquire(holder, "a", PATIENCE);
      FutureTask<Boolean> wait = new FutureTask<>(() -> locks.tryAcquire(waiter, "a", PATIENCE));
      new Thread(wait).start();

      eventually(() -> killWaiting(database, "INSERT INTO latchkey\\_transaction%"));

      assertThatThrownBy(wait::get).hasCauseInstanceOf(SQLException.class);
      assertThat(Sql.<String>one(waiter, TIMEOUTS, row -> row.getString(1))).isEqualTo(found);
    }
  }

  // The driver still says "auto-commit", but nothing that runs there is ever committed.
  @Test
  void nothingIsGrantedInsideATransactionThatTheApplicationLeftOpen() throws SQLException {
    Database database = Product.POSTGRESQL.shared();
    String namespace = Database.unique();
    try (HikariDataSource pool = database.pool(1);
        BareStore client = new BareStore(pool, namespace, PATIENCE)) {
      try (Connection application = pool.getConnection()) {
        Sql.execute(application, "BEGIN");
      }
      Ticket ticket = client.ticket("a", SHARED);

      eventually(
          () -> ticket.acquire().handle((grant, e) -> e == null).toCompletableFuture().get());

      assertThat(database.entries(namespace)).isOne();
    }
  }

  /** A call waits a second for its bucket, so it may take several to catch one. */
  private static void killAWaitingCall(Database database, Ticket ticket) {
    eventually(
        () -> {
          CompletableFuture<Outcome> call = ticket.acquire().toCompletableFuture();
          boolean killed = false;
          while (!killed && !call.isDone()) {
            killed = killWaiting(database, "SELECT bucket%FOR UPDATE");
          }
          assertThat(call).failsWithin(PATIENCE);
          return killed && !call.handle((grant, e) -> SqlErrors.isLockTimeout(e)).join();
        });
  }

  private static boolean killWaiting(Database database, String statement) throws SQLException {
    if (database.product() == Product.POSTGRESQL) {
      return database.number(
              "SELECT count(pg_cancel_backend(pid)) FROM pg_stat_activity WHERE usename = user AND wait_event_type = 'Lock'")
          > 0;
    }
    long id =
        database.number(
            "SELECT coalesce(max(id), 0) FROM information_schema.processlist WHERE info LIKE ?",
            statement);
    if (id > 0) {
      database.execute("KILL QUERY " + id);
    }
    return id > 0;
  }

  private static String ask(HikariDataSource pool, String query) throws SQLException {
    try (Connection connection = pool.getConnection()) {
      return Sql.one(connection, query, row -> row.getString(1));
    }
  }
}
