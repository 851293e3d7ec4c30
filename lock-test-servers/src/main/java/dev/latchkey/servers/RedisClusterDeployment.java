package dev.latchkey.servers;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.regex.Pattern;

/** A Redis Cluster of three masters, each with a replica. A node is missed after two seconds. */
public final class RedisClusterDeployment extends ServerGroup<RedisServer, RedisClusterDeployment> {
  private static final int MASTERS = 3;
  private static final int SLOTS = 16_384;

  /** A replica gives a CLUSTER FAILOVER up after five seconds. */
  private static final Duration PLANNED_FAILOVER_LIMIT = Duration.ofSeconds(6);

  private final RedisPeers peers = new RedisPeers(nodes());
  private final ClusterBus bus = new ClusterBus(nodes());

  /** Reserves ports for a cluster that is not yet started. */
  public RedisClusterDeployment() {
    super(2 * MASTERS, RedisServer::new);
    nodes().forEach(node -> node.setRole(() -> settings(node)));
  }

  /** Allows {@link #isolateMaster}. The nodes then talk to each other through this JVM. */
  public RedisClusterDeployment withPartitions() {
    bus.addRelays();
    return this;
  }

  @Override
  public String url() {
    return url("redis-cluster", nodes());
  }

  /** Returns the hash slot of a key. */
  public int slotOf(String key) {
    RedisServer any =
        inMajority().stream()
            .findFirst()
            .orElseThrow(() -> new IllegalStateException(this + " is down"));
    return Integer.parseInt(any.text("CLUSTER", "KEYSLOT", key));
  }

  /** Returns the masters that are up and not cut off. */
  public List<RedisServer> masters() {
    return inMajority().stream().filter(RedisServer::isMaster).toList();
  }

  /**
   * Waits until all nodes that are not cut off agree on a master for the key's slot that is up, and
   * returns it.
   */
  public RedisServer masterOf(String key) {
    int slot = slotOf(key);
    return Wait.forValue(
        "a master of slot " + slot + " in " + this,
        () -> {
          List<Integer> owners =
              inMajority().stream().map(node -> ownerPort(node, slot)).distinct().toList();
          return inMajority().stream()
              .filter(node -> owners.equals(List.of(node.port())))
              .findFirst();
        });
  }

  /**
   * Kills the master of the key's slot, waits until its replica serves, and returns the killed
   * node.
   */
  public RedisServer failover(String key) {
    return replaceMaster(key, RedisServer::kill);
  }

  /** Like {@link #failover}, but freezes the master. */
  public RedisServer stallMaster(String key) {
    return replaceMaster(key, RedisServer::freeze);
  }

  /**
   * Like {@link #failover}, but cuts the master off from the other nodes. Clients still reach it.
   */
  public RedisServer isolateMaster(String key) {
    return replaceMaster(
        key,
        old -> {
          bus.cutOff(old);
          peers.cutOff(List.of(old));
        });
  }

  /** Ends a partition, and waits until every master has a replica that has caught up. */
  public void heal() {
    bus.heal();
    peers.heal();
    awaitHealthy();
  }

  /** Returns the replica of a master, once it has caught up. */
  public RedisServer replicaOf(RedisServer master) {
    return Wait.forValue(
        "a replica of " + master,
        () -> inMajority().stream().filter(node -> node.isSyncedReplicaOf(master)).findFirst());
  }

  /** Orders a CLUSTER FAILOVER of the key's master, waits for it, and returns the old master. */
  public RedisServer plannedFailover(String key) {
    return replaceMaster(key, old -> promote(replicaOf(old)));
  }

  /** Brings a killed node back, and waits until every master has a replica that has caught up. */
  public void rejoin(RedisServer node) {
    node.start();
    awaitHealthy();
  }

  /** Begins to move the key's slot to another master. No key has moved when this returns. */
  public SlotMove moveSlot(String key) {
    RedisServer source = masterOf(key);
    List<RedisServer> others = masters().stream().filter(node -> !node.equals(source)).toList();
    return moveSlot(key, others.get(0));
  }

  /** Like {@link #moveSlot(String)}, to a given master. */
  public SlotMove moveSlot(String key, RedisServer target) {
    return new SlotMove(this, key, masterOf(key), target);
  }

  /**
   * Turns a replica into a master with no slots, like a node that has just been added. A master
   * then lacks its replica for good, so do not wait for the cluster to be healthy afterwards.
   */
  public void makeEmptyMaster(RedisServer replica) {
    replica.command("CLUSTER", "RESET", "SOFT");
    List<RedisServer> others = nodes().stream().filter(node -> !node.equals(replica)).toList();
    others.forEach(peer -> meet(replica, peer));
    var asMaster = Pattern.compile(replica.text("CLUSTER", "MYID") + " \\S+ master ");
    Wait.until(
        replica + " to rejoin as a master",
        () ->
            serves(replica)
                && others.stream()
                    .allMatch(node -> asMaster.matcher(node.text("CLUSTER", "NODES")).find()));
  }

  @Override
  public void close() {
    bus.close();
    super.close();
  }

  @Override
  void form() {
    for (int i = 0; i < nodes().size(); i++) {
      nodes().get(i).command("CLUSTER", "SET-CONFIG-EPOCH", Integer.toString(i + 1));
    }
    for (int i = 0; i < MASTERS; i++) {
      nodes()
          .get(i)
          .command(
              "CLUSTER",
              "ADDSLOTSRANGE",
              Integer.toString(i * SLOTS / MASTERS),
              Integer.toString((i + 1) * SLOTS / MASTERS - 1));
    }
    // Introducing every pair is quicker than waiting for gossip.
    for (RedisServer peer : nodes()) {
      nodes().subList(0, nodes().indexOf(peer)).forEach(node -> meet(node, peer));
    }
    for (int i = 0; i < MASTERS; i++) {
      String master = nodes().get(i).text("CLUSTER", "MYID");
      RedisServer replica = nodes().get(MASTERS + i);
      Wait.until(
          replica + " to meet its master", () -> replica.text("CLUSTER", "NODES").contains(master));
      replica.command("CLUSTER", "REPLICATE", master);
    }
  }

  @Override
  void awaitHealthy() {
    Wait.until(
        this + " to be ready for a failover",
        () -> {
          List<RedisServer> masters = masters();
          return masters.size() == MASTERS
              && inMajority().stream()
                  .allMatch(
                      node ->
                          serves(node)
                              && listsEveryNode(node)
                              && (masters.contains(node)
                                  || masters.stream().anyMatch(node::isSyncedReplicaOf)));
        });
  }

  private void meet(RedisServer node, RedisServer peer) {
    String busPort = Integer.toString(bus.portOf(peer));
    node.command("CLUSTER", "MEET", Port.HOST, Integer.toString(peer.port()), busPort);
  }

  private RedisServer replaceMaster(String key, Consumer<RedisServer> strike) {
    RedisServer old = masterOf(key);
    strike.accept(old);
    Wait.until("a successor to " + old, () -> !masterOf(key).equals(old));
    Wait.until(
        this + " to serve again",
        () -> inMajority().stream().allMatch(RedisClusterDeployment::serves));
    return old;
  }

  private static void promote(RedisServer replica) {
    Wait.until(
        replica + " to be promoted",
        () -> {
          replica.command("CLUSTER", "FAILOVER");
          long start = System.nanoTime();
          Wait.until(
              "the failover to end",
              () ->
                  replica.isMaster()
                      || System.nanoTime() - start > PLANNED_FAILOVER_LIMIT.toNanos());
          return replica.isMaster();
        });
  }

  private List<RedisServer> inMajority() {
    return peers.inMajority(nodes());
  }

  private List<String> settings(RedisServer node) {
    List<String> lines = new ArrayList<>(peers.settings(node));
    lines.addAll(bus.settings(node));
    lines.addAll(
        List.of(
            "cluster-enabled yes",
            "cluster-node-timeout 2000",
            "cluster-replica-validity-factor 0",
            "cluster-allow-replica-migration no",
            // CLUSTER SLOTS leaves a replica out until something has been replicated to it.
            "repl-ping-replica-period 1"));
    return lines;
  }

  private boolean listsEveryNode(RedisServer viewer) {
    String slots = viewer.text("CLUSTER", "SLOTS");
    return inMajority().stream()
        .allMatch(node -> slots.contains(Port.HOST + ", " + node.port() + ","));
  }

  private static boolean serves(RedisServer node) {
    return node.text("CLUSTER", "INFO").contains("cluster_state:ok");
  }

  /** Returns the port of the slot's master as this node sees it, or 0 if it sees none. */
  private static int ownerPort(RedisServer viewer, int slot) {
    for (Object entry : (List<?>) requireNonNull(viewer.command("CLUSTER", "SLOTS"))) {
      List<?> range = (List<?>) entry;
      if ((Long) range.get(0) <= slot && slot <= (Long) range.get(1)) {
        return ((Long) ((List<?>) range.get(2)).get(1)).intValue();
      }
    }
    return 0;
  }
}
