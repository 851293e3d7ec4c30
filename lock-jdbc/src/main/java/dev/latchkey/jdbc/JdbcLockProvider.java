package dev.latchkey.jdbc;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import dev.latchkey.jdbc.internal.dialect.Dialect;
import dev.latchkey.jdbc.internal.dialect.PostgresDialect;
import dev.latchkey.jdbc.internal.pool.ConnectionSource;
import dev.latchkey.jdbc.internal.pool.ConnectionWorkers;
import dev.latchkey.jdbc.internal.pool.UrlDataSource;
import dev.latchkey.jdbc.internal.store.JdbcLockStore;
import dev.latchkey.spi.LockProvider;
import dev.latchkey.spi.LockStore;
import dev.latchkey.spi.StoreContext;
import dev.latchkey.spi.StoreUrl;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ServiceLoader;
import java.util.Set;

/** Opens JDBC URLs, over a small pool of the client's own. */
public final class JdbcLockProvider implements LockProvider {
  /** HikariCP takes no shorter timeout. */
  private static final long SHORTEST_TIMEOUT_MILLIS = 250;

  /** Called by {@link ServiceLoader}. */
  public JdbcLockProvider() {}

  @Override
  public Set<String> schemes() {
    return Set.of("jdbc:postgresql", "jdbc:mysql", "jdbc:mariadb");
  }

  @Override
  public LockStore open(StoreUrl url, StoreContext context) {
    UrlDataSource source = new UrlDataSource(url, context.storeTimeout());
    long timeoutMillis = context.storeTimeout().toMillis();
    HikariConfig config = new HikariConfig();
    config.setDataSource(source);
    config.setPoolName("latchkey-" + context.clientId());
    config.setThreadFactory(ConnectionWorkers.daemons("latchkey-jdbc-pool"));
    config.setMaximumPoolSize(JdbcLockStore.CONNECTIONS);
    config.setMinimumIdle(0);
    config.setInitializationFailTimeout(-1);
    // The pool says why it cannot connect only as it times out, and the engine must still be
    // listening.
    config.setConnectionTimeout(Math.max(SHORTEST_TIMEOUT_MILLIS, timeoutMillis / 2));
    config.setValidationTimeout(Math.max(SHORTEST_TIMEOUT_MILLIS, timeoutMillis / 4));

    // The pool would go on trying a wrong password or port until its timeout.
    try (ConnectionWorkers direct = new ConnectionWorkers(source, 1, context.connectTimeout())) {
      if (direct.await(url.toString(), context.connectTimeout(), JdbcLockProvider::isPooler)) {
        source.stopPreparingOnServer();
      }
    }
    HikariDataSource pool = new HikariDataSource(config);
    // What has silenced one pooled connection may have silenced all, so the spare is a new one.
    return JdbcLockStore.open(
        context, new ConnectionSource(url.toString(), pool, source, true, true, pool::close));
  }

  private static boolean isPooler(Connection connection) throws SQLException {
    return Dialect.of(connection, false) instanceof PostgresDialect postgres
        && !postgres.canListen(connection);
  }
}
