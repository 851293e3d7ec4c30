package dev.latchkey.jdbc.internal.fence;

import dev.latchkey.jdbc.internal.dialect.Dialect;
import dev.latchkey.jdbc.internal.dialect.Schema;
import dev.latchkey.jdbc.internal.dialect.SqlErrors;
import dev.latchkey.jdbc.internal.portable.PortableFence;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.OptionalLong;

/** The table that has the largest token seen for each resource. */
public interface FenceTable {
  /** Returns the table of a connection's database, which need not exist yet. */
  static FenceTable of(Connection connection) throws SQLException {
    return switch (connection.getMetaData().getDatabaseProductName()) {
      case "PostgreSQL" -> new PostgresFence();
      case "MariaDB" -> new MySqlFence(true);
      case "MySQL" -> new MySqlFence(false);
      default -> new PortableFence(connection);
    };
  }

  /** Creates the table if it is missing and that is allowed. */
  default void prepare(Connection connection, boolean mayCreate) throws SQLException {
    new Schema(Dialect.of(connection, false), mayCreate).ensure(connection, Schema.Part.FENCE);
  }

  /**
   * Locks a resource's row and raises it to a token. The session's settings end up as they were.
   *
   * @param waitMillis how long to wait for another transaction that has the row; positive
   * @return the token now on record, which is larger than the given one if that is stale
   */
  long raise(Connection connection, byte[] resource, long token, int waitMillis)
      throws SQLException;

  /** Returns whether {@link #raise} failed because its wait ran out. */
  default boolean isTimeout(SQLException failure) {
    return SqlErrors.isLockTimeout(failure);
  }

  /** Reads a resource's token, without creating the table if it is missing. */
  OptionalLong recorded(Connection connection, byte[] resource) throws SQLException;
}
