package dev.latchkey.jdbc.internal.portable;

import dev.latchkey.jdbc.internal.dialect.Sql;
import dev.latchkey.jdbc.internal.dialect.SqlErrors;
import dev.latchkey.jdbc.internal.fence.FenceTable;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLTimeoutException;
import java.sql.SQLTransactionRollbackException;
import java.util.HexFormat;
import java.util.OptionalLong;
import java.util.Set;

/**
 * The fence guard's table. It is apart from the records, since some databases lock a whole table
 * for the caller's transaction.
 */
public final class PortableFence implements FenceTable {
  private static final String RAISE =
      "UPDATE latchkey_fence SET fence_token = ? WHERE fence_key = ? AND fence_token <= ?";
  private static final String HIGHER =
      "SELECT fence_token FROM latchkey_fence WHERE fence_key = ? AND fence_token > ?";
  private static final String INSERT =
      "INSERT INTO latchkey_fence (fence_key, fence_token) VALUES (?, ?)";

  /** A wait that ran out, where that is no SQLTimeoutException: Derby, Db2, SQL Server. */
  private static final Set<String> TIMEOUT_STATES = Set.of("40XL1", "57014", "HY008");

  /** For a plain read, on a database whose readers wait for writers. */
  private static final int READ_SECONDS = 10;

  private final String product;

  public PortableFence(Connection connection) throws SQLException {
    product = connection.getMetaData().getDatabaseProductName();
  }

  @Override
  public void prepare(Connection connection, boolean mayCreate) throws SQLException {
    Vendor vendor = Vendor.of(connection);
    new Table(
            "latchkey_fence",
            "fence_key",
            "fence_key %s NOT NULL, fence_token %s NOT NULL"
                .formatted(vendor.keyType(), vendor.tokenType()),
            "(fence_key, fence_token) VALUES ('test', 0)")
        .ensure(connection, mayCreate);
  }

  @Override
  @SuppressWarnings("try") // A resource, so that a failure to restore hides no other failure.
  public long raise(Connection connection, byte[] resource, long token, int waitMillis)
      throws SQLException {
    if (!isH2()) {
      int seconds = (int) ((waitMillis + 999L) / 1000);
      return raiseKey(new Statements(connection, seconds), hash(resource), token);
    }
    int found = Sql.one(connection, "SELECT LOCK_TIMEOUT()", row -> row.getInt(1));
    Sql.execute(connection, "SET LOCK_TIMEOUT " + waitMillis);
    try (Sql.Cleanup restore = () -> Sql.execute(connection, "SET LOCK_TIMEOUT " + found)) {
      return raiseKey(new Statements(connection, 0), hash(resource), token);
    }
  }

  @Override
  public boolean isTimeout(SQLException failure) {
    return failure instanceof SQLTimeoutException
        || TIMEOUT_STATES.contains(String.valueOf(failure.getSQLState()));
  }

  @Override
  public OptionalLong recorded(Connection connection, byte[] resource) throws SQLException {
    try {
      return new Statements(connection, isH2() ? 0 : READ_SECONDS).higher(hash(resource), 0);
    } catch (SQLException e) {
      if (SqlErrors.concernsSchema(e) && !isListed(connection)) {
        return OptionalLong.empty();
      }
      throw e;
    }
  }

  // Only a write can let a token pass, since a read might answer from an older snapshot.
  private long raiseKey(Statements statements, String key, long token) throws SQLException {
    // If another transaction inserts the row first, the second round finds it.
    for (int round = 0; round < 2; round++) {
      if (statements.update(RAISE, token, key, token) == 1) {
        return token;
      }
      OptionalLong higher = statements.higher(key, token);
      if (higher.isPresent()) {
        return higher.getAsLong();
      }
      if (Table.insert(statements.connection(), same -> statements.update(INSERT, key, token))) {
        return token;
      }
      // Under XACT_ABORT, the failed insert has rolled back all of the caller's transaction.
      if (product.equals("Microsoft SQL Server")) {
        break;
      }
    }
    throw new SQLTransactionRollbackException(
        "Another transaction has just created this resource's fence; roll back and try again",
        "40001");
  }

  /** On H2 a statement's timeout stays on the session, and does not end a wait for a row. */
  private boolean isH2() {
    return product.equals("H2");
  }

  /** Tells a table that this user may not read from one that is missing. */
  private static boolean isListed(Connection connection) throws SQLException {
    String name =
        connection.getMetaData().storesUpperCaseIdentifiers() ? "LATCHKEY_FENCE" : "latchkey_fence";
    try (ResultSet tables =
        connection.getMetaData().getTables(null, connection.getSchema(), name, null)) {
      return tables.next();
    }
  }

  // A collation may equate names that differ in case, accents or trailing spaces.
  private static String hash(byte[] resource) {
    try {
      return HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(resource));
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException("Every Java platform has SHA-256", e);
    }
  }

  /** Runs statements with a timeout, unless that is zero. */
  private record Statements(Connection connection, int seconds) {
    int update(String sql, Object... values) throws SQLException {
      try (PreparedStatement statement = connection.prepareStatement(sql)) {
        return bind(statement, values).executeUpdate();
      }
    }

    OptionalLong higher(String key, long token) throws SQLException {
      try (PreparedStatement statement = connection.prepareStatement(HIGHER);
          ResultSet row = bind(statement, key, token).executeQuery()) {
        return row.next() ? OptionalLong.of(row.getLong(1)) : OptionalLong.empty();
      }
    }

    private PreparedStatement bind(PreparedStatement statement, Object... values)
        throws SQLException {
      if (seconds > 0) {
        statement.setQueryTimeout(seconds);
      }
      return Sql.bind(statement, values);
    }
  }
}
