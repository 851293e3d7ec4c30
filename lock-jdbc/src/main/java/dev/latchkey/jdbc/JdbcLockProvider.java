package dev.latchkey.jdbc;

import dev.latchkey.jdbc.internal.dialect.Dialect;
import dev.latchkey.jdbc.internal.dialect.Sql;
import dev.latchkey.jdbc.internal.pool.ConnectionWorkers;
import dev.latchkey.jdbc.internal.pool.Hikari;
import dev.latchkey.jdbc.internal.pool.UrlDataSource;
import dev.latchkey.spi.LockProvider;
import dev.latchkey.spi.LockStore;
import dev.latchkey.spi.StoreContext;
import dev.latchkey.spi.StoreUrl;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.Set;

/** Opens JDBC URLs, over a small pool of the client's own. */
public final class JdbcLockProvider implements LockProvider {
  /** Called by {@link ServiceLoader}. */
  public JdbcLockProvider() {}

  @Override
  public Set<String> schemes() {
    return Set.of("jdbc:postgresql", "jdbc:mysql", "jdbc:mariadb", "jdbc");
  }

  @Override
  public LockStore open(StoreUrl url, StoreContext context) {
    UrlDataSource source = new UrlDataSource(url, context.storeTimeout());
    // The pool would go on trying a wrong password or port until its timeout.
    try (ConnectionWorkers direct = new ConnectionWorkers(source, 1, context.connectTimeout())) {
      if (direct.await(
          url.toString(), context.connectTimeout(), connection -> isPooler(url, connection))) {
        source.stopPreparingOnServer();
      }
    }
    boolean mayCreate = url.flag("create").orElse(true);
    return Stores.open(context, Hikari.open(url.toString(), source, mayCreate, context));
  }

  private static boolean isPooler(StoreUrl url, Connection connection) throws SQLException {
    if (!url.scheme().equals("jdbc:postgresql")
        || Dialect.of(connection, true).canListen(connection)) {
      return false;
    }
    // This client would use other tables than those that connect directly, and not exclude them.
    Optional<String> schema = url.option("currentSchema").map(list -> list.replace('+', ' '));
    if (schema.isPresent()
        && !Sql.isTrue(connection, "SELECT current_setting('search_path') = ?", schema.get())) {
      throw new IllegalArgumentException(
          "The connection pooler ignores currentSchema. Leave it out, and give the user that search_path with ALTER ROLE");
    }
    return true;
  }
}
