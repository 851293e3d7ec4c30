package dev.latchkey.bench.stores;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.latchkey.spi.StoreUrl;
import java.util.List;
import java.util.function.BiFunction;
import org.redisson.Redisson;
import org.redisson.RedissonRedLock;
import org.redisson.api.RLock;
import org.redisson.api.RedissonClient;
import org.redisson.config.Config;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;
import org.springframework.integration.redis.util.RedisLockRegistry;

/** Redisson's and Spring Integration's locks, with their default settings. */
final class RedisPeers {
  private RedisPeers() {}

  static Contender.Connector redisson(BiFunction<RedissonClient, String, RLock> kind) {
    return ports -> {
      RedissonClient client = redissonAt(ports.get(0));
      return new Connected(name -> Mutex.of(kind.apply(client, name)), () -> shutDown(client));
    };
  }

  /** Connects as Latchkey does with this URL, which is of Sentinel or a Cluster. */
  static Connected redissonOnGroup(String url, BiFunction<RedissonClient, String, RLock> kind) {
    StoreUrl parsed = StoreUrl.parse(url);
    String[] nodes =
        parsed.endpoints(6379).stream()
            .map(node -> "redis://" + node.getHostString() + ":" + node.getPort())
            .toArray(String[]::new);
    var config = new Config();
    if (!parsed.path().isEmpty()) {
      config
          .useSentinelServers()
          .setMasterName(parsed.path())
          .setCheckSentinelsList(false)
          .addSentinelAddress(nodes);
    } else {
      config.useClusterServers().addNodeAddress(nodes);
    }
    RedissonClient client = Redisson.create(config);
    return new Connected(name -> Mutex.of(kind.apply(client, name)), () -> shutDown(client));
  }

  @SuppressWarnings("deprecation") // Redisson has no other Redlock.
  static Connected redLock(List<Integer> ports) {
    List<RedissonClient> nodes = ports.stream().map(RedisPeers::redissonAt).toList();
    return new Connected(
        name ->
            Mutex.of(
                new RedissonRedLock(
                    nodes.stream().map(node -> node.getLock(name)).toArray(RLock[]::new))),
        () -> nodes.forEach(RedisPeers::shutDown));
  }

  static Connected springRegistry(List<Integer> ports) {
    var connections = new LettuceConnectionFactory(Deployment.HOST, ports.get(0));
    connections.start();
    var registry = new RedisLockRegistry(connections, "spring");
    registry.setRedisLockType(RedisLockRegistry.RedisLockType.PUB_SUB_LOCK);
    return new Connected(
        name -> Mutex.of(registry.obtain(name)),
        () -> {
          registry.destroy();
          connections.destroy();
        });
  }

  private static RedissonClient redissonAt(int port) {
    var config = new Config();
    config.useSingleServer().setAddress("redis://" + Deployment.HOST + ":" + port);
    return Redisson.create(config);
  }

  private static void shutDown(RedissonClient client) {
    client.shutdown(0, 2, SECONDS);
  }
}
