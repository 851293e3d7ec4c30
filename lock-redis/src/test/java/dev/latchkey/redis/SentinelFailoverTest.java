package dev.latchkey.redis;

import static dev.latchkey.redis.Fixtures.LONG;
import static dev.latchkey.redis.Fixtures.builder;
import static dev.latchkey.redis.Fixtures.connect;
import static dev.latchkey.redis.Fixtures.redissonConfig;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assertions.assertTimeoutPreemptively;

import dev.latchkey.LockClient;
import dev.latchkey.LockHandle;
import dev.latchkey.servers.RedisSentinelDeployment;
import dev.latchkey.servers.RedisServer;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.redisson.Redisson;
import org.redisson.api.RedissonClient;

/** On a deployment in which the data nodes demand a password, and the sentinels none. */
class SentinelFailoverTest {
  private static final String PASSWORD = "s3cret";
  private static final Duration LEASE = Duration.ofSeconds(6);

  @AutoClose private static final RedisSentinelDeployment GROUP = start();

  private static final String URL = GROUP.url().replace("//", "//:" + PASSWORD + "@");
  private static final RedisServer FIRST = GROUP.sentinels().get(0);

  @AfterEach
  void repair() {
    GROUP.thaw();
    GROUP.heal();
  }

  @Test
  void holdersLeaveAMasterThatIsCutOffAndNeverGoBack() {
    String firstAlone = "redis-sentinel://:" + PASSWORD + "@" + FIRST.address() + "/latchkey";
    RedissonClient redisson = Redisson.create(redissonConfig(FIRST, PASSWORD));
    try (LockClient byUrl = connect(firstAlone + "?lease=6s&storeTimeout=500ms");
        LockClient borrowing = builder().store(RedisSettings.of(redisson)).lease(LEASE).build()) {
      List<LockHandle> holds =
          List.of(byUrl.lock("one").acquire(LONG), borrowing.lock("other").acquire(LONG));

      GROUP.isolateMaster();
      RedisServer master = GROUP.master();
      // As if the grants had been made after the cut.
      master.command("DEL", "latchkey:one", "latchkey:other");

      await().atMost(LEASE).until(() -> holds.stream().noneMatch(LockHandle::isHeld));
      try (LockClient newcomer = connect(firstAlone)) {
        String marker = Failover.mark(master);
        assertThat(Failover.sees(newcomer, marker)).as("on the new master at once").isTrue();
        GROUP.sentinels().stream().skip(1).forEach(RedisServer::freeze);
        Failover.expectToStayWith(master, byUrl, borrowing, newcomer);
      }
    } finally {
      GROUP.thaw();
      redisson.shutdown();
    }
  }

  @Test
  void aFrozenSentinelDelaysNeitherTheStartNorTheMoveToANewMaster() {
    FIRST.freeze();
    // A client that waited for the frozen one would outlast every limit of this test.
    try (LockClient locks =
        assertTimeoutPreemptively(LONG, () -> connect(URL + "?storeTimeout=5m"))) {
      GROUP.plannedFailover();

      Failover.expectToReach(GROUP.master(), locks);
    }
  }

  @Test
  void aPlannedFailoverStrandsNoName() {
    Failover.expectNoNameStranded(URL, GROUP::plannedFailover);
  }

  @Test
  void aClientFollowsSentinelsThatAreSetUpAnewWithALowerEpoch() {
    RedisServer firstMaster = GROUP.nodes().get(GROUP.sentinels().size());
    if (GROUP.master().equals(firstMaster)) {
      GROUP.plannedFailover();
    }
    try (LockClient locks = connect(URL)) {
      GROUP.kill();
      GROUP.wipe();
      GROUP.start();

      // Its former master is a replica now, and has the same keys but takes no write.
      await().atMost(LONG).ignoreExceptions().until(() -> Fixtures.use(locks, "anew") > 0);
    }
  }

  private static RedisSentinelDeployment start() {
    var group = new RedisSentinelDeployment();
    Stream<RedisServer> dataNodes = group.nodes().stream().skip(group.sentinels().size());
    dataNodes.forEach(node -> node.withPassword(PASSWORD));
    return group.start();
  }
}
