package dev.latchkey.spring.internal.advice;

import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Optional;
import org.springframework.jdbc.datasource.ConnectionHolder;

/** Finds a transaction that goes on reading the database as it was before the lock. */
final class OpenSnapshot {
  private static final String TRANSACTION_IN_PROGRESS = "25001";

  private OpenSnapshot() {}

  /** Returns the cause and the cure, if this resource of the thread is in such a transaction. */
  static Optional<String> in(Object resource) {
    if (!(resource instanceof ConnectionHolder holder) || holder.getConnectionHandle() == null) {
      return Optional.empty();
    }
    try {
      return hasSnapshot(holder.getConnection())
          ? Optional.of(
              "It was entered in a transaction above READ COMMITTED, which reads the database as it was"
                  + " before the lock. Put @Locked on the method that begins the transaction, make"
                  + " this one REQUIRES_NEW, or give the caller isolation = READ_COMMITTED.")
          : Optional.empty();
    } catch (SQLException broken) {
      // The method's own first statement will say what is wrong with the connection.
      return Optional.empty();
    }
  }

  private static boolean hasSnapshot(Connection connection) throws SQLException {
    if (connection.getAutoCommit()) {
      return false;
    }
    int isolation = connection.getTransactionIsolation();
    if (isolation < Connection.TRANSACTION_REPEATABLE_READ) {
      return false;
    }
    // Elsewhere this level is asked for, and no query can tell without beginning the snapshot.
    if (!connection.getMetaData().getDatabaseProductName().matches("MySQL|MariaDB")) {
      return true;
    }
    // There, SERIALIZABLE locks what it reads and has no snapshot.
    return isolation == Connection.TRANSACTION_REPEATABLE_READ && hasUsedATable(connection);
  }

  /** MySQL and MariaDB refuse this statement, which changes nothing, once a table has been used. */
  private static boolean hasUsedATable(Connection connection) {
    try (Statement statement = connection.createStatement()) {
      statement.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ");
      return false;
    } catch (SQLException e) {
      return TRANSACTION_IN_PROGRESS.equals(e.getSQLState());
    }
  }
}
