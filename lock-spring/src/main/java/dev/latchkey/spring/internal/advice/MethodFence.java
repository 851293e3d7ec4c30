package dev.latchkey.spring.internal.advice;

import static java.util.Objects.requireNonNull;

import dev.latchkey.LockBusyException;
import dev.latchkey.LockHandle;
import dev.latchkey.LockUnavailableException;
import dev.latchkey.jdbc.FenceGuard;
import dev.latchkey.jdbc.JdbcSettings;
import dev.latchkey.spi.Failures;
import dev.latchkey.spi.Printable;
import dev.latchkey.spring.internal.store.SchemaOrder;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLTimeoutException;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.function.Supplier;
import javax.sql.DataSource;
import org.springframework.beans.BeanWrapper;
import org.springframework.beans.BeanWrapperImpl;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.jdbc.datasource.DataSourceUtils;
import org.springframework.transaction.TransactionManager;
import org.springframework.transaction.jta.JtaTransactionManager;
import org.springframework.util.function.SingletonSupplier;

/** Passes the fence guard for a {@code fenced} method, in that method's transaction. */
final class MethodFence {
  /** Even with no other holder, the database may take a moment over a lock of its own. */
  private static final Duration SHORTEST_WAIT = Duration.ofSeconds(1);

  private final DataSource database;
  private final Duration wait;
  private final Supplier<FenceGuard> guard;

  MethodFence(MethodTransaction transaction, Duration wait, boolean mayCreate, BeanFactory beans) {
    this.database = databaseOf(transaction, beans);
    this.wait = Collections.max(List.of(wait, SHORTEST_WAIT));
    JdbcSettings settings = JdbcSettings.of(database);
    this.guard =
        SingletonSupplier.of(
            () -> {
              SchemaOrder.migrateBefore("the fence guard", beans);
              return FenceGuard.on(mayCreate ? settings : settings.withoutCreating());
            });
  }

  /** Checks or creates the guard's table, the first time. That takes a connection of its own. */
  void prepare() {
    requireNonNull(guard.get());
  }

  /** Records the hold's tokens, or throws if a later holder has recorded its own. */
  void pass(LockHandle hold) {
    Connection connection = DataSourceUtils.getConnection(database);
    try {
      // In one order, so that two transactions cannot each wait for a row of the other.
      hold.names().stream()
          .sorted()
          .forEach(name -> pass(connection, name, hold.fencingToken(name)));
    } finally {
      DataSourceUtils.releaseConnection(connection, database);
    }
  }

  private void pass(Connection connection, String name, long token) {
    try {
      guard.get().check(connection, name, token, wait);
    } catch (SQLTimeoutException e) {
      LockBusyException busy = new LockBusyException(String.valueOf(e.getMessage()), name, null);
      busy.addSuppressed(e);
      throw busy;
    } catch (SQLException e) {
      throw new LockUnavailableException(
          "Could not check the fence of " + Printable.quote(name) + ": " + Failures.describe(e), e);
    }
  }

  /** The managers of JDBC, JPA and Hibernate each have this property, but no common type. */
  private static DataSource databaseOf(MethodTransaction transaction, BeanFactory beans) {
    TransactionManager manager =
        transaction
            .manager()
            .orElseThrow(
                () ->
                    new IllegalArgumentException(
                        "fenced needs a transaction manager: one, a primary one, or one that @Transactional names"));
    BeanWrapper properties = new BeanWrapperImpl(manager);
    if (properties.isReadableProperty("dataSource")
        && properties.getPropertyValue("dataSource") instanceof DataSource own) {
      return own;
    }
    DataSource only = beans.getBeanProvider(DataSource.class).getIfUnique();
    if (only == null || !(manager instanceof JtaTransactionManager)) {
      throw new IllegalArgumentException(
          "fenced needs a transaction in an SQL database, but the manager "
              + manager.getClass().getName()
              + " does not name one. Call a fence guard yourself");
    }
    return only;
  }
}
