package dev.latchkey.jdbc;

import static dev.latchkey.jdbc.Workloads.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;

import com.zaxxer.hikari.HikariDataSource;
import dev.latchkey.Guarantee;
import dev.latchkey.LockClient;
import dev.latchkey.LockHandle;
import dev.latchkey.Locks;
import dev.latchkey.jdbc.internal.dialect.Sql;
import dev.latchkey.jdbc.internal.pool.ConnectionWorkers;
import dev.latchkey.servers.PgBouncer;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.stream.IntStream;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.jdbc.datasource.LazyConnectionDataSourceProxy;

/** Locks over the application's own pool. */
class DataSourceTest {
  @ParameterizedTest
  @EnumSource(names = {"POSTGRESQL", "MARIADB"})
  void aThousandHoldsAndTwoHundredWaitersShareAPoolOfFour(Product product) {
    Database database = product.shared();
    String namespace = Database.unique();
    Duration lease = Duration.ofSeconds(6);
    try (HikariDataSource pool = database.pool(4);
        LockClient locks =
            Workloads.builder()
                .store(JdbcSettings.of(pool))
                .namespace(namespace)
                .lease(lease)
                .build()) {
      List<LockHandle> holds = ask(locks, 1000).stream().map(CompletableFuture::join).toList();
      List<CompletableFuture<LockHandle>> waiters = ask(locks, 200);
      await().atMost(PATIENCE).until(() -> database.entries(namespace) == 1200);

      long withoutRenewal = database.nowMicros() + lease.toNanos() / 1000;
      await()
          .atMost(PATIENCE)
          .until(
              () ->
                  database.number(
                          "SELECT min(expires_at) FROM latchkey_request WHERE namespace = ?",
                          namespace)
                      > withoutRenewal);
      assertThat(holds).allMatch(LockHandle::isHeld);
      assertThat(waiters).noneMatch(CompletableFuture::isDone);

      holds.stream().map(LockHandle::releaseAsync).toList().forEach(BareStore::join);
      waiters.forEach(waiter -> waiter.join().close());
      assertThat(database.entries(namespace)).isZero();
    }
  }

  @ParameterizedTest
  @EnumSource
  void everyIsolationLevelWorksWithAutoCommitOff(Product product) {
    for (String level :
        List.of("READ_UNCOMMITTED", "READ_COMMITTED", "REPEATABLE_READ", "SERIALIZABLE")) {
      try (HikariDataSource pool =
          product
              .shared()
              .pool(
                  8,
                  config -> {
                    config.setAutoCommit(false);
                    config.setTransactionIsolation("TRANSACTION_" + level);
                  })) {
        Workloads.takeTurns(Workloads.builder().store(JdbcSettings.of(pool)));
        assertThat(pool.isClosed()).isFalse();
      }
    }
  }

  @Test
  void theListenerGivesWayInAPoolOfOne() {
    try (HikariDataSource pool = Product.POSTGRESQL.shared().pool(1)) {
      Workloads.takeTurns(Workloads.builder().store(JdbcSettings.of(pool)));
    }
  }

  @Test
  void theListenerGivesWayBehindAProxyThatBorrowsOnFirstUse() {
    try (HikariDataSource pool = Product.POSTGRESQL.shared().pool(1)) {
      DataSource lazy = new LazyConnectionDataSourceProxy(pool);
      Workloads.takeTurns(Workloads.builder().store(JdbcSettings.of(lazy)));
    }
  }

  @ParameterizedTest
  @EnumSource
  void writesThatAnEarlierBorrowerAbandonedAreNotCommitted(Product product) throws SQLException {
    Database database = product.empty();
    database.execute("CREATE TABLE sale (id INT)");
    try (Connection abandoned = database.begin()) {
      Sql.update(abandoned, "INSERT INTO sale VALUES (1)");
      DataSource pool = poolThatResetsNothing(new LinkedBlockingQueue<>(List.of(abandoned)));

      catchThrowable(() -> ConnectionWorkers.once(pool, connection -> true));

      assertThat(database.number("SELECT count(*) FROM sale")).isZero();
    }
  }

  @ParameterizedTest
  @EnumSource
  void aBorrowedConnectionIsLeftAsItWasFound(Product product) throws SQLException {
    List<Connection> connections = new ArrayList<>();
    for (int i = 0; i < 5; i++) {
      Connection connection = product.shared().begin();
      connection.setTransactionIsolation(Connection.TRANSACTION_SERIALIZABLE);
      connection.setNetworkTimeout(Runnable::run, 123_000);
      connections.add(connection);
    }
    String found = stateOf(product, connections.get(0));
    BlockingQueue<Connection> idle = new LinkedBlockingQueue<>(connections);

    Workloads.takeTurns(Workloads.builder().store(JdbcSettings.of(poolThatResetsNothing(idle))));

    assertThat(idle).hasSameSizeAs(connections);
    for (Connection connection : connections) {
      assertThat(stateOf(product, connection)).isEqualTo(found);
      connection.close();
    }
  }

  @Test
  void pgBouncerInTransactionModeMeansPolling() {
    try (PgBouncer bouncer =
        new PgBouncer(Product.sharedPostgres()).withSetting("default_pool_size", "2").start()) {
      Locks.Builder builder =
          Workloads.builder().url(bouncer.url().replace("&prepareThreshold=0", ""));
      try (LockClient locks = builder.build()) {
        assertThat(locks.guarantees())
            .contains(Guarantee.SURVIVES_RESTART)
            .doesNotContain(Guarantee.WAKES_WAITERS);
      }
      Workloads.takeTurns(builder);
      try (HikariDataSource pool = new Database(Product.POSTGRESQL, bouncer.url()).pool(4)) {
        Workloads.takeTurns(Workloads.builder().store(JdbcSettings.of(pool)));
      }
      assertThat(Product.sharedPostgres().log()).doesNotContain("prepared statement");
    }
  }

  private static List<CompletableFuture<LockHandle>> ask(LockClient locks, int names) {
    return IntStream.range(0, names)
        .mapToObj(i -> locks.fairLock("n" + i).acquireAsync(PATIENCE))
        .toList();
  }

  private static String stateOf(Product product, Connection connection) throws SQLException {
    String query =
        product == Product.POSTGRESQL
            ? """
          SELECT concat_ws(' ',
            (SELECT string_agg(name || setting, ' ' ORDER BY name) FROM pg_settings
              WHERE name NOT LIKE 'plpgsql.%'),
            (SELECT count(*) FROM pg_listening_channels()), txid_current_if_assigned())
          """
            : "SELECT concat_ws(' ', @@autocommit, @@innodb_lock_wait_timeout, @@lock_wait_timeout, @@sql_mode, @@time_zone)";
    String state = Sql.one(connection, query, row -> row.getString(1));
    connection.rollback();
    return List.of(
            state,
            connection.getAutoCommit(),
            connection.getTransactionIsolation(),
            connection.getNetworkTimeout())
        .toString();
  }

  /** Lends real connections. Unlike HikariCP, it would not hide a setting left behind. */
  static DataSource poolThatResetsNothing(BlockingQueue<Connection> idle) {
    return proxy(
        DataSource.class,
        (pool, call, none) -> {
          if (call.getName().equals("isWrapperFor")) {
            return false;
          }
          Connection connection;
          try {
            connection = idle.take();
          } catch (InterruptedException closing) {
            throw new SQLException(closing);
          }
          return proxy(
              Connection.class,
              (lent, method, arguments) -> {
                try {
                  return method.getName().equals("close")
                      ? idle.add(connection)
                      : method.getName().equals("equals")
                          ? lent == arguments[0]
                          : method.invoke(connection, arguments);
                } catch (InvocationTargetException e) {
                  throw e.getCause();
                }
              });
        });
  }

  private static <T> T proxy(Class<T> type, InvocationHandler handler) {
    return type.cast(
        Proxy.newProxyInstance(
            DataSourceTest.class.getClassLoader(), new Class<?>[] {type}, handler));
  }
}
