package dev.latchkey.bench.stores;

import static java.util.Objects.requireNonNull;

import dev.latchkey.servers.RedisServer;
import java.util.List;
import java.util.stream.Stream;
import org.redisson.api.RedissonClient;

/** One Redis node, or five independent ones for Redlock. Persistence is Redis's default. */
final class RedisDeployment extends Deployment {
  private static final int REDLOCK_NODES = 5;

  private final List<RedisServer> nodes;

  private RedisDeployment(List<RedisServer> nodes) {
    super(nodes);
    this.nodes = nodes;
  }

  static Deployment single() {
    return new RedisDeployment(List.of(new RedisServer()));
  }

  static Deployment redlock() {
    return new RedisDeployment(Stream.generate(RedisServer::new).limit(REDLOCK_NODES).toList());
  }

  @Override
  public String url(List<Integer> ports) {
    return (isRedlock() ? "redlock://" : "redis://") + addresses(ports);
  }

  @Override
  public long entryCount() {
    return mostKeys(nodes);
  }

  static long mostKeys(List<RedisServer> nodes) {
    return nodes.stream()
        .mapToLong(node -> (Long) requireNonNull(node.command("DBSIZE")))
        .max()
        .orElseThrow();
  }

  @Override
  List<Contender> others() {
    Contender floor = Contender.floor("`SET NX PX`, `DEL`", RedisFloor::connect);
    if (isRedlock()) {
      return List.of(
          Contender.peer("redisson-redlock", "`RedissonRedLock`", RedisPeers::redLock), floor);
    }
    return List.of(
        Contender.peer(
            "redisson", "Redisson `RLock`", RedisPeers.redisson(RedissonClient::getLock)),
        Contender.fairPeer(
            "redisson-fair",
            "Redisson `RFairLock`",
            RedisPeers.redisson(RedissonClient::getFairLock)),
        Contender.peer(
            "redisson-fenced",
            "Redisson `RFencedLock`",
            RedisPeers.redisson(RedissonClient::getFencedLock)),
        Contender.peer("spring-redis", "Spring `RedisLockRegistry`", RedisPeers::springRegistry),
        floor);
  }

  private boolean isRedlock() {
    return nodes.size() > 1;
  }
}
