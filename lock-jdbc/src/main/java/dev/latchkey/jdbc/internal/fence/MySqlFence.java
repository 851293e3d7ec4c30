package dev.latchkey.jdbc.internal.fence;

import dev.latchkey.jdbc.internal.dialect.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.OptionalLong;

/**
 * The fence table on MySQL and MariaDB.
 *
 * @param hasSetStatement whether one statement can have its own timeouts, as on MariaDB
 */
record MySqlFence(boolean hasSetStatement) implements FenceTable {
  private static final int NO_SUCH_TABLE = 1146;
  private static final String READ = "SELECT token FROM latchkey_fence WHERE resource = ?";
  private static final String RAISE =
      "INSERT INTO latchkey_fence VALUES (?, ?) ON DUPLICATE KEY UPDATE token = GREATEST(token, ?)";

  @Override
  @SuppressWarnings("try") // A resource, so that a failure to restore hides no other failure.
  public long raise(Connection connection, byte[] resource, long token, int waitMillis)
      throws SQLException {
    long seconds = (waitMillis + 999L) / 1000;
    String limits = timeouts(seconds, seconds);
    if (hasSetStatement) {
      Sql.update(connection, "SET STATEMENT " + limits + " FOR " + RAISE, resource, token, token);
    } else {
      String found =
          Sql.one(
              connection,
              "SELECT @@SESSION.innodb_lock_wait_timeout, @@SESSION.lock_wait_timeout",
              row -> timeouts(row.getLong(1), row.getLong(2)));
      Sql.execute(connection, "SET SESSION " + limits);
      try (Sql.Cleanup restore = () -> Sql.execute(connection, "SET SESSION " + found)) {
        Sql.update(connection, RAISE, resource, token, token);
      }
    }
    // A plain read could answer from the transaction's older snapshot.
    return Sql.one(connection, READ + " FOR UPDATE", row -> row.getLong(1), (Object) resource);
  }

  @Override
  public OptionalLong recorded(Connection connection, byte[] resource) throws SQLException {
    try {
      return Sql.optionalLong(connection, READ, (Object) resource);
    } catch (SQLException e) {
      if (e.getErrorCode() == NO_SUCH_TABLE) {
        return OptionalLong.empty();
      }
      throw e;
    }
  }

  private static String timeouts(long rowSeconds, long tableSeconds) {
    return "innodb_lock_wait_timeout = " + rowSeconds + ", lock_wait_timeout = " + tableSeconds;
  }
}
