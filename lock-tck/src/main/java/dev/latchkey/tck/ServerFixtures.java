package dev.latchkey.tck;

import dev.latchkey.servers.Ensemble;
import dev.latchkey.servers.RedisClusterDeployment;
import dev.latchkey.servers.RedisSentinelDeployment;
import dev.latchkey.servers.RedisServer;
import dev.latchkey.servers.SingleServer;
import dev.latchkey.servers.TestServer;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/**
 * Fixtures for the servers of {@code lock-test-servers}, which the caller must have on its class
 * path. Each starts its servers if they are down, and closes them when it is closed.
 */
public final class ServerFixtures {
  private ServerFixtures() {}

  /** Returns a fixture that freezes a server or a group, and restarts it with and without data. */
  public static StoreFixture of(TestServer server) {
    return of(server.start().url(), server);
  }

  /** Like {@link #of(TestServer)}, for a URL that has options or leads there another way. */
  public static StoreFixture of(String url, TestServer server) {
    return allOf(url, List.of(server));
  }

  /** Like {@link #of(TestServer)}, and also kills, stalls and cuts off the leader. */
  public static StoreFixture ofEnsemble(Ensemble<?, ?> ensemble) {
    return of(ensemble)
        .withLeaderLoss(
            () -> {
              ensemble.leader().kill();
              return ensemble::start;
            })
        .withPartition(() -> isolateLeader(ensemble))
        .withLeaderStall(() -> stallLeader(ensemble));
  }

  /**
   * Like {@link #of(TestServer)}, and also kills, stalls and cuts off the master, and orders a
   * failover. The deployment must never have been started, and gets a password if it has none.
   */
  public static StoreFixture ofSentinel(RedisSentinelDeployment deployment) {
    return RedisFaults.add(of(deployment.withEach(ServerFixtures::guard)), deployment);
  }

  /** Like {@link #ofSentinel}, for a Cluster. The faults strike its masters in turn. */
  public static StoreFixture ofCluster(RedisClusterDeployment cluster) {
    return RedisFaults.add(of(cluster.withPartitions().withEach(ServerFixtures::guard)), cluster);
  }

  /**
   * Returns a fixture for nodes that know nothing of each other, as Redlock's. It also kills a
   * minority of them, and restarts one empty.
   *
   * @param nodes in the order of the URL
   */
  public static StoreFixture ofIndependentNodes(String url, List<? extends TestServer> nodes) {
    List<? extends TestServer> minority = nodes.subList(0, (nodes.size() - 1) / 2);
    return allOf(url, nodes)
        .withLeaderLoss(crash(minority, TestServer::kill))
        .withEmptyNode(crash(nodes.subList(0, 1), ServerFixtures::killAndWipe));
  }

  private static StoreFixture allOf(String url, List<? extends TestServer> servers) {
    servers.forEach(TestServer::start);
    return StoreFixture.at(url)
        .withOutage(
            Disruption.of(
                () -> servers.forEach(TestServer::freeze), () -> servers.forEach(TestServer::thaw)))
        .withRestart(crash(servers, TestServer::kill))
        .withDataLoss(crash(servers, ServerFixtures::killAndWipe))
        .onClose(() -> servers.forEach(TestServer::close));
  }

  private static Disruption crash(List<? extends TestServer> servers, Consumer<TestServer> end) {
    return Disruption.of(() -> servers.forEach(end), () -> servers.forEach(TestServer::start));
  }

  private static void guard(RedisServer node) {
    if (node.password().isEmpty()) {
      node.withPassword("kit-s3cret");
    }
  }

  private static void killAndWipe(TestServer server) {
    server.kill();
    server.wipe();
  }

  private static <N extends SingleServer<N>> Partition isolateLeader(Ensemble<N, ?> ensemble) {
    N leader = ensemble.leader();
    return strike(ensemble, leader, () -> ensemble.isolate(leader), ensemble::heal);
  }

  private static <N extends SingleServer<N>> Partition stallLeader(Ensemble<N, ?> ensemble) {
    N leader = ensemble.leader();
    return strike(ensemble, leader, leader::freeze, leader::thaw);
  }

  private static <N extends SingleServer<N>> Partition strike(
      Ensemble<N, ?> ensemble, N victim, Runnable begin, Runnable end) {
    String others =
        ensemble.nodes().stream()
            .filter(node -> !node.equals(victim))
            .map(SingleServer::address)
            .collect(Collectors.joining(","));
    return Partition.of(
        victim.url(),
        victim.url().replace(victim.address(), others),
        Disruption.of(
            begin,
            () -> {
              end.run();
              ensemble.start();
            }));
  }
}
