package dev.latchkey.servers;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * A Redis master, two replicas and three sentinels, which miss a master after one second and
 * exchange news several times as often as by default.
 */
public final class RedisSentinelDeployment
    extends ServerGroup<RedisServer, RedisSentinelDeployment> {
  /** The name under which the sentinels know the master. */
  public static final String MASTER_NAME = "latchkey";

  private static final int SENTINELS = 3;
  private static final int DATA_NODES = 3;

  private final RedisPeers peers = new RedisPeers(nodes());

  /** Reserves ports for a deployment that is not yet started. */
  public RedisSentinelDeployment() {
    super(SENTINELS + DATA_NODES, RedisServer::new);
    dataNodes().forEach(node -> node.setRole(() -> dataSettings(node)));
    sentinels().forEach(sentinel -> sentinel.setSentinelRole(() -> sentinelSettings(sentinel)));
  }

  @Override
  public String url() {
    return url("redis-sentinel", sentinels()) + "/" + MASTER_NAME;
  }

  /** Returns the sentinels. */
  public List<RedisServer> sentinels() {
    return nodes().subList(0, SENTINELS);
  }

  /**
   * Waits until the sentinels that are not cut off agree on a master that is up, and returns it.
   */
  public RedisServer master() {
    return Wait.forValue(
        "a master of " + this,
        () -> awake(dataNodes()).stream().filter(this::isAgreedMaster).findFirst());
  }

  /** Returns the data nodes other than the {@link #master()}, running or not. */
  public List<RedisServer> replicas() {
    RedisServer master = master();
    return dataNodes().stream().filter(node -> !node.equals(master)).toList();
  }

  /** Kills the master, waits until a replica is promoted, and returns the killed node. */
  public RedisServer failover() {
    return replaceMaster(RedisServer::kill);
  }

  /**
   * Freezes the master, waits until a replica is promoted, and returns the frozen node. Once
   * thawed, it takes writes for a few more seconds.
   */
  public RedisServer stallMaster() {
    return replaceMaster(RedisServer::freeze);
  }

  /**
   * Cuts the master and the first sentinel off from the other servers, waits until those have
   * promoted a replica, and returns the old master. Clients still reach all six.
   */
  public RedisServer isolateMaster() {
    return replaceMaster(old -> peers.cutOff(List.of(old, sentinels().get(0))));
  }

  /** Ends a partition, and waits until the old master is a replica that has caught up. */
  public void heal() {
    peers.heal();
    awaitHealthy();
  }

  /**
   * Orders a SENTINEL FAILOVER, waits until a replica is promoted, and returns the old master. That
   * takes writes for a few more seconds; {@link #start()} waits until it has become a replica.
   */
  public RedisServer plannedFailover() {
    return replaceMaster(
        old -> {
          RedisServer sentinel = awake(sentinels()).get(0);
          Wait.until(
              sentinel + " to promote a replica",
              () -> {
                if (!names(sentinel, old)) {
                  return true;
                }
                try {
                  sentinel.command("SENTINEL", "FAILOVER", MASTER_NAME);
                } catch (Resp.ErrorReply expected) {
                  // The failover is under way, or no replica is fit for it yet.
                }
                return false;
              });
        });
  }

  /** Brings a killed data node back as a replica, and waits until it has caught up. */
  public void rejoin(RedisServer node) {
    RedisServer master = master();
    node.start();
    // The sentinels would do this too, some seconds later.
    node.command("REPLICAOF", Port.HOST, Integer.toString(master.port()));
    node.saveSettings();
    awaitHealthy();
  }

  /** A sentinel asks a master for its replicas every ten seconds, so it must find them at once. */
  @Override
  void form() {
    RedisServer first = dataNodes().get(0);
    Wait.until(
        "the replicas of " + this,
        () -> dataNodes().stream().skip(1).allMatch(replica -> replica.isSyncedReplicaOf(first)));
    sentinels().forEach(sentinel -> sentinel.command("SENTINEL", "RESET", MASTER_NAME));
  }

  @Override
  void awaitHealthy() {
    awake(sentinels()).forEach(RedisSentinelDeployment::hasten);
    Wait.until(
        this + " to be ready for a failover",
        () -> {
          RedisServer master = master();
          List<RedisServer> replicas =
              awake(dataNodes()).stream().filter(node -> !node.equals(master)).toList();
          return replicas.stream().allMatch(replica -> replica.isSyncedReplicaOf(master))
              && awake(sentinels()).stream()
                  .allMatch(
                      sentinel ->
                          connected(
                                      sentinel,
                                      "REPLICAS",
                                      "flags, slave,",
                                      "master-link-status, ok,")
                                  >= replicas.size()
                              && connected(sentinel, "SENTINELS", "flags, sentinel,")
                                  >= awake(sentinels()).size() - 1);
        });
  }

  private RedisServer replaceMaster(Consumer<RedisServer> strike) {
    // In TILT mode they would notice the fault late, and then refuse every replica as too stale.
    Wait.until(
        "the sentinels of " + this + " to leave TILT mode",
        () ->
            awake(sentinels()).stream()
                .allMatch(each -> each.text("INFO", "sentinel").contains("sentinel_tilt:0")));
    RedisServer old = master();
    strike.accept(old);
    Wait.until("a successor to " + old, () -> !master().equals(old));
    return old;
  }

  /** By default each repair would take 10 to 30 seconds. A sentinel does not save these. */
  private static void hasten(RedisServer sentinel) {
    sentinel.command(
        "SENTINEL", "DEBUG", "info-period", "1000", "publish-period", "500", "tilt-period", "3000");
  }

  private static long connected(RedisServer sentinel, String kind, String... marks) {
    List<?> known = (List<?>) requireNonNull(sentinel.command("SENTINEL", kind, MASTER_NAME));
    return known.stream()
        .map(String::valueOf)
        .filter(fields -> Stream.of(marks).allMatch(fields::contains))
        .count();
  }

  private boolean isAgreedMaster(RedisServer node) {
    return awake(sentinels()).stream().allMatch(sentinel -> names(sentinel, node))
        && node.isMaster();
  }

  private static boolean names(RedisServer sentinel, RedisServer master) {
    return List.of(Port.HOST, Integer.toString(master.port()))
        .equals(sentinel.command("SENTINEL", "GET-MASTER-ADDR-BY-NAME", MASTER_NAME));
  }

  private List<RedisServer> awake(List<RedisServer> some) {
    return peers.inMajority(some);
  }

  private List<RedisServer> dataNodes() {
    return nodes().subList(SENTINELS, SENTINELS + DATA_NODES);
  }

  private List<String> dataSettings(RedisServer node) {
    List<String> lines = new ArrayList<>(peers.settings(node));
    if (!node.equals(dataNodes().get(0))) {
      lines.add("replicaof " + Port.HOST + " " + dataNodes().get(0).port());
    }
    return lines;
  }

  private List<String> sentinelSettings(RedisServer sentinel) {
    int masterPort = dataNodes().get(0).port();
    String user = RedisPeers.userOf(sentinel);
    List<String> lines = new ArrayList<>(peers.settings(sentinel));
    lines.addAll(
        List.of(
            "sentinel monitor " + MASTER_NAME + " " + Port.HOST + " " + masterPort + " 2",
            "sentinel down-after-milliseconds " + MASTER_NAME + " 1000",
            // A split vote is tried again after twice this.
            "sentinel failover-timeout " + MASTER_NAME + " 3000",
            "sentinel auth-user " + MASTER_NAME + " " + user,
            "sentinel auth-pass " + MASTER_NAME + " " + peers.password(),
            "sentinel sentinel-user " + user,
            "sentinel sentinel-pass " + peers.password()));
    return lines;
  }
}
