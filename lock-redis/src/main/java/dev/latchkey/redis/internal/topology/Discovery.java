package dev.latchkey.redis.internal.topology;

import dev.latchkey.redis.internal.transport.ServerAccess;
import dev.latchkey.spi.StoreContext;
import dev.latchkey.spi.StoreUrl;
import org.redisson.Redisson;
import org.redisson.config.Config;

/** Finds the masters of a Sentinel or Cluster URL, or of the application's Redisson client. */
public final class Discovery {
  private static final int SENTINEL_PORT = 26_379;

  private Discovery() {}

  public static Masters sentinel(StoreUrl url, StoreContext context) {
    if (url.path().isEmpty()) {
      throw new IllegalArgumentException(
          "Name the master after the sentinels, as in redis-sentinel://host:26379/mymaster");
    }
    ServerAccess access = new ServerAccess(url, url.option("database").orElse(""));
    ClientFactory factory = new UrlClientFactory(url, access, SENTINEL_PORT, context);
    return new SentinelMasters(context, factory, url.path()).start(url.toString());
  }

  public static Masters cluster(StoreUrl url, StoreContext context) {
    ServerAccess access = new ServerAccess(url, url.path());
    if (access.database() != 0) {
      throw new IllegalArgumentException("A Redis Cluster has database 0 only");
    }
    ClientFactory factory = new UrlClientFactory(url, access, ServerAccess.PORT, context);
    return new ClusterMasters(context, factory).start(url.toString());
  }

  public static Masters of(Redisson redisson, String what, StoreContext context) {
    Config config = redisson.getConfig();
    if (config.isSentinelConfig()) {
      String masterName = config.useSentinelServers().getMasterName();
      return new SentinelMasters(context, RedissonClientFactory.ofSentinel(redisson), masterName)
          .start(what);
    }
    return config.isClusterConfig()
        ? new ClusterMasters(context, RedissonClientFactory.ofCluster(redisson)).start(what)
        : new RedissonMaster(redisson);
  }
}
