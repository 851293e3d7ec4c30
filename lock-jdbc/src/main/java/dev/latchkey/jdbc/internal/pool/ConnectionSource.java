package dev.latchkey.jdbc.internal.pool;

import javax.sql.DataSource;

/**
 * Where a store gets its connections.
 *
 * @param name what to call the database in an error
 * @param spare gives a connection for a renewal that the pool has left unanswered
 * @param isOwn whether the sessions are Latchkey's alone, and set up by {@link UrlDataSource}
 * @param close closes the pool if it is Latchkey's
 */
public record ConnectionSource(
    String name,
    DataSource pool,
    DataSource spare,
    boolean isOwn,
    boolean mayListen,
    boolean mayCreate,
    Runnable close) {
  /** For releases, renewals, other commands, queries and sweeps, and LISTEN: one each. */
  public static final int CONNECTIONS = 5;

  /** Returns the source for the application's pool. */
  public static ConnectionSource borrowed(DataSource pool, boolean mayListen, boolean mayCreate) {
    return new ConnectionSource("the database", pool, pool, false, mayListen, mayCreate, () -> {});
  }
}
