package dev.latchkey.spring;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import dev.latchkey.LockClient;
import dev.latchkey.LockHandle;
import dev.latchkey.Locks;
import dev.latchkey.servers.MongoServer;
import dev.latchkey.servers.RedisClusterDeployment;
import dev.latchkey.servers.RedisSentinelDeployment;
import dev.latchkey.servers.RedisServer;
import dev.latchkey.servers.TestCertificates;
import java.sql.Connection;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledIfSystemProperty;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.SpringBootVersion;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;

/** With {@code latchkey.use}, the locks are those that the same server's URL leads to. */
class ConnectionsTest {
  private static final String PASSWORD = "s3c ret+&%@/?";
  private static final TestCertificates PEM = TestCertificates.get();
  private static final String FILES =
      "tlsCa=%s&tlsCert=%s&tlsKey=%s".formatted(PEM.ca(), PEM.clientCertificate(), PEM.clientKey());

  private final ApplicationContextRunner secure =
      BootApp.with("Ssl|(Data)?Redis")
          .withPropertyValues(
              "latchkey.use=redis",
              "spring.data.redis.password=" + PASSWORD,
              "spring.data.redis.ssl.bundle=shop")
          .withPropertyValues(bundle());

  @Test
  void aDataSourceServesEvenWhileTheApplicationHasEmptiedItsPool() {
    String url = Database.SERVER.url();
    try (LockClient rival = Locks.connect(url)) {
      BootApp.with("DataSource")
          .withPropertyValues(
              "latchkey.use=DataSource",
              "latchkey.close-grace=0",
              "spring.datasource.url=" + url,
              "spring.datasource.hikari.maximum-pool-size=1")
          .run(
              context -> {
                try (Connection last = context.getBean(HikariDataSource.class).getConnection()) {
                  context.getBean(LockClient.class).lock("used").acquireAsync(TestApp.LONG).join();
                  assertThat(rival.lock("used").tryLock()).isFalse();
                }
              });
      assertThat(rival.admin().inspect("used").holders()).isEmpty();
    }
  }

  @Test
  void oneRedisServer() {
    try (RedisServer redis = new RedisServer().withUser("shop", PASSWORD).withTls().start()) {
      assertSameLocks(
          secure.withPropertyValues(
              "spring.data.redis.host=127.0.0.1",
              "spring.data.redis.port=" + redis.port(),
              "spring.data.redis.username=shop",
              "spring.data.redis.database=3"),
          redis.url() + "/3?" + FILES);
    }
  }

  @Test
  void redisSentinel() {
    try (var redis =
        new RedisSentinelDeployment()
            .withEach(node -> node.withPassword(PASSWORD).withTls())
            .start()) {
      assertSameLocks(
          secure.withPropertyValues(
              "spring.data.redis.sentinel.master=" + RedisSentinelDeployment.MASTER_NAME,
              "spring.data.redis.sentinel.nodes=" + addresses(redis.sentinels()),
              "spring.data.redis.sentinel.password=" + PASSWORD,
              "spring.data.redis.database=3"),
          redis.url() + "?database=3&" + FILES);
    }
  }

  @Test
  void redisCluster() {
    try (var redis =
        new RedisClusterDeployment()
            .withEach(node -> node.withPassword(PASSWORD).withTls())
            .start()) {
      assertSameLocks(
          secure.withPropertyValues("spring.data.redis.cluster.nodes=" + addresses(redis.nodes())),
          redis.url() + "?" + FILES);
    }
  }

  @Test
  void aConnectionFactoryThatLeadsElsewhereIsRefused() {
    try (RedisServer named = new RedisServer();
        RedisServer used = new RedisServer()) {
      BootApp.with("(Data)?Redis")
          .withBean(
              LettuceConnectionFactory.class,
              () -> new LettuceConnectionFactory("127.0.0.1", used.port()))
          .withPropertyValues("latchkey.use=redis", "spring.data.redis.url=" + named.url())
          .run(context -> assertThat(context).getFailure().hasMessageContaining("leads elsewhere"));
    }
  }

  @Test
  @DisabledIfSystemProperty(named = "without.mongodb", matches = "true")
  void mongoDb() {
    String prefix =
        SpringBootVersion.getVersion().startsWith("3") ? "spring.data.mongodb" : "spring.mongodb";
    try (MongoServer mongo = new MongoServer().withUser("shop", PASSWORD).withTls().start()) {
      ApplicationContextRunner app =
          BootApp.with("Ssl|Mongo")
              .withPropertyValues(bundle())
              .withPropertyValues(
                  "latchkey.use=mongodb",
                  prefix + ".uri=" + mongo.url(),
                  prefix + ".ssl.bundle=shop");
      assertSameLocks(app, mongo.url() + "?" + FILES);
      app.withPropertyValues(prefix + ".database=other", "latchkey.create=false")
          .run(
              context ->
                  assertThat(context).getFailure().hasMessageContainingAll("other", "create"));
    }
  }

  @ParameterizedTest
  @CsvSource({
    "latchkey.use=datasource, latchkey.use=datasource: No qualifying bean of type 'javax.sql.DataSource'",
    "latchkey.password=s3cret, remove latchkey.username and latchkey.password",
    "latchkey.url=redis://127.0.0.1:1, has latchkey.url and latchkey.use"
  })
  void aMistakeStopsTheStartAndIsNamed(String property, String message) {
    BootApp.with("Ssl")
        .withPropertyValues("latchkey.use=redis", property)
        .run(context -> assertThat(context).getFailure().hasMessageContaining(message));
  }

  @Test
  void aRealStoreMustGiveWhatIsRequiredEvenInATest() {
    BootApp.with("Ssl")
        .withPropertyValues(
            "latchkey.url=" + Database.SERVER.url(), "latchkey.require=survives-clock-jump")
        .run(
            context ->
                assertThat(context).getFailure().hasMessageContaining("SURVIVES_CLOCK_JUMP"));
  }

  private static void assertSameLocks(ApplicationContextRunner app, String url) {
    app.run(
        context -> {
          if (context.getStartupFailure() != null) {
            throw context.getStartupFailure();
          }
          try (LockClient rival = Locks.connect(url);
              LockHandle held = context.getBean(LockClient.class).lock("a").acquire(TestApp.LONG)) {
            assertThat(rival.lock("a").tryLock()).isFalse();
          }
        });
  }

  private static String[] bundle() {
    return new String[] {
      "spring.ssl.bundle.pem.shop.truststore.certificate=" + PEM.ca().toUri(),
      "spring.ssl.bundle.pem.shop.keystore.certificate=" + PEM.clientCertificate().toUri(),
      "spring.ssl.bundle.pem.shop.keystore.private-key=" + PEM.clientKey().toUri()
    };
  }

  private static String addresses(List<RedisServer> nodes) {
    return nodes.stream().map(RedisServer::address).collect(joining(","));
  }
}
