package dev.latchkey.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.zaxxer.hikari.HikariDataSource;
import dev.latchkey.LockClient;
import dev.latchkey.LockHandle;
import dev.latchkey.Locks;
import dev.latchkey.jdbc.JdbcSettings;
import dev.latchkey.servers.AzuriteServer;
import dev.latchkey.servers.ConsulServer;
import dev.latchkey.servers.DynaliteServer;
import dev.latchkey.servers.EmbeddedZooKeeper;
import dev.latchkey.servers.EtcdServer;
import dev.latchkey.servers.MongoServer;
import dev.latchkey.servers.RedisServer;
import dev.latchkey.spi.StoreSettings;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledIfSystemProperty;
import org.springframework.context.annotation.Bean;
import org.springframework.util.StringUtils;

/** Each real driver, on the versions of Netty, gRPC and HikariCP that Boot's parent POM imposes. */
class StoresTest {
  @AutoClose final TestApp app = new TestApp();

  static class Shop {
    @Locked(name = "sku", waitFor = "1m")
    long token() {
      return CurrentLock.fencingToken();
    }
  }

  static class OwnPool {
    @Bean
    HikariDataSource dataSource() {
      HikariDataSource pool = new HikariDataSource();
      pool.setJdbcUrl(Database.SERVER.url());
      return pool;
    }

    @Bean
    StoreSettings lockStore(HikariDataSource dataSource) {
      return JdbcSettings.of(dataSource);
    }
  }

  @Test
  void redisWithCredentialsFromProperties() {
    try (RedisServer redis = new RedisServer().withUser("shop", "s3cret").start()) {
      app.with("latchkey.username", "shop ").with("latchkey.password", "s3cret");
      assertLocksOn(
          "redis://" + redis.address(), "latchkey.username=shop", "latchkey.password=s3cret");
    }
  }

  @Test
  void zooKeeper() {
    try (EmbeddedZooKeeper zooKeeper = EmbeddedZooKeeper.start()) {
      assertLocksOn(zooKeeper.url());
    }
  }

  @Test
  void etcd() {
    try (EtcdServer etcd = new EtcdServer().start()) {
      assertLocksOn(etcd.url());
    }
  }

  @Test
  @DisabledIfSystemProperty(named = "without.consul", matches = "true")
  void consul() {
    try (ConsulServer server = new ConsulServer().start();
        Fleet fleet = new Fleet(server.url())) {
      assertLocksOn(server.url());
      assertThatThrownBy(() -> fleet.start(Fleet.Rate.class, Duration.ZERO, "interval=7d"))
          .hasMessageContainingAll("48", "use a cron schedule");
    }
  }

  @Test
  @DisabledIfSystemProperty(named = "without.mongodb", matches = "true")
  void mongoDb() {
    try (MongoServer server = new MongoServer().start()) {
      assertLocksOn(server.url());
    }
  }

  @Test
  @DisabledIfSystemProperty(named = "without.dynamodb", matches = "true")
  void dynamoDb() {
    try (DynaliteServer server = new DynaliteServer().start()) {
      assertLocksOn(server.url());
    }
  }

  @Test
  @DisabledIfSystemProperty(named = "without.azure-blob", matches = "true")
  void azureBlob() {
    try (AzuriteServer server = new AzuriteServer().start()) {
      assertLocksOn(server.url());
    }
  }

  @Test
  void postgres() {
    assertLocksOn(Database.SERVER.url());
  }

  @Test
  void mariaDb() {
    assertLocksOn(MariaDb.SERVER.url());
  }

  @Test
  void theApplicationsOwnPoolServesAndClosesAfterTheClient() {
    app.withoutUrl().with("latchkey.lease", "1h").with("latchkey.close-grace", "0");
    app.start(OwnPool.class);
    HikariDataSource pool = app.context.getBean(HikariDataSource.class);
    app.client().lock("left-open").acquireAsync(TestApp.LONG).join();

    try (LockClient next = Locks.connect(Database.SERVER.url())) {
      assertThat(next.admin().inspect("left-open").holders()).hasSize(1);
      app.context.close();
      assertThat(pool.isClosed()).isTrue();
      assertThat(next.admin().inspect("left-open").holders()).isEmpty();
    }
  }

  private void assertLocksOn(String url, String... properties) {
    Shop shop = app.with("latchkey.url", url).start(Shop.class);
    CompletableFuture<Long> sale;
    long earlier;
    try (LockHandle held = app.client().fairLock("sku").acquire(TestApp.LONG)) {
      earlier = held.fencingToken();
      sale = CompletableFuture.supplyAsync(shop::token);
      TestApp.eventually(() -> app.client().admin().inspect("sku").waiterCount() == 1);
    }
    assertThat(sale.join()).isGreaterThan(earlier);
    assertThat(StoreHealth.of(app.client()).status()).isEqualTo("UP");
    app.context.close();
    assertJobsOn(url, properties);
  }

  /** An interval far below what etcd, Consul and the stores of records round a claim up to. */
  private static void assertJobsOn(String url, String... properties) {
    try (Fleet fleet = new Fleet(url)) {
      var ahead = fleet.start(Fleet.Cron.class, Duration.ZERO, properties);
      var behind = fleet.start(Fleet.Cron.class, Duration.ofMinutes(-2), properties);
      for (int minute = 0; minute < 3; minute++) {
        ahead.scheduler().fireCron();
        behind.scheduler().fireCron();
      }
      assertThat(List.of(ahead.count("runs"), behind.count("runs"))).containsExactly(3.0, 0.0);

      var often =
          fleet.start(
              Fleet.Rate.class,
              Duration.ZERO,
              StringUtils.addStringToArray(properties, "interval=1ms"));
      fleet.work = () -> LockSupport.parkNanos(1_000_000);
      for (int firing = 0; firing < 3; firing++) {
        often.scheduler().fireIntervals();
      }
      assertThat(often.count("runs")).isEqualTo(3);
    }
  }
}
