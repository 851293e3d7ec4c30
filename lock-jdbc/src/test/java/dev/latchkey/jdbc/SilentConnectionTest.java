package dev.latchkey.jdbc;

import static dev.latchkey.jdbc.Workloads.PATIENCE;
import static dev.latchkey.jdbc.Workloads.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import dev.latchkey.LockClient;
import dev.latchkey.LockHandle;
import dev.latchkey.Locks;
import dev.latchkey.tck.fault.FaultProxy;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Connections that stop answering with no error, as when a firewall forgets them. */
class SilentConnectionTest {
  private static final Duration LEASE = Duration.ofSeconds(3);

  /** The first renewal leaves alone, and the others gather behind it. */
  private static final int HOLDS = 20;

  private final String namespace = Database.unique();
  private final Locks.Builder builder =
      Workloads.builder().namespace(namespace).lease(LEASE).closeGrace(Duration.ZERO);

  @ParameterizedTest
  @EnumSource(names = {"POSTGRESQL", "MARIADB"})
  void holdsOutliveEveryConnectionOfTheClientsOwnPool(Product product) {
    try (FaultProxy proxy = FaultProxy.inFrontOf(product.shared().url());
        LockClient locks = builder.url(proxy.url()).build()) {
      assertHoldsOutlive(product.shared(), locks, proxy::silenceOpenConnections);
      proxy.heal();
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"POSTGRESQL", "MYSQL"})
  void holdsOutliveOneConnectionOfABorrowedPool(Product product) throws SQLException {
    Queue<Connection> lendNext = new ConcurrentLinkedQueue<>();
    try (FaultProxy proxy = FaultProxy.inFrontOf(product.shared().url());
        Connection silent = new Database(product, proxy.url()).connect();
        HikariDataSource pool =
            new HikariDataSource() {
              @Override
              public Connection getConnection() throws SQLException {
                Connection next = lendNext.poll();
                return next == null ? super.getConnection() : next;
              }
            }) {
      pool.setJdbcUrl(product.shared().url());
      pool.setMaximumPoolSize(3);
      proxy.silenceOpenConnections();
      try (LockClient locks = builder.store(JdbcSettings.of(pool)).build()) {
        // The next call is the first renewal, since a sweep comes only once a lease.
        assertHoldsOutlive(product.shared(), locks, () -> lendNext.add(silent));
        assertThat(lendNext).isEmpty();
        proxy.heal();
      }
    }
  }

  private void assertHoldsOutlive(Database database, LockClient locks, Runnable fault) {
    List<LockHandle> holds =
        IntStream.range(0, HOLDS)
            .mapToObj(i -> locks.lock("n" + i).acquireAsync(PATIENCE))
            .toList()
            .stream()
            .map(CompletableFuture::join)
            .toList();
    long start = System.nanoTime();

    fault.run();

    eventually(() -> System.nanoTime() - start > LEASE.toNanos());
    assertThat(holds.stream().filter(LockHandle::isHeld).count()).isEqualTo(HOLDS);
    assertThat(database.entries(namespace)).isEqualTo(HOLDS);
  }
}
