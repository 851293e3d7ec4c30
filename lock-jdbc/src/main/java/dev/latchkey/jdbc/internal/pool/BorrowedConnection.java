package dev.latchkey.jdbc.internal.pool;

import dev.latchkey.internal.support.Versions;
import dev.latchkey.jdbc.internal.dialect.MySqlDialect;
import dev.latchkey.jdbc.internal.dialect.PgjdbcInternals;
import dev.latchkey.jdbc.internal.dialect.Sql;
import dev.latchkey.jdbc.internal.dialect.SqlErrors;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicReference;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/**
 * One piece of work on a borrowed connection, in auto-commit mode and with a bounded wait for the
 * network. Afterwards the connection is exactly as it was found, or it has been aborted.
 */
final class BorrowedConnection {
  /**
   * How much longer than its limit a PostgreSQL call waits for the network, so that its cancel
   * arrives first. PgBouncer ignores the cancel of a client that has disconnected.
   */
  static final Duration CANCEL_GRACE = Duration.ofMillis(500);

  private final Pool pool;
  private final Connection connection;
  private final Duration limit;
  private final long startNanos = System.nanoTime();

  /** Null on other databases. */
  private final @Nullable PgjdbcInternals postgres;

  /** Set once: by the end of the work or by the first attempt to stop it. */
  private final AtomicReference<State> state = new AtomicReference<>(State.WORKING);

  /**
   * What is true of all of a data source's connections.
   *
   * @param lendsAutoCommit saves asking each, which costs some drivers a round trip
   */
  record Pool(
      DataSource source, boolean lendsAutoCommit, boolean hasNetworkTimeout, boolean canAbort) {
    // Asks the driver's own connection, since HikariCP discards one that says "not supported".
    static Pool of(DataSource source, Connection sample) throws SQLException {
      // Before 3.5.7, an abort on MariaDB's own pool gives the connection back, still open. The
      // rollback that follows would then undo the next borrower's writes.
      boolean canAbort =
          !source.getClass().getName().equals("org.mariadb.jdbc.MariaDbPoolDataSource")
              || !Versions.isOlder(sample.getMetaData().getDriverVersion(), "3.5.7");
      try {
        Connection own = sample.getMetaData().getConnection().unwrap(Connection.class);
        own.setNetworkTimeout(Runnable::run, own.getNetworkTimeout());
        return new Pool(source, Hikari.isOwn(source), true, canAbort);
      } catch (SQLFeatureNotSupportedException e) {
        return new Pool(source, Hikari.isOwn(source), false, canAbort);
      }
    }
  }

  private enum State {
    WORKING,
    ENDED,
    STOPPED
  }

  BorrowedConnection(Pool pool, Connection connection, Duration limit) throws SQLException {
    this.pool = pool;
    this.connection = connection;
    this.limit = limit;
    this.postgres = PgjdbcInternals.of(connection);
  }

  <T> T run(Sql.Work<T> work) throws SQLException {
    Settings found = new Settings(true, 0);
    boolean restored = false;
    try {
      found =
          new Settings(
              pool.lendsAutoCommit() || connection.getAutoCommit(),
              pool.hasNetworkTimeout() ? connection.getNetworkTimeout() : 0);
      replace(found);
      T result;
      try {
        result = work.apply(connection);
      } catch (SQLException e) {
        restored = isIntactAfter(e) && finish(found);
        throw e;
      }
      restored = finish(found);
      return result;
    } finally {
      if (!restored) {
        discard(found);
      }
    }
  }

  boolean isOverdue() {
    return System.nanoTime() - startNanos > limit.toNanos();
  }

  /**
   * Has PostgreSQL end the statement in progress. It would not notice that the client has gone
   * while it waits for a table or a standby, and no timeout of its own covers a commit. The
   * connection is never used again, so a cancel that arrives late hits nobody else's statement.
   */
  void cancel() {
    if (postgres != null && stop()) {
      inBackground(postgres::cancel);
    }
  }

  /** Closes the connection under the work, unless that has ended. */
  void abort() {
    if (stop() || state.get() == State.STOPPED) {
      inBackground(this::abortNow);
    }
  }

  private void abortNow() throws SQLException {
    if (pool.canAbort()) {
      connection.abort(Runnable::run);
    }
  }

  private boolean stop() {
    return state.compareAndSet(State.WORKING, State.STOPPED);
  }

  private void replace(Settings found) throws SQLException {
    Duration silence = postgres == null ? limit : limit.plus(CANCEL_GRACE);
    setNetworkTimeout((int) Math.min(silence.toMillis(), Integer.MAX_VALUE));
    if (!found.autoCommit()) {
      dropAbandonedWrites();
      connection.setAutoCommit(true);
    }
    // A grant made there would never commit.
    if (postgres != null && postgres.isInTransaction()) {
      throw new SQLException("The pool lent a connection that is inside a transaction", "25001");
    }
  }

  // Not every pool rolls back what its last borrower left, and turning auto-commit on commits it.
  // On PostgreSQL a rollback would also undo the schema that HikariCP has set and not committed.
  private void dropAbandonedWrites() throws SQLException {
    if (postgres == null) {
      connection.rollback();
    } else if (postgres.isInTransaction()
        && Sql.isTrue(connection, "SELECT txid_current_if_assigned() IS NOT NULL")) {
      throw new SQLException("The pool lent a connection with uncommitted writes", "25001");
    }
  }

  // MySQL runs no handler for a killed procedure, which leaves its transaction open and its
  // settings changed. The error does not show it: a kill may come just after a lock timeout.
  private boolean isIntactAfter(SQLException failure) {
    if (!SqlErrors.isLockTimeout(failure) || failure.getSuppressed().length > 0) {
      return false;
    }
    try {
      return postgres != null || MySqlDialect.hasCleanedUp(connection);
    } catch (SQLException e) {
      failure.addSuppressed(e);
      return false;
    }
  }

  /** Returns false if the work was stopped first. */
  private boolean finish(Settings found) throws SQLException {
    if (!state.compareAndSet(State.WORKING, State.ENDED)) {
      return false;
    }
    restore(found);
    return true;
  }

  private void restore(Settings found) throws SQLException {
    if (!found.autoCommit()) {
      connection.setAutoCommit(false);
    }
    setNetworkTimeout(found.networkTimeoutMillis());
  }

  private void setNetworkTimeout(int millis) throws SQLException {
    if (pool.hasNetworkTimeout()) {
      connection.setNetworkTimeout(Runnable::run, millis);
    }
  }

  private void discard(Settings found) {
    if (isOverdue()) {
      cancel();
    }
    state.compareAndSet(State.WORKING, State.ENDED);
    quietly(this::abortNow);
    try {
      // A pool sees this fail, and so learns of the abort. H2's abort does nothing, though.
      Sql.execute(connection, "ROLLBACK");
      restore(found);
    } catch (SQLException broken) {
      quietly(() -> Hikari.evict(pool.source(), connection));
    }
  }

  // Both a cancel and MariaDB's abort first connect to the server, which may be silent.
  private static void inBackground(Sql.Cleanup step) {
    ConnectionWorkers.daemons("latchkey-jdbc-stop").newThread(() -> quietly(step)).start();
  }

  private static void quietly(Sql.Cleanup step) {
    try {
      step.close();
    } catch (SQLException expected) {
      // The connection is closed or out of reach, and its work has a failure of its own to report.
    }
  }

  private record Settings(boolean autoCommit, int networkTimeoutMillis) {}
}
