package dev.latchkey.acceptance;

import dev.latchkey.servers.AzuriteServer;
import dev.latchkey.servers.ConsulCluster;
import dev.latchkey.servers.DynaliteServer;
import dev.latchkey.servers.EtcdCluster;
import dev.latchkey.servers.HsqlServer;
import dev.latchkey.servers.MongoReplicaSet;
import dev.latchkey.servers.MySqlServer;
import dev.latchkey.servers.PostgresPair;
import dev.latchkey.servers.PostgresServer;
import dev.latchkey.servers.RedisClusterDeployment;
import dev.latchkey.servers.RedisSentinelDeployment;
import dev.latchkey.servers.RedisServer;
import dev.latchkey.servers.SingleServer;
import dev.latchkey.servers.TestServer;
import dev.latchkey.servers.ZooKeeperEnsemble;
import dev.latchkey.spi.Printable;
import dev.latchkey.tck.Capability;
import dev.latchkey.tck.Disruption;
import dev.latchkey.tck.Partition;
import dev.latchkey.tck.ServerFixtures;
import dev.latchkey.tck.StoreFixture;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Every kind of store that Latchkey supports, on local servers that demand a password. */
enum Deployment {
  REDIS("Redis"),
  SENTINEL("Redis Sentinel"),
  CLUSTER("Redis Cluster"),
  REDLOCK("Redlock"),
  ZOOKEEPER("ZooKeeper"),
  ETCD("etcd"),
  CONSUL("Consul"),
  POSTGRESQL("PostgreSQL"),
  POSTGRESQL_STANDBY("PostgreSQL with a synchronous standby"),
  MARIADB("MariaDB"),
  HSQLDB("HSQLDB"),
  MONGODB("MongoDB"),
  DYNAMODB("DynamoDB on Dynalite"),
  AZURE_BLOB("Azure Blob Storage on Azurite");

  private static final String PASSWORD = "made-up-s3cret";

  final String product;

  /** Running servers of some version, with every fault that can be caused in them. */
  record Running(StoreFixture fixture, String version) {}

  Deployment(String product) {
    this.product = product;
  }

  /** Reads names in any letter case. No name, or {@code all}, means every deployment. */
  static List<Deployment> named(List<String> typed) {
    List<String> names =
        Pattern.compile("[,\\s]+")
            .splitAsStream(String.join(" ", typed).toLowerCase(Locale.ROOT))
            .filter(name -> !name.isEmpty())
            .toList();
    List<String> known = Stream.of(values()).map(Deployment::toString).toList();
    for (String name : names) {
      if (!known.contains(name) && !name.equals("all")) {
        throw new IllegalArgumentException(
            "No store is called " + Printable.quote(name) + "; choose from " + known + " or all");
      }
    }
    return Stream.of(values())
        .filter(each -> names.isEmpty() || names.contains("all") || names.contains(each.toString()))
        .toList();
  }

  Running start() {
    return switch (this) {
      case REDIS -> running(guarded(new RedisServer()), ServerFixtures::of);
      case SENTINEL -> running(new RedisSentinelDeployment(), ServerFixtures::ofSentinel);
      case CLUSTER -> running(new RedisClusterDeployment(), ServerFixtures::ofCluster);
      case REDLOCK -> redlock();
      case ZOOKEEPER ->
          running(new ZooKeeperEnsemble().withEach(Deployment::guarded), Deployment::zooKeeper);
      case ETCD -> running(new EtcdCluster().withPassword(PASSWORD), Deployment::etcd);
      case CONSUL -> running(new ConsulCluster().withPassword(PASSWORD), Deployment::consul);
      case POSTGRESQL -> running(guarded(new PostgresServer()), ServerFixtures::of);
      case POSTGRESQL_STANDBY ->
          running(new PostgresPair().withEach(Deployment::guarded), Deployment::standby);
      case MARIADB -> running(guarded(new MySqlServer()), ServerFixtures::of);
      case HSQLDB -> running(guarded(new HsqlServer()), ServerFixtures::of);
      case MONGODB -> running(new MongoReplicaSet().withPassword(PASSWORD), Deployment::mongoDb);
      case DYNAMODB -> running(new DynaliteServer(), Deployment::emulator);
      case AZURE_BLOB ->
          running(
              new AzuriteServer(),
              server ->
                  emulator(server)
                      .without(Capability.RESTART, "Azurite loses its data when it is killed"));
    };
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  private static <S extends TestServer> Running running(S server, Function<S, StoreFixture> start) {
    return new Running(start.apply(server), server.version());
  }

  private static <S extends SingleServer<S>> S guarded(S server) {
    return server.withPassword(PASSWORD);
  }

  private static StoreFixture zooKeeper(ZooKeeperEnsemble ensemble) {
    return ServerFixtures.ofEnsemble(ensemble)
        .withPlannedFailover(Disruption.of(ensemble::stopLeader, ensemble::start));
  }

  private static StoreFixture etcd(EtcdCluster cluster) {
    return ServerFixtures.ofEnsemble(cluster)
        .withSlack(Duration.ofSeconds(2))
        .withPlannedFailover(Disruption.of(cluster::moveLeader, cluster::start));
  }

  /** A dead holder's session lasts for up to two leases, and the usual lease here is 3 s. */
  private static StoreFixture consul(ConsulCluster cluster) {
    return ServerFixtures.ofEnsemble(cluster)
        .withSlack(Duration.ofSeconds(4))
        .withLongestClaim(Duration.ofHours(48));
  }

  private static StoreFixture mongoDb(MongoReplicaSet set) {
    return ServerFixtures.ofEnsemble(set)
        .withSlack(Duration.ofMillis(1500))
        .withPlannedFailover(Disruption.of(set::stepDown, set::start));
  }

  /** An emulator has one clock, so it needs little margin. */
  private static StoreFixture emulator(SingleServer<?> server) {
    return ServerFixtures.of(server.url() + "&clockMargin=250ms", server)
        .withSlack(Duration.ofSeconds(3));
  }

  private static StoreFixture standby(PostgresPair pair) {
    Disruption cutOff = Disruption.of(pair::isolateStandby, pair::heal);
    return ServerFixtures.of(pair)
        .withLeaderLoss(Disruption.of(pair::failover, pair::start))
        .withPartition(() -> Partition.of(pair.url(), pair.url(), cutOff));
  }

  /** Nodes that do not sync each write would sit out the longest lease after every restart. */
  private static Running redlock() {
    List<RedisServer> nodes =
        Stream.generate(() -> guarded(new RedisServer().withAppendOnly())).limit(5).toList();
    String url =
        nodes.stream()
            .map(RedisServer::address)
            .collect(Collectors.joining(",", "redlock://:" + PASSWORD + "@", ""));
    return new Running(ServerFixtures.ofIndependentNodes(url, nodes), nodes.get(0).version());
  }
}
