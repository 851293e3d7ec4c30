package dev.latchkey.jdbc.internal.fence;

import dev.latchkey.jdbc.internal.dialect.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.OptionalLong;

/** The fence table on PostgreSQL. */
final class PostgresFence implements FenceTable {
  /** Gives the timeout that it replaces. MATERIALIZED makes the read come first. */
  private static final String LIMIT_WAIT =
      """
      WITH found AS MATERIALIZED (SELECT current_setting('lock_timeout') AS setting)
      SELECT setting, set_config('lock_timeout', ?, true) FROM found
      """;

  /** Puts the timeout back as it ends. If it fails, the rollback that must follow does that. */
  private static final String RAISE =
      """
      INSERT INTO latchkey_fence AS fence VALUES (?, ?)
      ON CONFLICT (resource) DO UPDATE SET token = greatest(fence.token, excluded.token)
      RETURNING token, set_config('lock_timeout', ?, true)
      """;

  @Override
  public long raise(Connection connection, byte[] resource, long token, int waitMillis)
      throws SQLException {
    String found = Sql.one(connection, LIMIT_WAIT, row -> row.getString(1), waitMillis + "ms");
    return Sql.one(connection, RAISE, row -> row.getLong(1), resource, token, found);
  }

  // Asks for the table first, since an error would end the caller's transaction.
  @Override
  public OptionalLong recorded(Connection connection, byte[] resource) throws SQLException {
    if (Sql.isTrue(connection, "SELECT to_regclass('latchkey_fence') IS NULL")) {
      return OptionalLong.empty();
    }
    return Sql.optionalLong(
        connection, "SELECT token FROM latchkey_fence WHERE resource = ?", (Object) resource);
  }
}
