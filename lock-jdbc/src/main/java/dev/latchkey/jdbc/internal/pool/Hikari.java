package dev.latchkey.jdbc.internal.pool;

import com.zaxxer.hikari.HikariDataSource;
import dev.latchkey.spi.StoreContext;
import java.sql.Connection;
import java.sql.SQLException;
import javax.sql.DataSource;

/** Every use of HikariCP, which an application with another pool may exclude. */
public final class Hikari {
  private static final boolean IS_PRESENT =
      Hikari.class.getClassLoader().getResource("com/zaxxer/hikari/HikariDataSource.class") != null;

  /** HikariCP takes no shorter timeout. */
  private static final long SHORTEST_TIMEOUT_MILLIS = 250;

  private Hikari() {}

  /** Opens a pool of the client's own, with no connection yet. */
  public static ConnectionSource open(
      String name, DataSource direct, boolean mayCreate, StoreContext context) {
    long timeoutMillis = context.storeTimeout().toMillis();
    HikariDataSource pool = new HikariDataSource();
    pool.setDataSource(direct);
    pool.setPoolName("latchkey-" + context.clientId());
    pool.setThreadFactory(ConnectionWorkers.daemons("latchkey-jdbc-pool"));
    pool.setMaximumPoolSize(ConnectionSource.CONNECTIONS);
    pool.setMinimumIdle(0);
    pool.setInitializationFailTimeout(-1);
    // The pool says why it cannot connect only as it times out, and the engine must still be
    // listening.
    pool.setConnectionTimeout(Math.max(SHORTEST_TIMEOUT_MILLIS, timeoutMillis / 2));
    pool.setValidationTimeout(Math.max(SHORTEST_TIMEOUT_MILLIS, timeoutMillis / 4));
    // What has silenced one pooled connection may have silenced all, so the spare is a new one.
    return new ConnectionSource(
        name, pool, direct, true, true, mayCreate, () -> close(pool, timeoutMillis));
  }

  // HSQLDB's driver closes a connection only when its server has answered.
  private static void close(HikariDataSource pool, long limitMillis) {
    Thread closer = ConnectionWorkers.daemons("latchkey-jdbc-close").newThread(pool::close);
    closer.start();
    try {
      closer.join(limitMillis);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  /** Returns whether {@link #open} made a pool. */
  static boolean isOwn(DataSource pool) {
    return IS_PRESENT
        && pool instanceof HikariDataSource hikari
        && hikari.getDataSource() instanceof UrlDataSource;
  }

  /**
   * Removes a broken connection from its pool. HikariCP does so by itself only after an error whose
   * code it knows. It would go on lending one of H2's for as long as that was never idle.
   */
  static void evict(DataSource pool, Connection connection) throws SQLException {
    if (IS_PRESENT && pool.isWrapperFor(HikariDataSource.class)) {
      pool.unwrap(HikariDataSource.class).evictConnection(connection);
    }
  }
}
