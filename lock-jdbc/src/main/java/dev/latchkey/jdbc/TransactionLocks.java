package dev.latchkey.jdbc;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.latchkey.LockBusyException;
import dev.latchkey.LockClient;
import dev.latchkey.LockUnavailableException;
import dev.latchkey.jdbc.internal.dialect.Dialect;
import dev.latchkey.jdbc.internal.dialect.Schema;
import dev.latchkey.jdbc.internal.dialect.Sql;
import dev.latchkey.jdbc.internal.pool.ConnectionWorkers;
import dev.latchkey.spi.Durations;
import dev.latchkey.spi.Names;
import dev.latchkey.spi.Printable;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import javax.sql.DataSource;

/**
 * Exclusive locks that end with the caller's transaction, at its commit or rollback. They have no
 * lease or token, since the database ends the work and the lock together. They are reentrant within
 * a transaction, and apart from a {@link LockClient}'s locks of the same name. Thread-safe.
 *
 * <p>A rollback to a savepoint that was set before a lock was taken undoes the taking too, and so
 * may release the lock. Take locks before setting savepoints, or again after such a rollback.
 */
public final class TransactionLocks {
  private static final Duration LONGEST_WAIT = Duration.ofMillis(Integer.MAX_VALUE);

  private final Dialect dialect;

  private TransactionLocks(Dialect dialect) {
    this.dialect = dialect;
  }

  /**
   * Returns the transaction locks of a database, after creating Latchkey's tables if they are
   * missing. Call it once, at start-up: it borrows a connection.
   *
   * @throws LockUnavailableException if the database cannot be reached, or the tables not created
   * @throws IllegalArgumentException unless it is PostgreSQL, MySQL or MariaDB
   */
  public static TransactionLocks on(DataSource dataSource) {
    return on(JdbcSettings.of(dataSource));
  }

  /** Like {@link #on(DataSource)}, and obeys {@link JdbcSettings#withoutCreating()}. */
  public static TransactionLocks on(JdbcSettings settings) {
    return new TransactionLocks(
        ConnectionWorkers.once(
            settings.dataSource(), connection -> prepare(connection, settings.mayCreate())));
  }

  private static Dialect prepare(Connection connection, boolean mayCreate) throws SQLException {
    if (!Dialect.existsFor(connection)) {
      throw new IllegalArgumentException(
          "Transaction locks work on PostgreSQL, MySQL and MariaDB, but this database is "
              + connection.getMetaData().getDatabaseProductName());
    }
    Dialect dialect = Dialect.of(connection, false);
    new Schema(dialect, mayCreate).ensure(connection, Schema.Part.TRANSACTION_LOCKS);
    return dialect;
  }

  /**
   * Like {@link #tryAcquire}, but a busy lock is an error.
   *
   * @throws LockBusyException if other transactions held the lock for the whole wait
   */
  public void acquire(Connection connection, String name, Duration wait) throws SQLException {
    if (!tryAcquire(connection, name, wait)) {
      throw new LockBusyException(
          "Another transaction still holds "
              + Printable.quote(name)
              + " after "
              + Durations.format(wait));
    }
  }

  /**
   * Takes a lock for the rest of the connection's transaction, which stays usable if it is busy.
   * Above READ COMMITTED, a snapshot that began before the wait misses the last holder's writes. On
   * PostgreSQL this call itself begins one; on MySQL and MariaDB, call it before any read.
   *
   * @param wait zero or more, of which up to 24 days are used. MySQL and MariaDB round it up to
   *     whole seconds, and MySQL waits for at least one.
   * @return false if other transactions held the lock for the whole wait
   * @throws IllegalStateException if the connection is in auto-commit mode
   * @throws SQLException also if the server is a replica, or ends a deadlock by failing this
   *     transaction
   */
  public boolean tryAcquire(Connection connection, String name, Duration wait) throws SQLException {
    Names.check(name);
    if (wait.isNegative()) {
      throw new IllegalArgumentException("A wait must not be negative, but this one is " + wait);
    }
    Sql.requireTransaction(connection, "A transaction lock");
    int waitMillis = (int) Collections.min(List.of(wait, LONGEST_WAIT)).toMillis();
    return dialect.lockForTransaction(connection, name.getBytes(UTF_8), waitMillis);
  }
}
