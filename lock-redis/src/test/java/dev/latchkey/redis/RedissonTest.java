package dev.latchkey.redis;

import static dev.latchkey.redis.Fixtures.LONG;
import static dev.latchkey.redis.Fixtures.builder;
import static dev.latchkey.redis.Fixtures.connect;
import static dev.latchkey.redis.Fixtures.isBusy;
import static dev.latchkey.redis.Fixtures.redissonConfig;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.latchkey.LockClient;
import dev.latchkey.LockHandle;
import dev.latchkey.LockUnavailableException;
import dev.latchkey.StaleTokenException;
import dev.latchkey.servers.RedisServer;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ForkJoinPool;
import java.util.function.Supplier;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.redisson.Redisson;
import org.redisson.api.RedissonClient;
import org.redisson.config.NameMapper;
import org.redisson.config.Protocol;

class RedissonTest implements RedissonContract {
  @AutoClose private static final RedisServer SERVER = new RedisServer().start();

  @AutoClose("shutdown")
  private static final RedissonClient REDISSON = Redisson.create(redissonConfig(SERVER));

  @AutoClose("shutdown")
  private static final RedissonClient MAPPED =
      Redisson.create(
          redissonConfig(SERVER).setNameMapper(new ShopPrefix()).setProtocol(Protocol.RESP3));

  @Override
  public String url() {
    return SERVER.url();
  }

  @Override
  public List<RedisServer> servers() {
    return List.of(SERVER);
  }

  @Override
  public RedissonClient redisson() {
    return REDISSON;
  }

  @Test
  void aNameMapperDoesNotMoveLocks() {
    try (LockClient borrowing = builder().store(RedisSettings.of(MAPPED)).build();
        LockClient direct = connect(url());
        LockHandle held = borrowing.lock("unmapped").acquire(LONG)) {
      assertThat(isBusy(direct, "unmapped")).isTrue();
      assertThat(borrowing.guarantees()).isEqualTo(direct.guarantees());
    }
  }

  @Test
  void compatibilityNeedsANamespaceThatMatchesTheNameMapper() {
    RedisSettings settings = RedisSettings.of(MAPPED).withRedissonCompat();

    assertThatIllegalArgumentException()
        .isThrownBy(() -> builder().store(settings).namespace("").build())
        .withMessageContaining("shop:NAME");
    try (LockClient locks = builder().store(settings).namespace("shop").build();
        LockHandle held = locks.lock("mapped").acquire(LONG)) {
      assertThat(MAPPED.getLock("mapped").tryLock()).isFalse();
    }
  }

  @Test
  void theFenceGuardsTheKeyThatTheNameMapperGives() {
    RedisFence.on(MAPPED).execute("cart", 7, "RPUSH", "tea", "milk");

    assertThat(RedisFence.on(REDISSON).execute("shop:cart", 7, "LRANGE", "0", "-1"))
        .isEqualTo(List.of("tea", "milk"));
    assertThatThrownBy(() -> RedisFence.on(REDISSON).execute("shop:cart", 6, "DEL"))
        .isInstanceOf(StaleTokenException.class);
  }

  @Test
  void theFenceTellsApartTokensThatLuaCannot() {
    RedisFence fence = RedisFence.on(REDISSON);
    fence.execute("huge", Long.MAX_VALUE, "SET", "new");

    assertThatThrownBy(() -> fence.execute("huge", Long.MAX_VALUE - 1, "SET", "old"))
        .isInstanceOf(StaleTokenException.class);
    assertThatIllegalArgumentException().isThrownBy(() -> fence.execute("huge", 0, "GET"));
  }

  @Test
  void theFenceReadsItsVersion1Key() {
    SERVER.command("SET", "latchkey/v1/{3560}/fence/{3560}stock", "0000000000000000042");
    RedisFence fence = RedisFence.on(REDISSON);

    assertThatThrownBy(() -> fence.execute("{3560}stock", 41, "INCR"))
        .isInstanceOf(StaleTokenException.class);
    assertThat(fence.execute("{3560}stock", 42, "INCR")).isEqualTo(1L);
  }

  @Test
  void aForkJoinWorkerRunsNoOtherTaskWhileItWaits() {
    var pool = new ForkJoinPool(1);
    Supplier<Boolean> waits =
        () -> {
          var other = CompletableFuture.runAsync(() -> {}, pool);
          connect(url()).close();
          RedisFence.on(REDISSON).execute("forked", 1, "INCR");
          return other.isDone();
        };
    try {
      assertThat(Fixtures.result(CompletableFuture.supplyAsync(waits, pool))).isFalse();
    } finally {
      pool.shutdown();
    }
  }

  @Test
  void aClientThatWasShutDownIsAnOutage() {
    RedissonClient client = Redisson.create(redissonConfig(SERVER));
    try (LockClient locks =
        builder().store(RedisSettings.of(client)).storeTimeout(Duration.ofSeconds(1)).build()) {
      client.shutdown();

      assertThatThrownBy(() -> isBusy(locks, "orphan"))
          .isInstanceOf(LockUnavailableException.class);
    }
  }

  private static final class ShopPrefix implements NameMapper {
    @Override
    public String map(String name) {
      return "shop:" + name;
    }

    @Override
    public String unmap(String name) {
      return name.substring("shop:".length());
    }
  }
}
