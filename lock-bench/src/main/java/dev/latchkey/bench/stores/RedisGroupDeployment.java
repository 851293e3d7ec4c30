package dev.latchkey.bench.stores;

import dev.latchkey.bench.measure.DelayLine;
import dev.latchkey.servers.RedisClusterDeployment;
import dev.latchkey.servers.RedisSentinelDeployment;
import dev.latchkey.servers.RedisServer;
import dev.latchkey.servers.ServerGroup;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.redisson.api.RedissonClient;

/** Redis under Sentinel or as a Cluster, where clients discover the masters. */
final class RedisGroupDeployment extends Deployment {
  private static final Pattern PORT = Pattern.compile("(?<=:)\\d+");

  private final ServerGroup<RedisServer, ?> group;
  private final Supplier<List<RedisServer>> masters;

  private RedisGroupDeployment(
      ServerGroup<RedisServer, ?> group, Supplier<List<RedisServer>> masters) {
    super(List.of(group));
    this.group = group;
    this.masters = masters;
  }

  static Deployment sentinel() {
    var group = new RedisSentinelDeployment();
    return new RedisGroupDeployment(group, () -> List.of(group.master()));
  }

  static Deployment cluster() {
    var group = new RedisClusterDeployment();
    return new RedisGroupDeployment(group, group::masters);
  }

  @Override
  public List<Integer> ports() {
    return group.nodes().stream().map(RedisServer::port).toList();
  }

  @Override
  public DelayLine line(Duration roundTrip) throws IOException {
    return new DelayLine(ports(), roundTrip, true);
  }

  @Override
  public String url(List<Integer> ports) {
    return PORT.matcher(group.url())
        .replaceAll(own -> ports.get(ports().indexOf(Integer.valueOf(own.group()))).toString());
  }

  @Override
  public long entryCount() {
    return RedisDeployment.mostKeys(masters.get());
  }

  @Override
  List<Contender> others() {
    return List.of(
        Contender.peer(
            "redisson",
            "Redisson `RLock`",
            ports -> RedisPeers.redissonOnGroup(url(ports), RedissonClient::getLock)),
        Contender.fairPeer(
            "redisson-fair",
            "Redisson `RFairLock`",
            ports -> RedisPeers.redissonOnGroup(url(ports), RedissonClient::getFairLock)));
  }
}
