package dev.latchkey.jdbc;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.latchkey.LockUnavailableException;
import dev.latchkey.StaleTokenException;
import dev.latchkey.jdbc.internal.dialect.Dialect;
import dev.latchkey.jdbc.internal.dialect.Schema;
import dev.latchkey.jdbc.internal.dialect.Sql;
import dev.latchkey.jdbc.internal.pool.ConnectionWorkers;
import dev.latchkey.jdbc.internal.portable.PortableFence;
import dev.latchkey.spi.Names;
import java.sql.Connection;
import java.sql.SQLException;
import javax.sql.DataSource;

/**
 * Keeps a holder that has lost its lock from writing to this database. The tokens may come from any
 * store. Thread-safe.
 */
public final class FenceGuard {
  @FunctionalInterface
  private interface Fence {
    boolean raise(Connection connection, byte[] resource, long token) throws SQLException;
  }

  private final Fence fence;

  private FenceGuard(Fence fence) {
    this.fence = fence;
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

  private static Fence prepare(Connection connection, boolean mayCreate) throws SQLException {
    if (!Dialect.existsFor(connection)) {
      PortableFence.prepare(connection, mayCreate);
      return PortableFence::raise;
    }
    Dialect dialect = Dialect.of(connection, false);
    new Schema(dialect, mayCreate).ensure(connection, Schema.Part.FENCE);
    return dialect::raiseFence;
  }

  /**
   * Records a token for a resource, unless a larger one has been recorded. Call it first in the
   * transaction that reads and writes the resource. Other checks of that resource wait until this
   * transaction ends. An equal token passes, so one hold can make many transactions.
   *
   * @param resource usually the lock's name; all of its tokens must come from the same lock
   * @throws StaleTokenException if a later holder has passed; roll the transaction back
   * @throws IllegalStateException if the connection is in auto-commit mode
   */
  public void check(Connection connection, String resource, long token) throws SQLException {
    Names.check(resource);
    if (token < 1) {
      throw new IllegalArgumentException("A fencing token is positive, but this one is " + token);
    }
    Sql.requireTransaction(connection, "A fence guard");
    if (!fence.raise(connection, resource.getBytes(UTF_8), token)) {
      throw new StaleTokenException(resource, token);
    }
  }
}
