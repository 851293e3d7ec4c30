package dev.latchkey.redis;

import static dev.latchkey.redis.Fixtures.LONG;
import static dev.latchkey.redis.Fixtures.awaitRenewal;
import static dev.latchkey.redis.Fixtures.awaitWaiters;
import static dev.latchkey.redis.Fixtures.connect;
import static dev.latchkey.redis.Fixtures.isBusy;
import static dev.latchkey.redis.Fixtures.keys;
import static dev.latchkey.redis.Fixtures.redlockUrl;
import static dev.latchkey.redis.Fixtures.result;
import static dev.latchkey.redis.Fixtures.startServers;
import static dev.latchkey.redis.Fixtures.use;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.latchkey.LockClient;
import dev.latchkey.LockHandle;
import dev.latchkey.LockUnavailableException;
import dev.latchkey.servers.RedisServer;
import dev.latchkey.tck.fault.FaultProxy;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Redlock's nodes come back empty, full or under a second name. */
class RedlockRecoveryTest {
  private static final Duration DAY = Duration.ofDays(1);
  private static final String CLAIM = "latchkey/v1/claim/latchkey:report";
  private static final String TOKENS = "latchkey/v1/tokens/latchkey";

  private final List<RedisServer> nodes = startServers(3);
  private final String url = redlockUrl(nodes);

  @AfterEach
  void stop() {
    nodes.forEach(RedisServer::close);
  }

  @Test
  void fullNodesRenewHandOverAndReleaseOnNewConnections() {
    try (LockClient locks = connect(url + "?lease=3s");
        LockClient other = connect(url + "?lease=3s")) {
      LockHandle writer = locks.lock("write").acquire(LONG);
      LockHandle reader = locks.readWriteLock("read").readLock().acquire(LONG);
      var waiter = other.lock("write").acquireAsync(LONG);
      awaitWaiters(locks, "write", 1);

      for (RedisServer node : nodes) {
        node.command("CONFIG", "SET", "maxmemory", "1");
        node.command("CLIENT", "KILL", "TYPE", "normal");
      }

      awaitRenewal(nodes.get(0), "latchkey:write");
      awaitRenewal(nodes.get(0), "latchkey:read");
      try (LockClient late = connect(url + "?lease=4s")) {
        assertThat(late.admin().inspect("write").holders()).hasSize(1);
      }
      reader.close();
      writer.close();
      try (LockHandle next = result(waiter)) {
        assertThat(next.fencingToken()).isGreaterThan(writer.fencingToken());
      }
      await().atMost(LONG).until(() -> keys(nodes.get(0), "latchkey:*").isEmpty());
    }
  }

  @Test
  void aClaimOnABareMajorityOutlastsARestart() {
    try (LockClient locks = connect(url + "?lease=1s")) {
      assertThat(locks.tryClaim("report", DAY)).isTrue();
      awaitClaimOn(nodes.get(2));
      nodes.get(2).command("DEL", CLAIM);

      restartEmpty(nodes.get(0));
      awaitLockVote(locks, nodes.get(0));

      assertThat(locks.tryClaim("report", DAY)).isFalse();
    }
  }

  @Test
  void aNodeHasNoSayOnClaimsWhileTheOnlyCopyMayBeOutOfReach() {
    try (LockClient locks = connect(url + "?lease=1s&storeTimeout=1s")) {
      use(locks, "sku");
      nodes.get(1).command("SET", CLAIM, "aaaaaaaaaaaaaaaaaaaa-1 1", "PX", "600000");
      nodes.get(1).freeze();
      try {
        restartEmpty(nodes.get(0));
        awaitLockVote(locks, nodes.get(0));

        assertThatThrownBy(() -> locks.tryClaim("report", DAY))
            .isInstanceOf(LockUnavailableException.class);
      } finally {
        nodes.get(1).thaw();
      }
      awaitClaimOn(nodes.get(0));
    }
  }

  /**
   * There are enough claims for a scan of several pages, and the client makes no call meanwhile.
   */
  @Test
  void claimsOutlastARollingRestartBesideAnIdleClient() {
    List<String> names = IntStream.range(0, 600).mapToObj(i -> "job-" + i).toList();
    try (LockClient locks = connect(url + "?lease=1s")) {
      assertThat(names).allMatch(name -> locks.tryClaim(name, DAY));

      for (RedisServer node : nodes) {
        restartEmpty(node);
        await().atMost(LONG).until(() -> isRestored(node));
      }

      assertThat(names).noneMatch(name -> locks.tryClaim(name, DAY));
      assertThat(locks.tryClaim("fresh", DAY)).isTrue();
      assertThat((Long) nodes.get(0).command("PTTL", "latchkey/v1/claim/latchkey:job-0"))
          .isBetween(DAY.minusMinutes(10).toMillis(), DAY.plusMinutes(1).toMillis());
    }
  }

  @Test
  void aClaimThatNodesDisagreeOnIsCopiedForNobodyAndForTheLongerTime() {
    try (LockClient locks = connect(url + "?lease=1s")) {
      use(locks, "sku");
      nodes.get(1).command("SET", CLAIM, "aaaaaaaaaaaaaaaaaaaa-1 1", "PX", "6000000");
      nodes.get(2).command("SET", CLAIM, "bbbbbbbbbbbbbbbbbbbb-1 1", "PX", "600000");

      restartEmpty(nodes.get(0));
      await().atMost(LONG).until(() -> isRestored(nodes.get(0)));

      assertThat(nodes.get(0).command("GET", CLAIM)).isEqualTo("disputed 0");
      assertThat((Long) nodes.get(0).command("PTTL", CLAIM)).isGreaterThan(600_000);
    }
  }

  /** A scheduled job cannot go on from a record that has no note. */
  @Test
  void aClaimThatNodesDisagreeOnKeepsTheNoteThatLastsLonger() {
    try (LockClient locks = connect(url + "?lease=1s")) {
      use(locks, "sku");
      nodes.get(1).command("SET", CLAIM, "aaaaaaaaaaaaaaaaaaaa-1.new host=a.b 1", "PX", "6000000");
      nodes.get(2).command("SET", CLAIM, "bbbbbbbbbbbbbbbbbbbb-1.old host=a.b 1", "PX", "600000");

      for (int node : List.of(0, 2)) {
        restartEmpty(nodes.get(node));
        await().atMost(LONG).until(() -> isRestored(nodes.get(node)));
      }

      assertThat(locks.admin().inspectClaim("report").orElseThrow().note()).contains("new");
    }
  }

  @Test
  void aMajorityThatTakesLongerThanALeaseWinsNoClaim() {
    try (FaultProxy proxy = FaultProxy.inFrontOf(url);
        LockClient locks = connect(proxy.url() + "?lease=100ms&storeTimeout=2s")) {
      proxy.delay(Duration.ofMillis(100));

      assertThatThrownBy(() -> locks.tryClaim("report", DAY))
          .isInstanceOf(LockUnavailableException.class);
    }
  }

  @Test
  void aNewGroupWithANodeDownTakesClaimsAfterALease() {
    nodes.get(2).kill();
    try (LockClient locks = connect(url + "?lease=1s&storeTimeout=30s")) {
      assertThat(locks.tryClaim("report", DAY)).isTrue();
    }
  }

  @Test
  void emptyNodesThatWereFoundAtDifferentTimesTakeClaimsWithANodeDown() {
    nodes.get(2).kill();
    String info = nodes.get(0).command("INFO", "server").toString();
    String run = info.split("run_id:")[1].lines().findFirst().orElseThrow();
    nodes.get(0).command("HSET", "latchkey/v1/member", "run", run, "since", "1", "founder", "0");

    try (LockClient locks = connect(url + "?lease=2s&storeTimeout=20s")) {
      assertThat(locks.tryClaim("report", DAY)).isTrue();
    }
  }

  /** The second majority shares only the restarted node with the first. */
  @Test
  void tokensAheadOfTheClockOutlastARestart() {
    try (LockClient locks = connect(url + "?lease=1s")) {
      use(locks, "sku");
      nodes.get(1).command("HSET", TOKENS, "floor", "7000000000000000");
      nodes.get(2).command("SET", "latchkey:sku", "go-service");
      long first = use(locks, "sku");
      nodes.get(2).command("DEL", "latchkey:sku");

      restartEmpty(nodes.get(0));
      awaitLockVote(locks, nodes.get(0));
      nodes.get(1).kill();

      assertThat(use(locks, "sku")).isGreaterThan(first);
    }
  }

  @Test
  void aServerUnderTwoNamesThatWasDownAtFirstGetsNoSecondVote() {
    try (RedisServer twice = new RedisServer();
        LockClient locks =
            connect("%s,%s,localhost:%d?lease=1s".formatted(url, twice.address(), twice.port()))) {
      use(locks, "sku");
      twice.start();
      nodes.subList(1, 3).forEach(RedisServer::kill);

      assertThatThrownBy(() -> locks.lock("sku").acquire(Duration.ofSeconds(3)))
          .isInstanceOf(LockUnavailableException.class);
      assertThatThrownBy(() -> isBusy(locks, "sku")).hasMessageContaining("needs 3 of its 5");
    }
  }

  /** Waits until a node has sat out its lease, which shows in a grant that it makes. */
  private static void awaitLockVote(LockClient locks, RedisServer node) {
    await()
        .atMost(LONG)
        .until(
            () -> locks.lock("probe").call(LONG, held -> !keys(node, "latchkey:probe").isEmpty()));
  }

  private static void awaitClaimOn(RedisServer node) {
    await().atMost(LONG).until(() -> node.command("GET", CLAIM) != null);
  }

  private static boolean isRestored(RedisServer node) {
    Object since = node.command("HGET", "latchkey/v1/member", "since");
    return since != null
        && since.equals(node.command("HGET", "latchkey/v1/leases/latchkey", "restored"));
  }

  private static void restartEmpty(RedisServer node) {
    node.kill();
    node.wipe();
    node.start();
  }
}
