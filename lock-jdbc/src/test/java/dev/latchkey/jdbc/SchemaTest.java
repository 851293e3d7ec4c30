package dev.latchkey.jdbc;

import static dev.latchkey.jdbc.Workloads.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.zaxxer.hikari.HikariDataSource;
import dev.latchkey.LockClient;
import dev.latchkey.LockHandle;
import dev.latchkey.LockUnavailableException;
import dev.latchkey.Locks;
import dev.latchkey.jdbc.internal.dialect.Schema;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class SchemaTest {
  @ParameterizedTest
  @EnumSource
  void manyClientsStartAtOnceOnAnEmptyDatabase(Product product) {
    Locks.Builder builder = Workloads.builder().url(product.empty().url());
    AtomicInteger winners = new AtomicInteger();

    Workloads.together(
        12,
        () -> {
          try (LockClient locks = builder.build()) {
            locks.lock("a").acquire(PATIENCE).close();
            winners.addAndGet(locks.tryClaim("once", Duration.ofHours(1)) ? 1 : 0);
          }
        });

    assertThat(winners).hasValue(1);
  }

  @ParameterizedTest
  @EnumSource
  void aUserWithNoDdlRightsIsToldWhichFileToApply(Product product) throws SQLException {
    Database database = product.empty();
    String user = Database.unique();
    boolean postgres = product == Product.POSTGRESQL;
    database.execute("CREATE USER " + user + (postgres ? "" : " IDENTIFIED BY 'secret'"));
    database.execute(
        postgres
            ? "REVOKE CREATE ON SCHEMA public FROM PUBLIC"
            : "GRANT SELECT, INSERT, UPDATE, DELETE, EXECUTE ON * TO " + user);
    Locks.Builder limited = Workloads.builder().url(database.url()).credentials(user, "secret");

    assertThatThrownBy(limited::build)
        .isInstanceOf(LockUnavailableException.class)
        .hasMessageContaining("Apply " + product.dialect().folder() + "latchkey.sql");

    try (Connection owner = database.connect()) {
      product.schema().ensure(owner, Schema.Part.LOCKS);
    }
    if (postgres) {
      assertThatThrownBy(limited::build)
          .hasMessageContaining("grant SELECT, INSERT, UPDATE and DELETE");
      database.execute(
          "GRANT SELECT, INSERT, UPDATE, DELETE ON ALL TABLES IN SCHEMA public TO " + user);
    }
    Workloads.takeTurns(limited);
  }

  @ParameterizedTest
  @EnumSource(names = {"MARIADB", "MYSQL"})
  void routinesThatADumpLeftOutAreCreatedAgain(Product product) throws SQLException {
    Database database = product.empty();
    Locks.Builder builder = Workloads.builder().url(database.url());
    builder.build().close();

    for (String routine : List.of("run", "apply", "head", "run_v2", "apply_v2")) {
      database.execute("DROP PROCEDURE latchkey_" + routine);
      try (LockClient locks = builder.build();
          LockHandle held = locks.lock("a").acquire(PATIENCE)) {
        assertThat(held.isHeld()).isTrue();
      }
    }

    database.execute("DROP PROCEDURE latchkey_transaction_lock");
    try (HikariDataSource pool = database.pool(1);
        Connection transaction = database.begin()) {
      assertThat(TransactionLocks.on(pool).tryAcquire(transaction, "a", Duration.ZERO)).isTrue();
    }
  }

  @ParameterizedTest
  @EnumSource
  void theTransactionToolsCreateTheSchemaToo(Product product) {
    Database database = product.empty();
    try (HikariDataSource pool = database.pool(1, config -> config.setAutoCommit(false))) {
      FenceGuard.on(pool);
    }
    assertThat(database.number("SELECT max(version) FROM latchkey_schema")).isEqualTo(2);
  }
}
