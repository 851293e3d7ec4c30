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
    Runnable close) {
  /** Returns the source for the application's pool. */
  public static ConnectionSource borrowed(DataSource pool, boolean mayListen) {
    return new ConnectionSource("the database", pool, pool, false, mayListen, () -> {});
  }
}
