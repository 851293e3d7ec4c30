package dev.latchkey.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.zaxxer.hikari.HikariDataSource;
import dev.latchkey.StaleTokenException;
import dev.latchkey.jdbc.internal.dialect.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLTimeoutException;
import java.sql.Statement;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The guard's wait and its record, on every kind of database. */
@Execution(ExecutionMode.CONCURRENT)
@Timeout(45) // Below any of these databases' own limits on a wait.
class FenceWaitTest {
  static Stream<Enum<?>> kinds() {
    return Stream.concat(Stream.of(Product.values()), Stream.of(Engine.values()));
  }

  @ParameterizedTest
  @MethodSource("kinds")
  void aTransactionThatStaysOpenFailsTheNextHolderAndLeavesItsSessionAlone(Enum<?> kind)
      throws SQLException {
    Database database = empty(kind);
    if (kind == Engine.DERBY) {
      // It obeys no statement's timeout while it waits for a row.
      database.execute(
          "CALL SYSCS_UTIL.SYSCS_SET_DATABASE_PROPERTY('derby.locks.waitTimeout', '1')");
    }
    try (HikariDataSource pool = database.pool(2);
        Connection hung = pool.getConnection()) {
      assertThat(FenceGuard.recordedToken(hung, "old")).isEmpty();
      assertThatThrownBy(() -> FenceGuard.on(JdbcSettings.of(pool).withoutCreating()))
          .hasMessageContaining("latchkey_fence");
      FenceGuard guard = FenceGuard.on(pool);
      try (Connection next = pool.getConnection()) {
        hung.setAutoCommit(false);
        next.setAutoCommit(false);
        String settings = timeouts(kind, next);
        guard.check(next, "old", 1, ChronoUnit.FOREVER.getDuration());
        assertThat(timeouts(kind, next)).isEqualTo(settings);
        next.commit();

        // The wait is for an update of one resource's row, and for the insert of the other's.
        for (String resource : new String[] {"old", "new"}) {
          guard.check(hung, resource, 7);
          if (kind == Engine.HSQLDB) {
            continue; // It has no way to limit a wait for a row.
          }
          assertThatThrownBy(() -> guard.check(next, resource, 8, Duration.ZERO))
              .isInstanceOf(SQLTimeoutException.class)
              .hasMessageContainingAll(resource, "an earlier holder's transaction is still open");
          next.rollback();
          assertThat(timeouts(kind, next)).isEqualTo(settings);
          next.rollback();
        }
        hung.commit();

        assertThat(FenceGuard.recordedToken(next, "new")).hasValue(7);
        assertThat(FenceGuard.recordedToken(next, "other")).isEmpty();
        assertThatExceptionOfType(StaleTokenException.class)
            .isThrownBy(() -> guard.check(next, "old", 6))
            .satisfies(stale -> assertThat(stale.recordedToken()).hasValue(7));
        guard.check(next, "old", 8);
        next.rollback();
      }
    }
  }

  private static Database empty(Enum<?> kind) {
    return kind instanceof Product product ? product.empty() : ((Engine) kind).bare();
  }

  private static String timeouts(Enum<?> kind, Connection connection) throws SQLException {
    String query =
        switch (kind.name()) {
          case "POSTGRESQL" -> "SHOW lock_timeout";
          case "H2" -> "SELECT LOCK_TIMEOUT()";
          case "HSQLDB", "DERBY" -> "VALUES 0";
          default -> "SELECT concat(@@innodb_lock_wait_timeout, ' ', @@lock_wait_timeout)";
        };
    try (Statement statement = connection.createStatement()) {
      return Sql.one(connection, query, row -> row.getString(1)) + statement.getQueryTimeout();
    }
  }
}
