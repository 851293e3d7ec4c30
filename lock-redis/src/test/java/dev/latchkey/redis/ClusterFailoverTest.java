package dev.latchkey.redis;

import static dev.latchkey.redis.Fixtures.LONG;
import static dev.latchkey.redis.Fixtures.awaitRenewal;
import static dev.latchkey.redis.Fixtures.connect;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.latchkey.LockClient;
import dev.latchkey.LockHandle;
import dev.latchkey.servers.RedisClusterDeployment;
import dev.latchkey.servers.RedisServer;
import dev.latchkey.servers.SlotMove;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;

/** How a client follows a Cluster whose nodes change their parts. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class ClusterFailoverTest {
  @AutoClose
  private static final RedisClusterDeployment CLUSTER =
      new RedisClusterDeployment().withPartitions().start();

  @Test
  void namesShareAShardIfTheyShareAMaster() {
    try (var open = OpenStore.at(CLUSTER.url(), "")) {
      Map<String, List<String>> byShard =
          Stream.of("a", "b", "c", "{a}x").collect(Collectors.groupingBy(open.store()::shardOf));

      assertThat(byShard.values())
          .containsExactlyInAnyOrder(List.of("a", "{a}x"), List.of("b"), List.of("c"));
    }
  }

  @Test
  void aNodeThatIsCutOffCannotLeadAClientBackToIt() {
    RedisServer old = CLUSTER.masterOf(Failover.KEY);
    try (LockClient locks = connect("redis-cluster://" + old.address())) {
      CLUSTER.isolateMaster(Failover.KEY);
      RedisServer master = CLUSTER.masterOf(Failover.KEY);

      try (LockClient newcomer = connect("redis-cluster://" + old.address())) {
        Failover.expectToReach(master, locks, newcomer);
        Failover.expectToStayWith(master, locks, newcomer);
      }
    } finally {
      CLUSTER.heal();
    }
  }

  /** The master goes on confirming releases until its node timeout. */
  @Test
  void aPartitionStrandsNoName() {
    try {
      Failover.expectNoNameStranded(CLUSTER.url(), () -> CLUSTER.isolateMaster(Failover.KEY));
    } finally {
      CLUSTER.heal();
    }
  }

  @Test
  @Order(Order.DEFAULT + 1)
  void aHoldFollowsAnAskToAHostName() {
    try (LockClient locks = connect(CLUSTER.url() + "?lease=3s")) {
      LockHandle held = locks.lock("named").acquire(LONG);
      configure("cluster-announce-hostname", "localhost");
      configure("cluster-preferred-endpoint-type", "hostname");

      expectRenewalsDuring(CLUSTER.moveSlot("latchkey:named"), held);
    } finally {
      configure("cluster-preferred-endpoint-type", "ip");
    }
  }

  @Test
  @Order(Order.DEFAULT + 2)
  void aHoldFollowsAnAskToANodeWithNoSlots() {
    RedisServer empty = CLUSTER.replicaOf(CLUSTER.masterOf("latchkey:first"));
    CLUSTER.makeEmptyMaster(empty);
    try (LockClient locks = connect(CLUSTER.url() + "?lease=3s")) {
      LockHandle held = locks.lock("first").acquire(LONG);

      expectRenewalsDuring(CLUSTER.moveSlot("latchkey:first", empty), held);
    }
  }

  private static void expectRenewalsDuring(SlotMove move, LockHandle held) {
    String key = "latchkey:" + held.names().get(0);
    move.moveKeys();
    long expiry = (Long) move.askTarget("PEXPIRETIME", key);
    // A renewal comes each second, so this takes two of them.
    await()
        .atMost(LONG)
        .failFast(held::ensureHeld)
        .until(() -> (Long) move.askTarget("PEXPIRETIME", key) > expiry + 1500);
    move.finish();
    awaitRenewal(move.target(), key);
    held.close();
  }

  private static void configure(String name, String value) {
    CLUSTER.nodes().forEach(node -> node.command("CONFIG", "SET", name, value));
  }
}
