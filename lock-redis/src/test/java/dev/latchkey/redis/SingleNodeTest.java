package dev.latchkey.redis;

import static dev.latchkey.redis.Fixtures.LONG;
import static dev.latchkey.redis.Fixtures.awaitRenewal;
import static dev.latchkey.redis.Fixtures.builder;
import static dev.latchkey.redis.Fixtures.connect;
import static dev.latchkey.redis.Fixtures.isBusy;
import static dev.latchkey.redis.Fixtures.keys;
import static dev.latchkey.redis.Fixtures.result;
import static dev.latchkey.redis.Fixtures.use;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.latchkey.Guarantee;
import dev.latchkey.LockClient;
import dev.latchkey.LockHandle;
import dev.latchkey.LockMode;
import dev.latchkey.LockUnavailableException;
import dev.latchkey.servers.RedisServer;
import dev.latchkey.spi.Outcome;
import dev.latchkey.spi.Request;
import dev.latchkey.spi.Ticket;
import java.io.ByteArrayOutputStream;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.logging.Logger;
import java.util.logging.SimpleFormatter;
import java.util.logging.StreamHandler;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SingleNodeTest {
  @AutoClose private final RedisServer server = new RedisServer().start();

  /** Netty logs an error once a JVM has more than 64 timers. */
  @Test
  void clientsShareOneTimer() {
    try (RedisServer server = new RedisServer().start();
        LockClient one = connect(server.url());
        LockClient other = connect(server.url())) {
      assertThat(Thread.getAllStackTraces().keySet())
          .filteredOn(thread -> thread.getName().startsWith("latchkey-redis-timer"))
          .hasSize(1);
    }
  }

  @Test
  void aDefaultServerPromisesNoRestartAndIsRefusedIfOneIsRequired() {
    try (LockClient locks = connect(server.url())) {
      assertThat(locks.guarantees())
          .containsExactlyInAnyOrder(
              Guarantee.NO_EVICTION, Guarantee.TOKENS_SURVIVE_DATA_LOSS, Guarantee.WAKES_WAITERS);
    }
    assertThatIllegalStateException()
        .isThrownBy(() -> builder().url(server.url()).require(Guarantee.SURVIVES_RESTART).build())
        .withMessageContaining("SURVIVES_RESTART");
  }

  @Test
  void aServerThatSyncsEachWriteKeepsAHoldThroughACrash() {
    server.kill();
    server.withAppendOnly().start();
    try (LockClient locks =
            builder().url(server.url()).require(Guarantee.SURVIVES_RESTART).build();
        LockHandle held = locks.lock("sku").acquire(LONG)) {
      server.kill();
      server.start();

      try (LockClient rival = connect(server.url())) {
        assertThat(isBusy(rival, "sku")).isTrue();
      }
    }
    server.command("CONFIG", "SET", "appendfsync", "everysec");
    try (LockClient locks = connect(server.url())) {
      assertThat(locks.guarantees()).doesNotContain(Guarantee.SURVIVES_RESTART);
    }
  }

  @Test
  void aServerThatEvictsIsWarnedOf() {
    server.command("CONFIG", "SET", "maxmemory", "1gb", "maxmemory-policy", "volatile-lru");
    var output = new ByteArrayOutputStream();
    var handler = new StreamHandler(output, new SimpleFormatter());
    Logger log = Logger.getLogger("dev.latchkey.redis");
    log.addHandler(handler);
    try (LockClient locks = connect(server.url())) {
      handler.flush();

      assertThat(locks.guarantees()).doesNotContain(Guarantee.NO_EVICTION);
      assertThat(output.toString()).contains("set maxmemory-policy to noeviction");
    } finally {
      log.removeHandler(handler);
    }
  }

  @Test
  void aFullServerGrantsNothingButRenewsAndReleases() {
    try (LockClient locks = connect(server.url() + "?lease=3s")) {
      LockHandle held = locks.lock("old").acquire(LONG);
      server.command("CONFIG", "SET", "maxmemory", "1");

      assertThatThrownBy(() -> isBusy(locks, "new"))
          .isInstanceOf(LockUnavailableException.class)
          .hasMessageContaining("maxmemory");
      awaitRenewal(server, "latchkey:old");
      held.close();
      assertThat(keys(server, "latchkey:*")).isEmpty();
    }
  }

  @Test
  void aFullServerRenewsReadersAndWaiters() {
    try (LockClient locks = connect(server.url() + "?lease=3s");
        LockClient other = connect(server.url() + "?lease=3s")) {
      LockHandle reader = locks.readWriteLock("read").readLock().acquire(LONG);
      LockHandle writer = locks.lock("write").acquire(LONG);
      var waiter = CompletableFuture.supplyAsync(() -> use(other, "write"));
      Fixtures.awaitWaiters(locks, "write", 1);
      server.command("CONFIG", "SET", "maxmemory", "1");

      awaitRenewal(server, "latchkey:read");
      awaitRenewal(server, "latchkey:read");
      reader.close();
      writer.close();
      assertThat(result(waiter)).isGreaterThan(writer.fencingToken());
    }
  }

  /** Only a new connection can follow a DNS name or a proxy to the new master. */
  @Test
  void aDemotedMasterIsLeft() {
    try (RedisServer promoted = new RedisServer().start();
        LockClient locks = connect(server.url())) {
      use(locks, "sku");
      String wire = scriptConnections().get(0);
      server.command("REPLICAOF", "127.0.0.1", String.valueOf(promoted.port()));

      assertThatThrownBy(() -> isBusy(locks, "sku")).isInstanceOf(LockUnavailableException.class);

      await().atMost(LONG).until(() -> !scriptConnections().contains(wire));
    }
  }

  private List<String> scriptConnections() {
    return String.valueOf(server.command("CLIENT", "LIST"))
        .lines()
        .filter(client -> client.contains(" cmd=eval"))
        .map(client -> client.split(" ")[0])
        .toList();
  }

  @Test
  void aRevokedHandOffIsNotAGrant() {
    try (var open = OpenStore.at(server.url(), "tmp")) {
      LockHandle held = open.client().lock("sku").acquire(LONG);
      String holder = String.valueOf(server.command("GET", "tmp:sku")).split(" ")[1];
      var request =
          new Waiter(holder + "000", "sku", LockMode.EXCLUSIVE, true, "", new AtomicInteger());
      Ticket ticket = open.store().ticket(request);
      assertThat(result(ticket.acquire()).kind()).isEqualTo(Outcome.Kind.QUEUED);

      held.close();
      assertThat(result(open.store().revoke("sku", request.id()))).isTrue();
      await().atMost(LONG).until(() -> request.wakeUps().get() >= 2);

      assertThat(result(ticket.acquire()).kind()).isEqualTo(Outcome.Kind.GONE);
    }
  }

  private record Waiter(
      String id,
      String name,
      LockMode mode,
      boolean mayQueue,
      String description,
      AtomicInteger wakeUps)
      implements Request {
    @Override
    public void wake() {
      wakeUps.incrementAndGet();
    }
  }

  @Test
  void aFlushedScriptIsSentAgain() {
    try (LockClient locks = connect(server.url())) {
      long first = use(locks, "sku");
      server.command("SCRIPT", "FLUSH");

      assertThat(use(locks, "sku")).isGreaterThan(first);
    }
  }

  @Test
  void databasesAreApart() {
    try (LockClient zero = connect(server.url() + "/");
        LockClient two = connect(server.url().toUpperCase(Locale.ROOT) + "/2/");
        LockHandle held = two.lock("sku").acquire(LONG)) {
      assertThat(isBusy(zero, "sku")).isFalse();
      assertThat(server.command("INFO", "keyspace").toString()).contains("db2:");
    }
  }

  @Test
  void aPurgeTakesOneNamespaceAndNothingElse() {
    try (LockClient neighbour = connect(server.url() + "?namespace=tmp2");
        var open = OpenStore.at(server.url(), "tmp")) {
      neighbour.readWriteLock("tmp:a").readLock().acquire(LONG);
      neighbour.tryClaim("tmp", LONG);
      server.command("SET", "my-tmp:a", "data");
      List<String> others = keys(server, "*");
      open.client().readWriteLock("a\nb").readLock().acquire(LONG);
      open.client().tryClaim("a", LONG);

      assertThat(result(open.store().purge())).isTrue();

      assertThat(keys(server, "*")).containsExactlyInAnyOrderElementsOf(others);
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          redis://ADDRESS/orders                   | database is a number
          redis://ADDRESS,ADDRESS                  | takes one server
          redis://ADDRESS?compat=jedis             | write redisson or none
          redis://ADDRESS?replicas=-1              | number of replicas
          rediss://ADDRESS?tls=false               | contradicts
          redis-sentinel://ADDRESS                 | Name the master
          redis-cluster://ADDRESS/1                | database 0 only
          redlock://ADDRESS                        | at least three
          redlock://ADDRESS,ADDRESS,ADDRESS        | one server twice
          redlock://ADDRESS?compat=redisson        | compat
          """)
  void aMistakeInTheUrlIsNamed(String url, String advice) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> connect(url.replace("ADDRESS", server.address())))
        .withMessageContaining(advice);
  }
}
