package dev.latchkey.tck;

import dev.latchkey.servers.RedisClusterDeployment;
import dev.latchkey.servers.RedisSentinelDeployment;
import dev.latchkey.servers.RedisServer;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/**
 * The ways in which Sentinel and a Cluster change masters. Each fault has begun once a replica has
 * been promoted, so that no failover is half done when it is repaired.
 */
final class RedisFaults {
  private static final List<String> KEY_ON_EACH_MASTER = List.of("b", "c", "a");

  private RedisFaults() {}

  static StoreFixture add(StoreFixture fixture, RedisSentinelDeployment group) {
    RedisServer first = group.sentinels().get(0);
    return fixture
        .withLeaderLoss(
            () -> {
              RedisServer killed = group.failover();
              return () -> group.rejoin(killed);
            })
        .withPartition(
            () ->
                around(
                    first,
                    group.sentinels(),
                    group.url(),
                    Disruption.of(group::isolateMaster, group::heal)))
        .withLeaderStall(
            () -> Partition.of(group.url(), group.url(), stall(group::stallMaster, group::start)))
        .withPlannedFailover(Disruption.of(group::plannedFailover, group::start));
  }

  /** Strikes each master in turn, since any of them may have the names in use. */
  static StoreFixture add(StoreFixture fixture, RedisClusterDeployment group) {
    var turn = new AtomicInteger();
    Supplier<String> nextKey =
        () -> KEY_ON_EACH_MASTER.get(turn.getAndIncrement() % KEY_ON_EACH_MASTER.size());
    return fixture
        .withLeaderLoss(
            () -> {
              RedisServer killed = group.failover(nextKey.get());
              return () -> group.rejoin(killed);
            })
        .withPartition(
            () -> {
              String key = nextKey.get();
              return aroundMaster(
                  group, key, Disruption.of(() -> group.isolateMaster(key), group::heal));
            })
        .withLeaderStall(
            () -> {
              String key = nextKey.get();
              return aroundMaster(group, key, stall(() -> group.stallMaster(key), group::start));
            })
        .withPlannedFailover(
            Disruption.of(() -> KEY_ON_EACH_MASTER.forEach(group::plannedFailover), group::start));
  }

  private static Disruption stall(Supplier<RedisServer> freeze, Runnable awaitHealth) {
    return () -> {
      RedisServer frozen = freeze.get();
      return () -> {
        frozen.thaw();
        awaitHealth.run();
      };
    };
  }

  private static Partition aroundMaster(
      RedisClusterDeployment group, String key, Disruption fault) {
    return around(group.masterOf(key), group.nodes(), group.url(), fault);
  }

  private static Partition around(
      RedisServer victim, List<RedisServer> seeds, String url, Disruption fault) {
    List<RedisServer> others = seeds.stream().filter(seed -> !seed.equals(victim)).toList();
    return Partition.of(
        url.replace(addresses(seeds), victim.address()),
        url.replace(addresses(seeds), addresses(others)),
        fault);
  }

  private static String addresses(List<RedisServer> servers) {
    return servers.stream().map(RedisServer::address).collect(Collectors.joining(","));
  }
}
