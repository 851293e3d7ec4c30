package dev.latchkey.jdbc;

import dev.latchkey.jdbc.internal.pool.ConnectionSource;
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
  private final boolean mayCreate;

  private JdbcSettings(DataSource dataSource, boolean mayListen, boolean mayCreate) {
    this.dataSource = dataSource;
    this.mayListen = mayListen;
    this.mayCreate = mayCreate;
  }

  /**
   * Returns the settings for a pool of connections to any SQL database. Renewals need a connection
   * too: a pool that the application keeps exhausted for most of a lease loses its locks.
   */
  public static JdbcSettings of(DataSource dataSource) {
    return new JdbcSettings(Objects.requireNonNull(dataSource, "dataSource"), true, true);
  }

  /**
   * Returns a copy whose waiters poll. Otherwise, on PostgreSQL, the client keeps one connection on
   * LISTEN while it has waiters.
   */
  public JdbcSettings withoutListening() {
    return new JdbcSettings(dataSource, false, mayCreate);
  }

  /**
   * Returns a copy that creates, repairs and upgrades nothing, like {@code create=false} in a URL.
   * If something is missing, the error says what to create.
   */
  public JdbcSettings withoutCreating() {
    return new JdbcSettings(dataSource, mayListen, false);
  }

  @Override
  public LockStore open(StoreContext context) {
    return Stores.open(context, ConnectionSource.borrowed(dataSource, mayListen, mayCreate));
  }

  DataSource dataSource() {
    return dataSource;
  }

  boolean mayCreate() {
    return mayCreate;
  }
}
