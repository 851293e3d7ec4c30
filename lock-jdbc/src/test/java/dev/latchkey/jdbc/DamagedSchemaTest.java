package dev.latchkey.jdbc;

import static dev.latchkey.jdbc.ConnectTest.assertRefused;
import static dev.latchkey.jdbc.Workloads.PATIENCE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.zaxxer.hikari.HikariDataSource;
import dev.latchkey.LockClient;
import dev.latchkey.LockHandle;
import dev.latchkey.Locks;
import dev.latchkey.jdbc.internal.dialect.Sql;
import java.io.IOException;
import java.io.InputStream;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** A schema of which some part has gone is repaired where the user may, and explained where not. */
class DamagedSchemaTest {
  private static final List<String> TABLES =
      List.of("bucket", "request", "claim", "fence", "schema");

  @ParameterizedTest
  @EnumSource(names = {"POSTGRESQL", "MARIADB"})
  void aRunningClientAndANewOneCreateDroppedTablesAgain(Product product) {
    Database database = product.empty();
    Locks.Builder builder = Workloads.builder().url(database.url());
    try (LockClient running = builder.build()) {
      TABLES.forEach(table -> database.execute("DROP TABLE latchkey_" + table));
      assertLocks(running);
    }
    TABLES.forEach(table -> database.execute("DROP TABLE latchkey_" + table));

    try (LockClient later = builder.build()) {
      assertLocks(later);
    }
    assertThat(database.number("SELECT max(version) FROM latchkey_schema")).isEqualTo(2);
  }

  @ParameterizedTest
  @CsvSource({
    "POSTGRESQL, TABLE latchkey_claim",
    "POSTGRESQL, FUNCTION latchkey_apply",
    "POSTGRESQL, PROCEDURE latchkey_run",
    "MARIADB, TABLE latchkey_claim"
  })
  void aRepairKeepsHoldsAndOnlyTheOwnerMakesIt(Product product, String object) {
    Database owner = product.empty();
    Locks.Builder limited = Workloads.builder().url(owner.withSchema(2).url());
    try (LockClient running = limited.build();
        LockHandle held = running.lock("held").acquire(PATIENCE)) {
      owner.execute("DROP " + object);
      String missing = "does not find " + object.split(" ", 2)[1];

      assertRefused(limited, missing + ", and may not create");
      assertRefused(
          Locks.builder().url(owner.url() + "&create=no"), missing + ", and create=false");
      try (LockClient repairer = limited.url(owner.url()).build()) {
        assertLocks(repairer);
        assertThat(repairer.lock("held").tryAcquire(Duration.ZERO)).isEmpty();
      }
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"POSTGRESQL", "MARIADB"})
  void theToolsCreateADroppedFenceAgain(Product product) throws SQLException {
    Database database = product.empty();
    database.withSchema(2);
    database.execute("DROP TABLE latchkey_fence");

    try (HikariDataSource pool = database.pool(1);
        Connection transaction = database.begin()) {
      assertThatThrownBy(() -> FenceGuard.on(JdbcSettings.of(pool).withoutCreating()))
          .hasMessageContaining("does not find latchkey_fence");
      FenceGuard.on(pool).check(transaction, "a", 1);
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"POSTGRESQL", "MARIADB"})
  void anAlteredTableIsNotBlamedOnRights(Product product) {
    Database database = product.empty();
    database.withSchema(2);
    database.execute("ALTER TABLE latchkey_bucket DROP COLUMN last_token");

    assertRefused(Locks.builder().url(database.url()), "have been altered");
  }

  @Test
  void theAdvisedFileCanBeAppliedTwice() throws IOException, SQLException {
    Database database = Product.POSTGRESQL.empty();
    try (InputStream file = getClass().getResourceAsStream("postgresql/latchkey.sql");
        Connection connection = database.connect()) {
      String script = new String(file.readAllBytes(), UTF_8);
      Sql.execute(connection, script);
      Sql.execute(connection, script);
    }

    try (LockClient locks = Locks.connect(database.url() + "&create=false")) {
      assertLocks(locks);
    }
    assertThat(database.number("SELECT max(version) FROM latchkey_schema")).isEqualTo(2);
  }

  @Test
  void aRepairGoesToTheSchemaThatHasTheRest() {
    Database database = Product.POSTGRESQL.empty();
    database.withSchema(2);
    database.execute("CREATE SCHEMA app");
    database.execute("DROP TABLE latchkey_schema, latchkey_claim");

    Locks.connect(database.url() + "&currentSchema=app,public").close();

    assertThat(database.number("SELECT count(*) FROM pg_tables WHERE schemaname = 'app'")).isZero();
  }

  @ParameterizedTest
  @EnumSource
  void withoutCreatingNothingIsCreatedOrUpgraded(Product product) {
    Database database = product.empty();
    try (HikariDataSource pool = database.pool(2)) {
      JdbcSettings settings = JdbcSettings.of(pool).withoutCreating();
      assertRefused(Locks.builder().store(settings), "latchkey.sql");
      assertThatThrownBy(() -> TransactionLocks.on(settings)).hasMessageContaining("latchkey.sql");

      database.withSchema(1);
      try (LockClient locks = Locks.builder().store(settings).build()) {
        assertLocks(locks);
      }
    }
    assertThat(database.number("SELECT max(version) FROM latchkey_schema")).isOne();
  }

  private static void assertLocks(LockClient locks) {
    try (LockHandle held = locks.lock("a").acquire(PATIENCE)) {
      assertThat(held.isHeld()).isTrue();
    }
    assertThat(locks.tryClaim(Database.unique(), PATIENCE)).isTrue();
  }
}
