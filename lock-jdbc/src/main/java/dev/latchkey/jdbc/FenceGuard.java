package dev.latchkey.jdbc;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.latchkey.LockUnavailableException;
import dev.latchkey.StaleTokenException;
import dev.latchkey.jdbc.internal.dialect.Sql;
import dev.latchkey.jdbc.internal.fence.FenceTable;
import dev.latchkey.jdbc.internal.pool.ConnectionWorkers;
import dev.latchkey.spi.Durations;
import dev.latchkey.spi.Names;
import dev.latchkey.spi.Printable;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLTimeoutException;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.OptionalLong;
import javax.sql.DataSource;

/**
 * Keeps a holder that has lost its lock from writing to this database. The tokens may come from any
 * store. Thread-safe.
 */
public final class FenceGuard {
  private static final Duration DEFAULT_WAIT = Duration.ofSeconds(10);

  /** Some drivers take no timeout above 32,767 s. */
  private static final Duration LONGEST_WAIT = Duration.ofHours(9);

  private final FenceTable table;

  private FenceGuard(FenceTable table) {
    this.table = table;
  }

  /**
   * Returns the guard of a database, after creating Latchkey's tables if they are missing. Call it
   * once, at start-up: it borrows a connection.
   *
   * @throws LockUnavailableException if the database cannot be reached, or the tables not created
   */
  public static FenceGuard on(DataSource dataSource) {
    return on(JdbcSettings.of(dataSource));
  }

  /** Like {@link #on(DataSource)}, and obeys {@link JdbcSettings#withoutCreating()}. */
  public static FenceGuard on(JdbcSettings settings) {
    return new FenceGuard(
        ConnectionWorkers.once(
            settings.dataSource(), connection -> prepare(connection, settings.mayCreate())));
  }

  private static FenceTable prepare(Connection connection, boolean mayCreate) throws SQLException {
    FenceTable table = FenceTable.of(connection);
    table.prepare(connection, mayCreate);
    return table;
  }

  /**
   * Returns the largest token on record for a resource, or nothing if it has none or the guard's
   * table is missing. It creates nothing and records nothing, so it needs no guard and no
   * transaction. It is for inspection: only {@link #check} makes a write safe.
   */
  public static OptionalLong recordedToken(Connection connection, String resource)
      throws SQLException {
    Names.check(resource);
    return FenceTable.of(connection).recorded(connection, resource.getBytes(UTF_8));
  }

  /** Like {@link #check(Connection, String, long, Duration)}, with a wait of ten seconds. */
  public void check(Connection connection, String resource, long token) throws SQLException {
    check(connection, resource, token, DEFAULT_WAIT);
  }

  /**
   * Records a token for a resource, unless a larger one has been recorded. Call it first in the
   * transaction that reads and writes the resource. Other checks of that resource wait until this
   * transaction ends. An equal token passes, so one hold can make many transactions.
   *
   * @param resource usually the lock's name; all of its tokens must come from the same lock
   * @param wait how long to wait for another transaction that has checked this resource: zero or
   *     more, of which up to nine hours are used. All databases but PostgreSQL and H2 round it up
   *     to a second or more. Derby keeps to its own lock timeout, and HSQLDB has no limit.
   * @throws StaleTokenException if a later holder has passed; roll the transaction back
   * @throws SQLTimeoutException if that other transaction stayed open; roll this one back
   * @throws IllegalStateException if the connection is in auto-commit mode
   */
  public void check(Connection connection, String resource, long token, Duration wait)
      throws SQLException {
    Names.check(resource);
    if (token < 1) {
      throw new IllegalArgumentException("A fencing token is positive, but this one is " + token);
    }
    if (wait.isNegative()) {
      throw new IllegalArgumentException("A wait must not be negative, but this one is " + wait);
    }
    Sql.requireTransaction(connection, "A fence guard");
    // To most databases, a timeout of zero means none.
    int waitMillis = (int) Math.max(1, Collections.min(List.of(wait, LONGEST_WAIT)).toMillis());
    long start = System.nanoTime();
    long recorded;
    try {
      recorded = table.raise(connection, resource.getBytes(UTF_8), token, waitMillis);
    } catch (SQLException e) {
      throw table.isTimeout(e) ? stillOpen(resource, token, System.nanoTime() - start, e) : e;
    }
    if (recorded != token) {
      throw new StaleTokenException(resource, token, recorded);
    }
  }

  private static SQLException stillOpen(
      String resource, long token, long waitedNanos, SQLException cause) {
    return new SQLTimeoutException(
        "Token "
            + token
            + " waited "
            + Durations.format(Duration.ofMillis(waitedNanos / 1_000_000))
            + " at the fence of "
            + Printable.quote(resource)
            + ": an earlier holder's transaction is still open, or something else has locked"
            + " latchkey_fence. Losing a lock does not end a transaction. Roll back and try again,"
            + " or end that session in the database",
        cause.getSQLState(),
        cause.getErrorCode(),
        cause);
  }
}
