package dev.latchkey.jdbc;

import static dev.latchkey.jdbc.Workloads.PATIENCE;
import static dev.latchkey.jdbc.Workloads.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import dev.latchkey.LockClient;
import dev.latchkey.LockHandle;
import dev.latchkey.Locks;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Connections that stop answering with no error, as when a firewall forgets them. */
class SilentConnectionTest {
  private static final Duration LEASE = Duration.ofSeconds(3);

  /** The first renewal leaves alone, and the others gather behind it. */
  private static final int HOLDS = 20;

  private final String namespace = Database.unique();
  private final Locks.Builder builder = Workloads.builder().namespace(namespace).lease(LEASE);

  @ParameterizedTest
  @EnumSource(names = {"POSTGRESQL", "MARIADB"})
  void holdsOutliveEveryConnectionOfTheClientsOwnPool(Product product) throws IOException {
    try (SilencingProxy proxy = new SilencingProxy(product.shared());
        LockClient locks = builder.url(proxy.database().url()).build()) {
      assertHoldsOutlive(product.shared(), locks, proxy::silenceOpenConnections);
      proxy.resetSilenced();
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"POSTGRESQL", "MYSQL"})
  void holdsOutliveOneConnectionOfABorrowedPool(Product product) throws IOException {
    try (SilencingProxy proxy = new SilencingProxy(product.shared());
        HikariDataSource pool = proxy.database().pool(4);
        LockClient locks = builder.store(JdbcSettings.of(pool)).build()) {
      assertHoldsOutlive(product.shared(), locks, proxy::silenceNextRenewal);
      assertThat(proxy.silencedCount()).isOne();
      proxy.resetSilenced();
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
