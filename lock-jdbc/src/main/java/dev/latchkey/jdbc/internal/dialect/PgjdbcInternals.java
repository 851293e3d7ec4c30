package dev.latchkey.jdbc.internal.dialect;

import java.sql.Connection;
import java.sql.Driver;
import java.sql.SQLException;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.postgresql.core.BaseConnection;
import org.postgresql.core.QueryExecutor;
import org.postgresql.core.TransactionState;

/** Every use of what PostgreSQL's driver does not promise to keep. Fits {@link #OLDEST} to 42.7. */
public final class PgjdbcInternals {
  /** Older versions cannot send an array of byte arrays. */
  static final String OLDEST = "42.2.15";

  /** An application on another database may exclude this driver from its dependencies. */
  private static final boolean IS_PRESENT =
      Sql.class.getClassLoader().getResource("org/postgresql/core/BaseConnection.class") != null;

  private final QueryExecutor executor;

  private PgjdbcInternals(QueryExecutor executor) {
    this.executor = executor;
  }

  /** Returns the internals of a connection, or null if it is another driver's. */
  public static @Nullable PgjdbcInternals of(Connection connection) throws SQLException {
    return IS_PRESENT && connection.isWrapperFor(BaseConnection.class)
        ? new PgjdbcInternals(connection.unwrap(BaseConnection.class).getQueryExecutor())
        : null;
  }

  /** Returns the name of {@link PromptSockets}, if the driver can load that class. */
  public static Optional<String> socketFactory(Driver driver) {
    return Optional.of(PromptSockets.class.getName())
        .filter(name -> driver.getClass().getClassLoader() == PromptSockets.class.getClassLoader());
  }

  /** Cancels the statement in progress, even if the connection has been closed. */
  public void cancel() throws SQLException {
    executor.sendQueryCancel();
  }

  /** Sees also a transaction begun by a plain BEGIN, after which JDBC still says "auto-commit". */
  public boolean isInTransaction() {
    return executor.getTransactionState() != TransactionState.IDLE;
  }
}
