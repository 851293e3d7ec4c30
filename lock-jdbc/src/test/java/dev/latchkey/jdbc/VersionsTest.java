package dev.latchkey.jdbc;

import static dev.latchkey.LockMode.EXCLUSIVE;
import static dev.latchkey.jdbc.BareStore.join;
import static dev.latchkey.jdbc.Workloads.PATIENCE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import dev.latchkey.jdbc.internal.dialect.Command;
import dev.latchkey.jdbc.internal.dialect.Schema;
import dev.latchkey.jdbc.internal.dialect.Sql;
import dev.latchkey.spi.Outcome;
import dev.latchkey.spi.Ticket;
import java.io.IOException;
import java.io.InputStream;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.zip.CRC32;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Clients and schemas of versions 1 and 2, in every combination. */
class VersionsTest {
  private static final String VERSION = "SELECT max(version) FROM latchkey_schema";

  // Migration tools refuse to run once a file that they have applied has changed.
  @ParameterizedTest
  @CsvSource({"POSTGRESQL, 3267943443", "MARIADB, 2219943849"})
  void theFileOfVersionOneIsFrozen(Product product, long checksum) throws IOException {
    CRC32 hash = new CRC32();
    try (InputStream file =
        Schema.class.getResourceAsStream("/" + product.dialect().folder() + "V1__latchkey.sql")) {
      hash.update(file.readAllBytes());
    }
    assertThat(hash.getValue()).isEqualTo(checksum);
  }

  @ParameterizedTest
  @EnumSource
  void aClientWorksOnVersionOneIfItMayNotAlterIt(Product product) {
    Database database = product.empty().withSchema(1);

    Workloads.takeTurns(Workloads.builder().url(database.url()));
    try (HikariDataSource pool = database.pool(4)) {
      Workloads.takeTurns(Workloads.builder().store(JdbcSettings.of(pool)));
    }

    assertThat(database.number(VERSION)).isOne();
  }

  @ParameterizedTest
  @EnumSource(names = {"MARIADB", "MYSQL"})
  void aBorrowedSessionKeepsItsOwnTimeoutOnVersionOne(Product product) throws SQLException {
    Database database = product.empty().withSchema(1);
    String timeout = "SET SESSION lock_wait_timeout = 77";
    try (HikariDataSource pool = database.pool(1, config -> config.setConnectionInitSql(timeout));
        BareStore client = new BareStore(pool, "", PATIENCE)) {
      join(client.ticket("a", EXCLUSIVE).acquire());

      try (Connection connection = pool.getConnection()) {
        assertThat(Sql.isTrue(connection, "SELECT @@lock_wait_timeout = 77")).isTrue();
      }
    }
  }

  @ParameterizedTest
  @EnumSource
  void oldAndNewClientsExcludeEachOtherAcrossAnUpgrade(Product product) throws SQLException {
    Database owner = product.empty();
    try (Connection old = owner.withSchema(1).connect()) {
      long oldToken = sendAsVersionOne(product, old, "try");

      try (BareStore client = new BareStore(owner, "")) {
        assertThat(owner.number(VERSION)).isEqualTo(2);
        Ticket ticket = client.ticket("a", EXCLUSIVE);
        assertThat(join(ticket.acquire()).kind()).isEqualTo(Outcome.Kind.QUEUED);
        assertThat(sendAsVersionOne(product, old, "check")).isEqualTo(oldToken);
        assertThat(sendAsVersionOne(product, old, "release")).isOne();

        long newToken = join(ticket.acquire()).token();
        assertThat(newToken).isGreaterThan(oldToken);
        assertThat(sendAsVersionOne(product, old, "try")).isEqualTo(Command.BUSY);
        join(ticket.release());
        assertThat(sendAsVersionOne(product, old, "try")).isGreaterThan(newToken);
      }
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"POSTGRESQL", "MARIADB"})
  void aMigrationMayApplyVersionTwoAfterAClientHas(Product product) throws SQLException {
    Database database = product.shared();
    try (Connection connection = database.connect()) {
      product.schema().ensure(connection, Schema.Part.LOCKS);
      product.schema().apply(connection, "V2__latchkey.sql");
    }
    assertThat(database.number("SELECT count(*) FROM latchkey_schema")).isEqualTo(2);
  }

  @Test
  void anUpgradeGoesToTheSchemaThatHasTheTables() {
    Database database = Product.POSTGRESQL.empty();
    database.withSchema(1);
    // The default search path puts a schema that has the user's name before "public".
    database.execute("CREATE SCHEMA " + database.user());

    new BareStore(database, "").close();

    assertThat(database.number(VERSION)).isEqualTo(2);
    assertThat(database.number("SELECT count(*) FROM pg_proc WHERE proname = 'latchkey_apply'"))
        .isOne();
  }

  @Test
  void aUserWhoWasGrantedOnlyTheRoutinesOfVersionOneKeepsUsingThem() {
    Database owner = Product.MARIADB.empty();
    Database database = owner.withSchema(2);
    owner.execute("REVOKE EXECUTE ON * FROM " + database.user());
    for (String routine : new String[] {"head", "apply", "run", "transaction_lock"}) {
      owner.execute("GRANT EXECUTE ON PROCEDURE latchkey_" + routine + " TO " + database.user());
    }

    Workloads.takeTurns(Workloads.builder().url(database.url()));
  }

  /** Sends a command for the name {@code a} as a client of version 1 does. */
  private static long sendAsVersionOne(Product product, Connection connection, String kind)
      throws SQLException {
    Sql.RowReader<Long> answer = row -> Long.valueOf(row.getString(1).strip());
    return product == Product.POSTGRESQL
        ? Sql.one(
            connection,
            "SELECT * FROM latchkey_apply_one('', 'old', 300000000, ?, 579, 'a', 'old-1', false, 0, '')",
            answer,
            kind)
        : Sql.one(
            connection,
            "CALL latchkey_run('', 300000000, ?)",
            answer,
            (Object) "%-8s00579%-64s0%020d00010000a".formatted(kind, "old-1", 0).getBytes(UTF_8));
  }
}
