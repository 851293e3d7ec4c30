package dev.latchkey.examples.inventory;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;

import dev.latchkey.jdbc.FenceGuard;
import dev.latchkey.servers.MySqlServer;
import dev.latchkey.servers.PostgresServer;
import dev.latchkey.servers.RedisServer;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Map;
import java.util.stream.LongStream;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.jdbc.datasource.DriverManagerDataSource;

/** Two instances start together on a new database, and sell from it. */
class InventoryIT {
  private static final long UNITS = 60;
  private static final long BUYERS = 100;

  @TempDir Path logs;

  @Test
  void oversellsNothingFromPostgresWithLocksOnRedis() throws Exception {
    try (PostgresServer database = new PostgresServer().start();
        RedisServer redis = new RedisServer().start()) {
      sellOut(database.url(), "--latchkey.url=" + redis.url());
    }
  }

  @Test
  void oversellsNothingFromMariaDbWithLocksInTheSameDatabase() throws Exception {
    try (MySqlServer database = new MySqlServer().start()) {
      sellOut(database.url(), "--latchkey.use=datasource");
    }
  }

  private void sellOut(String databaseUrl, String lockStore) throws Exception {
    String sku = "kettle";
    try (Instance one = new Instance(lockStore, databaseUrl, logs.resolve("one.log"));
        Instance two = new Instance(lockStore, databaseUrl, logs.resolve("two.log"))) {
      one.awaitStart();
      two.awaitStart();
      String item = "/stock/" + sku;
      assertThat(one.send("PUT", item + "?units=" + UNITS).join().statusCode()).isEqualTo(204);
      assertThat(two.send("GET", item).join().body()).isEqualTo("" + UNITS);

      var sales =
          LongStream.range(0, BUYERS)
              .mapToObj(buyer -> (buyer % 2 == 0 ? one : two).send("POST", item + "/sales"))
              .toList();
      Map<Integer, Long> statuses =
          sales.stream().collect(groupingBy(sale -> sale.join().statusCode(), counting()));

      // The guard alone would turn a race into 503s. None means that the lock kept the order.
      assertThat(statuses)
          .as(one.log() + two.log())
          .isEqualTo(Map.of(201, UNITS, 409, BUYERS - UNITS));
      assertThat(two.send("GET", item).join().body()).isEqualTo("0");
      assertThat(
              two.send("GET", "/actuator/metrics/latchkey.wait?tag=group:sku").join().statusCode())
          .isEqualTo(200);

      assertThat(one.log() + two.log()).doesNotContain("can lose another holder's writes");

      overtake(databaseUrl, sku);
      assertThat(one.send("PUT", item + "?units=1").join().statusCode()).isEqualTo(503);
      assertThat(two.send("GET", item).join().body()).isEqualTo("0");
    }
  }

  /** Passes the guard as a later holder would, so that the instances' tokens are stale. */
  private static void overtake(String databaseUrl, String sku) throws SQLException {
    DataSource database = new DriverManagerDataSource(databaseUrl);
    try (Connection connection = database.getConnection()) {
      connection.setAutoCommit(false);
      FenceGuard.on(database).check(connection, "sku:" + sku, Long.MAX_VALUE);
      connection.commit();
    }
  }
}
