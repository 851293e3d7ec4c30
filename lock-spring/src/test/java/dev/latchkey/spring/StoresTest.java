package dev.latchkey.spring;

import static org.assertj.core.api.Assertions.assertThat;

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
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledIfSystemProperty;
import org.springframework.context.annotation.Bean;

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
      assertLocksOn("redis://" + redis.address());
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
    try (ConsulServer server = new ConsulServer().start()) {
      assertLocksOn(server.url());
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

  private void assertLocksOn(String url) {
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
  }
}
