package dev.latchkey.servers;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SingleServerTest {
  private static final String PASSWORD = "it's a \"secret\"";

  @Test
  void redisKeepsItsDataUntilWiped() {
    try (RedisServer redis = new RedisServer().withUser("app", PASSWORD).withAppendOnly().start()) {
      redis.command("SET", "k", "é");
      assertThatThrownBy(redis::wipe).hasMessageContaining("before wiping");

      redis.kill();
      assertThat(redis.start().command("GET", "k")).isEqualTo("é");

      redis.kill();
      redis.wipe();
      assertThat(redis.start().command("GET", "k")).isNull();
    }
  }

  @Test
  void frozenServerAnswersOnlyOnceThawed() throws IOException {
    try (RedisServer redis = new RedisServer().start();
        Socket socket = redis.connect(Duration.ofMillis(200))) {
      redis.freeze();
      assertThatThrownBy(() -> Resp.exchange(socket, "PING"))
          .isInstanceOf(SocketTimeoutException.class);

      redis.thaw();
      assertThat(redis.command("PING")).isEqualTo("PONG");
    }
  }

  @Test
  void postgresKeepsItsDataBehindPgBouncer() throws SQLException {
    try (PostgresServer postgres = new PostgresServer().withPassword(PASSWORD).start();
        PgBouncer pooler = new PgBouncer(postgres).start()) {
      assertSurvivesKill(postgres, pooler.url());
    }
  }

  @Test
  void mySqlKeepsItsDataForEitherDriver() throws SQLException {
    try (MySqlServer mysql = new MySqlServer().withPassword(PASSWORD).start()) {
      assertSurvivesKill(mysql, mysql.mysqlUrl());
    }
  }

  @Test
  void failedStartShowsTheLog() {
    try (RedisServer redis = new RedisServer().withArguments("--no-such-setting", "1")) {
      assertThatThrownBy(redis::start).hasMessageContainingAll("did not start", "no-such-setting");
    }
  }

  @Test
  void missingBinaryNamesWhatToInstall(@TempDir Path empty) {
    var program = new Program(List.of("etcd"), "apt-get install etcd-server", "etcd", false);

    assertThatThrownBy(() -> program.launcher(new SearchPath(List.of(empty)), () -> false))
        .hasMessageContainingAll("apt-get install etcd-server", "LATCHKEY_SERVER_PATH", "Docker");
  }

  private static void assertSurvivesKill(TestServer server, String readUrl) throws SQLException {
    try (Connection connection = DriverManager.getConnection(server.url())) {
      connection.createStatement().execute("CREATE TABLE kept AS SELECT 7 AS n");
    }
    server.kill();
    server.start();
    try (Connection connection = DriverManager.getConnection(readUrl);
        ResultSet rows = connection.createStatement().executeQuery("SELECT n FROM kept")) {
      assertThat(rows.next()).isTrue();
      assertThat(rows.getInt(1)).isEqualTo(7);
    }
  }
}
