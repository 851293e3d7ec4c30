package dev.latchkey.servers;

import static org.assertj.core.api.Assertions.assertThat;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;

class PostgresPairTest {
  private static final String WAITING =
      "SELECT count(*) FROM pg_stat_activity WHERE wait_event = 'SyncRep'";

  @Test
  void aCommitWaitsForTheStandbyAndSurvivesItsPromotion() throws Exception {
    try (PostgresPair pair =
        new PostgresPair().withEach(node -> node.withPassword("it's a \"secret\"")).start()) {
      pair.isolateStandby();
      var commit = new FutureTask<>(() -> execute(pair, "CREATE TABLE kept AS SELECT 7"));
      new Thread(commit).start();
      Wait.until("the commit to wait", () -> pair.primary().sql(WAITING).equals("1"));
      pair.heal();
      commit.get();

      PostgresServer former = pair.primary();
      pair.failover();
      execute(pair, "INSERT INTO kept VALUES (8)");
      assertThat(pair.start().standby()).isSameAs(former);
      Wait.until("both rows", () -> former.sql("SELECT * FROM kept").equals("7\n8"));

      pair.kill();
      pair.wipe();
      assertThat(pair.start().standby().sql("SELECT to_regclass('kept') IS NULL")).isEqualTo("t");
    }
  }

  private static boolean execute(PostgresPair pair, String sql) throws SQLException {
    try (Connection connection = DriverManager.getConnection(pair.url())) {
      return connection.createStatement().execute(sql);
    }
  }
}
