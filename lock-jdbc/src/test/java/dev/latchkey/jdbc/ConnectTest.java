package dev.latchkey.jdbc;

import static dev.latchkey.Guarantee.NO_EVICTION;
import static dev.latchkey.Guarantee.SURVIVES_RESTART;
import static dev.latchkey.Guarantee.TOKENS_SURVIVE_DATA_LOSS;
import static dev.latchkey.Guarantee.WAKES_WAITERS;
import static dev.latchkey.jdbc.Workloads.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.zaxxer.hikari.HikariDataSource;
import dev.latchkey.Guarantee;
import dev.latchkey.LockClient;
import dev.latchkey.LockHandle;
import dev.latchkey.LockUnavailableException;
import dev.latchkey.Locks;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.time.Duration;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** URLs and guarantees. */
class ConnectTest {
  @ParameterizedTest
  @EnumSource
  void guaranteesOfADefaultServer(Product product) {
    Set<Guarantee> polling = Set.of(SURVIVES_RESTART, NO_EVICTION, TOKENS_SURVIVE_DATA_LOSS);
    try (HikariDataSource pool = product.shared().pool(2);
        LockClient locks = Locks.connect(product.shared().url());
        LockClient deaf = Locks.builder().store(JdbcSettings.of(pool).withoutListening()).build()) {
      assertThat(deaf.guarantees()).isEqualTo(polling);
      assertThat(locks.guarantees())
          .containsAll(polling)
          .hasSize(product == Product.POSTGRESQL ? 4 : 3);
      assertThat(locks.guarantees().contains(WAKES_WAITERS))
          .isEqualTo(product == Product.POSTGRESQL);
    }
  }

  @ParameterizedTest
  @EnumSource
  void aUrlAsPeopleTypeItReachesTheSameLocks(Product product) {
    String namespace = Database.unique();
    String url = product.shared().url();
    String typed =
        " "
            + url.replace("jdbc:", "JDBC:").replace("?user=", "/?Namespace=" + namespace + "&User=")
            + "&lease=PT1M ";
    try (LockClient clean = Locks.builder().url(url).namespace(namespace).build();
        LockClient untidy = Locks.connect(typed);
        LockHandle held = clean.lock("a").acquire(PATIENCE)) {
      assertThat(untidy.lock("a").tryAcquire(Duration.ZERO)).isEmpty();
    }
  }

  @Test
  void aStoreThatIsTooWeakIsRefusedAtStartUp() {
    Locks.Builder builder =
        Locks.builder().url(Product.POSTGRESQL.shared().url()).require(Guarantee.SURVIVES_FAILOVER);

    assertThatThrownBy(builder::build)
        .isInstanceOf(IllegalStateException.class)
        .hasMessageContaining("SURVIVES_FAILOVER");
  }

  @Test
  void aReadOnlyDatabaseIsRefusedAtStartUp() {
    String url = Product.POSTGRESQL.shared().url();

    assertRefused(
        Locks.builder().url(url + "&options=--default_transaction_read_only%3Don"), "read-only");
  }

  @Test
  void aMalformedUrlIsRefusedWithoutItsPassword() {
    assertThatThrownBy(() -> Locks.connect("jdbc:postgresql://127.0.0.1:port/db?password=s3cret"))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining("host:port/database")
        .satisfies(ConnectTest::showsNoPassword);
  }

  @Test
  void aUrlWithNoDatabaseSaysSo() {
    assertRefused(
        Locks.builder().url(Product.MARIADB.shared().url().replace("/latchkey?", "/?")),
        "No database selected");
  }

  static void assertRefused(Locks.Builder builder, String reason) {
    assertThatThrownBy(builder::build)
        .isInstanceOf(LockUnavailableException.class)
        .hasMessageContaining(reason)
        .satisfies(ConnectTest::showsNoPassword);
  }

  static void showsNoPassword(Throwable error) {
    StringWriter trace = new StringWriter();
    error.printStackTrace(new PrintWriter(trace));
    assertThat(trace.toString()).doesNotContain("s3cret");
  }
}
