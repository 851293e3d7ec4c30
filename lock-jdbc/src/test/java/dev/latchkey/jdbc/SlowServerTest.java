package dev.latchkey.jdbc;

import static dev.latchkey.LockMode.EXCLUSIVE;
import static dev.latchkey.jdbc.BareStore.join;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.zaxxer.hikari.HikariDataSource;
import dev.latchkey.jdbc.internal.dialect.Sql;
import dev.latchkey.spi.Ticket;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A server that is merely slow is given no extra work. */
class SlowServerTest {
  @Test
  void aBatchThatTheServerIsWorkingOnIsNotSentAgain() {
    Database database = withSlowRenewals();
    try (BareStore client = new BareStore(database, "", Duration.ofSeconds(3))) {
      List<Ticket> holds = IntStream.range(0, 5).mapToObj(i -> hold(client, "n" + i)).toList();

      // The first leaves alone. The other four take twice as long as the client is patient.
      renewAll(holds.stream());

      // This waits for a copy that has the buckets.
      database.number("SELECT sum(last_token > 0) FROM latchkey_bucket FOR UPDATE");
      assertThat(renewalsApplied(database)).isBetween(5L, 7L);
    }
  }

  @Test
  void repeatsOfARenewalThatHasNotLeftGoAsOne() {
    Database database = withSlowRenewals();
    try (BareStore client = new BareStore(database, "")) {
      Ticket ahead = hold(client, "ahead");
      Ticket behind = hold(client, "behind");

      renewAll(Stream.of(ahead, behind, behind, behind));
      assertThat(renewalsApplied(database)).isEqualTo(2);

      renewAll(Stream.of(behind, behind));
      assertThat(renewalsApplied(database)).as("one that has left is not shared").isEqualTo(4);
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"MARIADB", "MYSQL"})
  void aLockTimeoutCostsNoConnection(Product product) throws SQLException {
    Database database = product.shared();
    String namespace = Database.unique();
    try (HikariDataSource pool = database.pool(1);
        BareStore client = new BareStore(pool, namespace, Workloads.PATIENCE);
        Connection slowBatch = database.begin()) {
      Ticket held = hold(client, "a");
      String found = session(pool);
      Database.lockBucket(slowBatch, namespace, "a");

      assertThatThrownBy(() -> join(held.renew())).hasMessageContaining("Lock wait");

      assertThat(session(pool)).isEqualTo(found);
    }
  }

  /** Returns a database where each renewal is counted and takes 300 ms, and nothing expires. */
  private static Database withSlowRenewals() {
    Database database = Product.MARIADB.empty();
    database.withSchema(2);
    database.execute("CREATE TABLE renewed (slept INT)");
    database.execute(
        """
        CREATE TRIGGER lasting BEFORE INSERT ON latchkey_request FOR EACH ROW
          SET NEW.expires_at = NEW.expires_at * 2
        """);
    database.execute(
        """
        CREATE TRIGGER slow BEFORE UPDATE ON latchkey_request FOR EACH ROW BEGIN
          SET NEW.expires_at = OLD.expires_at, @slept = SLEEP(0.3);
          INSERT INTO renewed VALUES (@slept);
        END
        """);
    return database;
  }

  private static long renewalsApplied(Database database) {
    return database.number("SELECT count(*) FROM renewed");
  }

  private static Ticket hold(BareStore client, String name) {
    Ticket ticket = client.ticket(name, EXCLUSIVE);
    join(ticket.acquire());
    return ticket;
  }

  private static void renewAll(Stream<Ticket> holds) {
    assertThat(holds.map(Ticket::renew).toList()).noneMatch(renewal -> join(renewal).isGone());
  }

  private static String session(HikariDataSource pool) throws SQLException {
    try (Connection connection = pool.getConnection()) {
      return Sql.one(
          connection,
          "SELECT concat_ws(' ', connection_id(), @@innodb_lock_wait_timeout, @@lock_wait_timeout)",
          row -> row.getString(1));
    }
  }
}
