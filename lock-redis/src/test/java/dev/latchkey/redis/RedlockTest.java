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
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.latchkey.Guarantee;
import dev.latchkey.LockClient;
import dev.latchkey.LockHandle;
import dev.latchkey.LockUnavailableException;
import dev.latchkey.Participant;
import dev.latchkey.servers.RedisServer;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

class RedlockTest {
  private static final String KEY = "latchkey:sku";
  private static final String MEMBER = "latchkey/v1/member";
  private static final String LEASES = "latchkey/v1/leases/latchkey";

  /** How many acquires the engine has on their way at once. */
  private static final int WINDOW = 256;

  private static final List<String> BURST =
      IntStream.range(0, 2 * WINDOW + 50).mapToObj(i -> "burst-" + i).toList();

  private final List<RedisServer> nodes = startServers(5);
  private final String url = redlockUrl(nodes);

  @AfterEach
  void stop() {
    nodes.forEach(RedisServer::close);
  }

  /** No call can time out within the test, so a call that never ended would fail it. */
  @Test
  void aBurstIsServedAndItsCancelledPartLeavesNothing() {
    try (LockClient client = connect(url + "?lease=1h&storeTimeout=1h")) {
      use(client, "sku");
      nodes.forEach(RedisServer::freeze);
      var burst =
          IntStream.range(0, 900)
              .mapToObj(i -> client.lock("burst-" + i).acquireAsync(Duration.ofHours(1)))
              .toList();
      burst.subList(100, 600).forEach(acquire -> acquire.cancel(false));
      nodes.forEach(RedisServer::thaw);

      Stream.concat(burst.stream().limit(100), burst.stream().skip(600))
          .forEach(acquire -> result(acquire).close());
      await()
          .atMost(LONG)
          .until(() -> nodes.stream().allMatch(node -> keys(node, "*burst-*").isEmpty()));
    }
  }

  /** Each try has one vote, and could still win with those of the two silent nodes. */
  @Test
  void splitTriesThatAwaitSilentNodesDoNotShutOthersOut() {
    try (LockClient client = connect(url + "?lease=1h&storeTimeout=3s")) {
      use(client, "sku");
      nodes.subList(3, 5).forEach(RedlockTest::occupyBurst);
      nodes.subList(0, 2).forEach(RedisServer::freeze);
      try {
        BURST.forEach(name -> client.lock(name).acquireAsync(Duration.ZERO));

        assertThat(use(client, "sku")).isPositive();
      } finally {
        nodes.forEach(RedisServer::thaw);
      }
    }
  }

  /**
   * Each waiter's majority includes a node that voted and then fell silent. A waiter that counts on
   * it writes one token to the other two, and then keeps its place in the window until it gives up.
   */
  @Test
  void onlyTheFirstMajoritiesAwaitASilentVoter() {
    try (LockClient client = connect(url + "?lease=1h&storeTimeout=3s")) {
      use(client, "sku");
      nodes.subList(1, 5).forEach(RedlockTest::occupyBurst);
      BURST.forEach(name -> client.lock(name).acquireAsync(Duration.ofHours(1)));
      await().atMost(LONG).until(() -> !burstHolders(nodes.get(0)).contains(null));
      // An inspection waits for every node, so the client has read the votes before it.
      client.admin().inspect("sku");
      nodes.get(0).freeze();
      try {
        nodes.subList(1, 3).forEach(node -> onBurstKeys(node, "DEL"));
        await().atMost(LONG).until(() -> agreedHolders(nodes.get(1), nodes.get(2)) > 0);

        assertThat(use(client, "sku")).isPositive();
        await()
            .during(Duration.ofSeconds(3))
            .atMost(Duration.ofSeconds(10))
            .until(() -> agreedHolders(nodes.get(1), nodes.get(2)) <= 2 * WINDOW);
      } finally {
        nodes.forEach(RedisServer::thaw);
      }
    }
  }

  /** The wait is shorter than the store timeout, so it ends before the voter's call can fail. */
  @Test
  void aVoterThatFallsSilentIsReplaced() {
    try (LockClient client = connect(url + "?lease=1h&storeTimeout=15s")) {
      use(client, "sku");
      nodes.subList(1, 5).forEach(node -> node.command("SET", KEY, "go-service"));
      var waiting = client.lock("sku").acquireAsync(Duration.ofSeconds(13));
      awaitWaiters(client, "sku", 1);
      // An inspection waits for every node, so the client has read the vote before it.
      client.admin().inspect("sku");
      nodes.get(0).freeze();
      try {
        nodes.subList(1, 3).forEach(node -> node.command("DEL", KEY));
        await().atMost(LONG).until(() -> agreeOnAHolder(nodes.get(1), nodes.get(2)));
        nodes.get(3).command("DEL", KEY);

        result(waiting).close();
      } finally {
        nodes.forEach(RedisServer::thaw);
      }
    }
  }

  /** No call can time out within the test, so any wait for a silent node would fail it. */
  @Test
  @Timeout(120)
  void twoSilentNodesAreNotWaitedFor() {
    try (LockClient one = connect(url + "?lease=1h&storeTimeout=1h");
        LockClient other = connect(url + "?lease=1h&storeTimeout=1h")) {
      nodes.subList(0, 2).forEach(RedisServer::freeze);

      try (LockHandle held = one.lock("sku").tryAcquire(Duration.ZERO).orElseThrow()) {
        assertThat(isBusy(other, "sku")).isTrue();
      }
      assertThat(one.tryClaim("report", LONG)).isTrue();
      assertThat(other.tryClaim("report", LONG)).isFalse();
      new Contest().clients("sku", one).clients("sku", other).run();

      nodes.forEach(RedisServer::thaw);
      await().atMost(LONG).until(() -> nodesWith(KEY) == 0);
    }
  }

  @Test
  void worksWithTwoNodesDownAndGrantsNothingWithThree() {
    try (LockClient first = connect(url + "?lease=3s")) {
      use(first, "sku");
      nodes.subList(0, 2).forEach(RedisServer::kill);
      try (LockClient second = connect(url + "?lease=3s")) {
        new Contest().clients("sku", first).clients("sku", second).run();
        LockHandle held = first.lock("held").acquire(LONG);

        nodes.get(2).kill();

        assertThatThrownBy(() -> isBusy(second, "free"))
            .isInstanceOf(LockUnavailableException.class)
            .hasMessageContaining("needs 3 of its 5 nodes");
        assertThatThrownBy(() -> second.tryClaim("report", LONG))
            .isInstanceOf(LockUnavailableException.class);
        assertThatThrownBy(() -> connect(url)).isInstanceOf(LockUnavailableException.class);
        result(held.whenLost());
      }
    }
  }

  /** The holder has a bare majority and is out of reach, so it cannot learn of the restart. */
  @Test
  void aNodeThatRestartsEmptySitsOutTheLongestLease() {
    for (RedisServer node : nodes) {
      String run =
          node.command("INFO", "server").toString().replaceAll("(?s).*run_id:(\\w+).*", "$1");
      node.command(
          "HSET",
          MEMBER,
          "run",
          run,
          "since",
          "1700000000000000",
          "founder",
          "1",
          "used",
          "1",
          "durable",
          "false");
      node.command("HSET", LEASES, "longest", "600000", "surveyed", "1700000000000000");
    }
    String holder = "latchkey/1 aaaaaaaaaaaaaaaaaaaa-1 X 1700000000000000 64 host=web-1";
    nodes.subList(0, 3).forEach(node -> node.command("SET", KEY, holder, "PX", "600000"));

    restartEmpty(nodes.get(2));

    try (LockClient rival = connect(url + "?lease=1s")) {
      assertThat(rival.lock("sku").tryAcquire(Duration.ofSeconds(3))).isEmpty();
      assertThat(nodes.get(2).command("HGET", LEASES, "longest")).isEqualTo("600000");
      nodes.get(0).command("DEL", KEY);
      assertThat(use(rival, "sku")).isPositive();
    }
  }

  @Test
  void aNodeThatRestartsWithoutItsLogSitsOut() {
    RedisServer node = nodes.get(2);
    try (LockClient first = connect(url + "?lease=10m")) {
      use(first, "sku");
    }
    // The snapshot of a node that synced its log, taken before the grant.
    node.command("HSET", MEMBER, "durable", "true");
    node.command("SAVE");
    String holder = "latchkey/1 aaaaaaaaaaaaaaaaaaaa-1 X 1700000000000000 64 host=web-1";
    nodes.subList(0, 3).forEach(voter -> voter.command("SET", KEY, holder, "PX", "600000"));

    node.kill();
    node.start();

    assertThat(node.command("HGET", MEMBER, "durable")).isEqualTo("true");
    try (LockClient rival = connect(url)) {
      assertThat(isBusy(rival, "sku")).isTrue();
    }
  }

  /** The survey that follows a held-back vote waits for the silent nodes, past the release. */
  @Test
  void noVoteFollowsTheRelease() {
    try (LockClient locks = connect(url + "?lease=10m&storeTimeout=1s")) {
      use(locks, "sku");
      nodes.get(2).command("FLUSHALL");
      nodes.subList(3, 5).forEach(RedisServer::freeze);

      assertThatThrownBy(() -> isBusy(locks, "sku")).isInstanceOf(LockUnavailableException.class);

      await()
          .during(Duration.ofSeconds(2))
          .atMost(LONG)
          .until(() -> keys(nodes.get(0), KEY).isEmpty());
    }
  }

  @Test
  void aHoldSpreadsToARestartedNodeAndThenOutlastsTwoOthers() {
    try (LockClient holder = connect(url + "?lease=3s");
        LockClient rival = connect(url + "?lease=3s")) {
      LockHandle held = holder.lock("sku").acquire(LONG);
      RedisServer restarted = nodes.get(0);

      restartEmpty(restarted);
      await()
          .atMost(LONG)
          .until(
              () ->
                  String.valueOf(restarted.command("GET", KEY))
                      .contains(" X " + held.fencingToken()));
      nodes.subList(3, 5).forEach(RedisServer::kill);

      awaitRenewal(restarted, KEY);
      assertThat(isBusy(rival, "sku")).isTrue();
      held.close();
      assertThat(use(rival, "sku")).isGreaterThan(held.fencingToken());
    }
  }

  @Test
  void tokensRiseAcrossMajoritiesThatShareOneNode() {
    try (LockClient locks = connect(url)) {
      nodes.get(0).command("HSET", "latchkey/v1/tokens/latchkey", "floor", "7000000000000000");
      nodes.subList(3, 5).forEach(RedisServer::freeze);
      long first = use(locks, "sku");
      nodes.forEach(RedisServer::thaw);
      nodes.subList(0, 2).forEach(RedisServer::kill);

      assertThat(first).isGreaterThan(7_000_000_000_000_000L);
      assertThat(use(locks, "sku")).isGreaterThan(first);
    }
  }

  @Test
  void aPlainClientsMajorityIsRespectedAndItsMinorityIsNot() {
    try (LockClient locks = connect(url)) {
      nodes.subList(0, 3).forEach(node -> node.command("SET", KEY, "go-service", "PX", "600000"));
      assertThat(isBusy(locks, "sku")).isTrue();
      assertThat(locks.admin().inspect("sku").holders())
          .singleElement()
          .matches(Participant::isForeign);

      nodes.get(0).command("DEL", KEY);

      assertThat(use(locks, "sku")).isPositive();
    }
  }

  @Test
  void promisesAFailoverButNoRestartAndPurgesItsNamespace() {
    try (var open = OpenStore.at(url, "tmp")) {
      assertThat(open.client().guarantees())
          .contains(Guarantee.SURVIVES_FAILOVER)
          .doesNotContain(Guarantee.SURVIVES_RESTART);
      use(open.client(), "sku");

      assertThat(result(open.store().purge())).isTrue();
    }
    assertThat(nodes).allSatisfy(node -> assertThat(keys(node, "*")).containsExactly(MEMBER));
  }

  @Test
  void oneServerUnderTwoNamesIsRefused() {
    RedisServer twice = nodes.get(0);
    String aliased = redlockUrl(List.of(twice, nodes.get(1))) + ",localhost:" + twice.port();

    assertThatIllegalArgumentException()
        .isThrownBy(() -> connect(aliased))
        .withMessageContaining("twice");
  }

  private long nodesWith(String key) {
    return nodes.stream().filter(node -> node.command("EXISTS", key).equals(1L)).count();
  }

  private static boolean agreeOnAHolder(RedisServer one, RedisServer other) {
    Object holder = one.command("GET", KEY);
    return holder != null && holder.equals(other.command("GET", KEY));
  }

  private static void occupyBurst(RedisServer node) {
    BURST.forEach(name -> node.command("SET", "latchkey:" + name, "go-service"));
  }

  private static List<?> burstHolders(RedisServer node) {
    return (List<?>) onBurstKeys(node, "MGET");
  }

  private static long agreedHolders(RedisServer one, RedisServer other) {
    return burstHolders(one).stream()
        .filter(Objects::nonNull)
        .filter(burstHolders(other)::contains)
        .count();
  }

  private static Object onBurstKeys(RedisServer node, String command) {
    return node.command(
        Stream.concat(Stream.of(command), BURST.stream().map(name -> "latchkey:" + name))
            .toArray(String[]::new));
  }

  private static void restartEmpty(RedisServer node) {
    node.kill();
    node.wipe();
    node.start();
  }
}
