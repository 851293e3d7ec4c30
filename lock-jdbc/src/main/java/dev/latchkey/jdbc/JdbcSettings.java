package dev.latchkey.jdbc;

import dev.latchkey.jdbc.internal.pool.ConnectionSource;
import dev.latchkey.jdbc.internal.store.JdbcLockStore;
import dev.latchkey.spi.LockStore;
import dev.latchkey.spi.StoreContext;
import dev.latchkey.spi.StoreSettings;
import java.util.Objects;
import javax.sql.DataSource;

/**
 * Opens a store over the application's own {@link DataSource}, which Latchkey never closes.
 *
 * <p>Connections are borrowed on Latchkey's own threads, so a lock never joins the caller's
 * transaction, and are given back as they were found, or aborted if a call on them has failed.
 * Immutable.
 */
public final class JdbcSettings implements StoreSettings {
  private final DataSource dataSource;
  private final boolean mayListen;

  private JdbcSettings(DataSource dataSource, boolean mayListen) {
    this.dataSource = dataSource;
    this.mayListen = mayListen;
  }

  /**
   * Returns the settings for a pool of connections to PostgreSQL, MySQL or MariaDB. Renewals need a
   * connection too: a pool that the application keeps exhausted for most of a lease loses its
   * locks.
   */
  public static JdbcSettings of(DataSource dataSource) {
    return new JdbcSettings(Objects.requireNonNull(dataSource, "dataSource"), true);
  }

  /**
   * Returns a copy whose waiters poll. Otherwise, on PostgreSQL, the client keeps one connection on
   * LISTEN while it has waiters.
   */
  public JdbcSettings withoutListening() {
    return new JdbcSettings(dataSource, false);
  }

  @Override
  public LockStore open(StoreContext context) {
    return JdbcLockStore.open(context, ConnectionSource.borrowed(dataSource, mayListen));
  }
}
