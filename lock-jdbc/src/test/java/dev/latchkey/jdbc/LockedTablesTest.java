package dev.latchkey.jdbc;

import static dev.latchkey.LockMode.EXCLUSIVE;
import static dev.latchkey.jdbc.Workloads.PATIENCE;
import static dev.latchkey.jdbc.Workloads.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import dev.latchkey.jdbc.internal.dialect.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletionStage;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A backup or a migration keeps whole tables locked for longer than a client waits. */
class LockedTablesTest {
  private static final Duration STORE_TIMEOUT = Duration.ofSeconds(2);

  @ParameterizedTest
  @CsvSource({
    "POSTGRESQL, 1, LOCK TABLE latchkey_request",
    "MYSQL, 1, FLUSH TABLES WITH READ LOCK",
    "MYSQL, 2, FLUSH TABLES WITH READ LOCK",
    "MARIADB, 2, LOCK TABLES latchkey_request WRITE"
  })
  void aCallThatHasFailedIsOverOnTheServerToo(Product product, int version, String lock)
      throws SQLException {
    Database owner = product.empty();
    Database database = owner.withSchema(version);
    try (HikariDataSource pool = database.pool(4);
        BareStore client = new BareStore(pool, "", STORE_TIMEOUT);
        Connection backup = owner.begin()) {
      Sql.execute(backup, lock);

      CompletionStage<?> acquire = client.ticket("a", EXCLUSIVE).acquire();
      CompletionStage<?> inspect = client.store.inspect("a", 1);

      for (CompletionStage<?> call : List.of(acquire, inspect)) {
        assertThat(call.handle((answer, failure) -> failure)).succeedsWithin(PATIENCE);
      }
      assertThat(acquire).isCompletedExceptionally();
      if (product != Product.POSTGRESQL) {
        // Only the server's own timeout ends the wait on MySQL. MariaDB also sees a client leave.
        assertThat(acquire)
            .failsWithin(PATIENCE)
            .withThrowableThat()
            .withMessageContaining("Lock wait");
      }
      eventually(() -> owner.blockedSessions() == 0);
    }
    assertThat(owner.entries("")).isZero();
  }
}
