package dev.latchkey.jdbc.internal.portable;

import dev.latchkey.jdbc.internal.dialect.Sql;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLTransactionRollbackException;
import java.util.HexFormat;

/**
 * The fence guard's table. It is apart from the records, since some databases lock a whole table
 * for the caller's transaction.
 */
public final class PortableFence {
  private static final String RAISE =
      "UPDATE latchkey_fence SET fence_token = ? WHERE fence_key = ? AND fence_token <= ?";
  private static final String HIGHER =
      "SELECT 1 FROM latchkey_fence WHERE fence_key = ? AND fence_token > ?";
  private static final String INSERT =
      "INSERT INTO latchkey_fence (fence_key, fence_token) VALUES (?, ?)";

  private PortableFence() {}

  /** Creates the table if it is missing and that is allowed. */
  public static void prepare(Connection connection, boolean mayCreate) throws SQLException {
    Vendor vendor = Vendor.of(connection);
    new Table(
            "latchkey_fence",
            "fence_key",
            "fence_key %s NOT NULL, fence_token %s NOT NULL"
                .formatted(vendor.keyType(), vendor.tokenType()),
            "(fence_key, fence_token) VALUES ('test', 0)")
        .ensure(connection, mayCreate);
  }

  /**
   * Locks a resource's fence and raises it to a token. Returns false if it was higher. Only a write
   * can let a token pass, since a read might answer from the transaction's older snapshot.
   */
  public static boolean raise(Connection connection, byte[] resource, long token)
      throws SQLException {
    String key = hash(resource);
    // If another transaction inserts the row first, the second round finds it.
    for (int round = 0; round < 2; round++) {
      if (Sql.update(connection, RAISE, token, key, token) == 1) {
        return true;
      }
      if (!Sql.all(connection, HIGHER, row -> true, key, token).isEmpty()) {
        return false;
      }
      if (Table.insert(connection, session -> Sql.update(session, INSERT, key, token))) {
        return true;
      }
      // Under XACT_ABORT, the failed insert has rolled back all of the caller's transaction.
      if (connection.getMetaData().getDatabaseProductName().equals("Microsoft SQL Server")) {
        break;
      }
    }
    throw new SQLTransactionRollbackException(
        "Another transaction has just created this resource's fence; roll back and try again",
        "40001");
  }

  // A collation may equate names that differ in case, accents or trailing spaces.
  private static String hash(byte[] resource) {
    try {
      return HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(resource));
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException("Every Java platform has SHA-256", e);
    }
  }
}
