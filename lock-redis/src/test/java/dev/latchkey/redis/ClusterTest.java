package dev.latchkey.redis;

import static dev.latchkey.redis.Fixtures.LONG;
import static dev.latchkey.redis.Fixtures.awaitRenewal;
import static dev.latchkey.redis.Fixtures.awaitWaiters;
import static dev.latchkey.redis.Fixtures.builder;
import static dev.latchkey.redis.Fixtures.connect;
import static dev.latchkey.redis.Fixtures.keys;
import static dev.latchkey.redis.Fixtures.redissonConfig;
import static dev.latchkey.redis.Fixtures.result;
import static dev.latchkey.redis.Fixtures.use;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.latchkey.Guarantee;
import dev.latchkey.LockClient;
import dev.latchkey.LockHandle;
import dev.latchkey.LockMode;
import dev.latchkey.LockUnavailableException;
import dev.latchkey.Participant;
import dev.latchkey.servers.RedisClusterDeployment;
import dev.latchkey.servers.RedisServer;
import dev.latchkey.servers.SlotMove;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.redisson.Redisson;
import org.redisson.api.RedissonClient;

@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class ClusterTest implements RedissonContract {
  /** The tests that rearrange the Cluster come after those that use the shared Redisson client. */
  private static final int LAST = Order.DEFAULT + 1;

  @AutoClose
  private static final RedisClusterDeployment CLUSTER = new RedisClusterDeployment().start();

  /** Reads from replicas, as by default. */
  @AutoClose("shutdown")
  private static final RedissonClient REDISSON = Redisson.create(redissonConfig(CLUSTER));

  @Override
  public String url() {
    return CLUSTER.url();
  }

  @Override
  public List<RedisServer> servers() {
    return CLUSTER.nodes();
  }

  @Override
  public RedissonClient redisson() {
    return REDISSON;
  }

  @Test
  void readsVersion1KeysBesideTheMainKey() {
    RedisServer master = CLUSTER.masterOf("v1:{3560}");
    master.command("HSET", "latchkey/v1/{3560}/tokens/v1", "0", "7000000000000000");
    try (LockClient locks = connect(url() + "?namespace=v1");
        LockHandle held = locks.readWriteLock("{3560}").readLock().acquire(LONG)) {
      assertThat(held.fencingToken()).isEqualTo(7_000_000_000_000_001L);
      assertThat(keys(master, "*v1:*"))
          .containsExactlyInAnyOrder(
              "v1:{3560}",
              "latchkey/v1/{3560}/queue/v1:{3560}",
              "latchkey/v1/{3560}/deadlines/v1:{3560}",
              "latchkey/v1/{3560}/requests/v1:{3560}");
    }
  }

  @Test
  void aFloorReachesEverySlotAndAPurgeClearsThem() {
    long floor = 7_000_000_000_000_000L;
    try (var open = OpenStore.at(url(), "scratch")) {
      result(open.store().raiseTokenFloor(floor));
      List<Long> tokens =
          Stream.of("a", "b", "c", "d").map(name -> use(open.client(), name)).toList();

      assertThat(tokens).allMatch(token -> token > floor);
      assertThat(result(open.store().highestToken()))
          .isGreaterThanOrEqualTo(Collections.max(tokens));
      assertThat(result(open.store().purge())).isTrue();
    }
    assertThat(CLUSTER.masters()).allMatch(master -> keys(master, "*scratch*").isEmpty());
  }

  @Test
  void aFloorJustAheadOfTheClockCostsNoKeys() {
    try (var open = OpenStore.at(url(), "skewed")) {
      long floor = use(open.client(), "a") + 300_000;

      result(open.store().raiseTokenFloor(floor));

      assertThat(CLUSTER.masters().stream().flatMap(master -> keys(master, "*skewed*").stream()))
          .hasSize(1);
      assertThat(use(open.client(), "b")).isGreaterThan(floor);
    }
  }

  @Test
  void aWaiterListensOnTheMasterOfEachName() {
    List<RedisServer> masters = CLUSTER.masters();
    List<String> names = List.of("a", "b", "c", "d", "e", "f");
    assertThat(names.stream().map(name -> CLUSTER.masterOf("heard:" + name))).containsAll(masters);
    try (LockClient holder = connect(url() + "?namespace=heard")) {
      names.forEach(name -> holder.lock(name).acquire(LONG));
      List<?> others = masters.stream().flatMap(ClusterTest::wakeChannels).toList();

      try (LockClient waiter = connect(url() + "?namespace=heard")) {
        names.forEach(name -> waiter.lock(name).acquireAsync(LONG));

        for (RedisServer master : masters) {
          await().atMost(LONG).until(() -> !wakeChannels(master).allMatch(others::contains));
        }
      }
    }
  }

  @Test
  void theDocumentedRightsAreEnough() {
    String rule = SecurityTest.LEAST_USER + " +cluster|nodes";
    CLUSTER.nodes().forEach(node -> node.command(rule.split(" ")));

    try (LockClient locks = builder().url(url()).credentials("least", "pw").build()) {
      assertThat(Stream.of("a", "b", "c", "d")).allMatch(name -> use(locks, name) > 0);
      assertThat(locks.guarantees()).contains(Guarantee.WAKES_WAITERS);
    }
  }

  @Test
  void aNodeUnderTheWrongSchemeIsNamedAsSuch() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> connect(CLUSTER.masters().get(0).url()))
        .withMessageContaining("use redis-cluster://");
  }

  @Test
  @Order(LAST)
  void aHolderAndItsWaiterOutlastASlotMove() {
    String key = "latchkey:moving";
    try (LockClient holder = connect(url() + "?lease=4s");
        LockClient rival = connect(url())) {
      LockHandle held = holder.lock("moving").acquire(LONG);
      var waiter = rival.lock("moving").acquireAsync(LONG.multipliedBy(2));
      awaitWaiters(holder, "moving", 1);

      SlotMove move = CLUSTER.moveSlot(key);
      awaitRenewal(move.source(), key);
      move.moveKey(key);
      // With the lock's keys on two nodes, neither may take it for free.
      assertThatThrownBy(() -> rival.fairLock("moving").tryAcquire(Duration.ZERO))
          .isInstanceOf(LockUnavailableException.class)
          .hasMessageContaining("TRYAGAIN")
          .hasMessageNotContaining("channel");
      long halfMoved = System.nanoTime();
      await().atMost(LONG).until(() -> System.nanoTime() - halfMoved > TimeUnit.SECONDS.toNanos(4));
      held.ensureHeld();
      move.finish();
      awaitRenewal(move.target(), key);

      assertThat(waiter).isNotDone();
      held.close();
      assertThat(result(waiter).fencingToken()).isGreaterThan(held.fencingToken());
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "?compat=redisson"})
  @Order(LAST)
  void aHoldThatIsRewrittenWhileItsSlotMovesKeepsItsKey(String options) {
    String name = "rewritten" + options.length();
    String key = "latchkey:" + name;
    try (LockClient holder = connect(url() + options);
        LockClient rival = connect(url() + options)) {
      LockHandle writing = holder.readWriteLock(name).writeLock().acquire(LONG);
      var waiter = rival.lock(name).acquireAsync(LONG);
      awaitWaiters(holder, name, 1);
      LockHandle reading = holder.readWriteLock(name).readLock().acquire(LONG);

      SlotMove move = CLUSTER.moveSlot(key);
      try {
        writing.close();
      } finally {
        move.finish();
      }

      assertThat(holder.admin().inspect(name).holders())
          .extracting(Participant::mode)
          .containsExactly(LockMode.SHARED);
      assertThat(waiter).isNotDone();
      reading.close();
      assertThat(result(waiter).fencingToken()).isGreaterThan(reading.fencingToken());
    }
  }

  @Test
  @Order(LAST)
  void contendersExcludeEachOtherWhileTheirSlotMoves() {
    try (LockClient one = connect(url());
        LockClient other = connect(url())) {
      Runnable move = () -> CLUSTER.moveSlot("latchkey:roaming").finish();
      new Contest().clients("roaming", one).clients("roaming", other).run(move, move);
    }
  }

  @Test
  @Order(LAST + 1)
  void aReplicatedHoldAndItsWaiterOutlastAFailover() {
    Failover.expectHoldToOutlast(
        url() + "?replicas=1",
        () -> CLUSTER.rejoin(CLUSTER.failover(Failover.KEY)),
        () -> CLUSTER.masterOf(Failover.KEY));
  }

  /** Returns the channels that this node's own clients listen to. */
  private static Stream<?> wakeChannels(RedisServer node) {
    return ((List<?>) node.command("PUBSUB", "CHANNELS", "latchkey/v1/wake/*")).stream();
  }
}
