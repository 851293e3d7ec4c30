package dev.latchkey.examples.provider;

import dev.latchkey.servers.PostgresServer;
import dev.latchkey.spi.record.RecordLocks;
import dev.latchkey.tck.LockTck;
import dev.latchkey.tck.ServerFixtures;
import dev.latchkey.tck.StoreFixture;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;

class TinyTckTest extends LockTck {
  private static final String DELETE =
      "WITH gone AS (DELETE FROM tiny_record WHERE key = ? RETURNING key) SELECT count(*) FROM gone";
  private static final String COUNT = "SELECT count(*) FROM tiny_record WHERE starts_with(key, ?)";

  private final PostgresServer server = new PostgresServer();

  @Override
  protected StoreFixture fixture() {
    return ServerFixtures.of("tiny://latchkey@" + server.address() + "/latchkey", server)
        .withDeletion((namespace, name) -> count(DELETE, RecordLocks.keyOf(namespace, name)))
        .withEntryCount(namespace -> count(COUNT, RecordLocks.prefixOf(namespace)));
  }

  private long count(String sql, String key) {
    try (Connection connection = DriverManager.getConnection(server.url());
        PreparedStatement statement = connection.prepareStatement(sql)) {
      statement.setString(1, key);
      ResultSet row = statement.executeQuery();
      row.next();
      return row.getLong(1);
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }
}
