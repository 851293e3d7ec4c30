package dev.latchkey.redis;

import dev.latchkey.spi.StoreContext;
import dev.latchkey.spi.StoreUrl;
import org.redisson.Redisson;
import org.redisson.config.Config;

/** Finds the masters of a Sentinel or Cluster URL, or of the application's Redisson client. */
final class Discovery {
  private static final int SENTINEL_PORT = 26_379;

  private Discovery() {}

  static Masters sentinel(StoreUrl url, StoreContext context) {
    if (url.path().isEmpty()) {
      throw new IllegalArgumentException(
          "Name the master after the sentinels, as in redis-sentinel://host:26379/mymaster");
    }
    Access access = new Access(url, url.option("database").orElse(""));
    Dialer dialer = new UrlDialer(url, access, SENTINEL_PORT, context);
    return new SentinelMasters(context, dialer, url.path()).start(url.toString());
  }

  static Masters cluster(StoreUrl url, StoreContext context) {
    Access access = new Access(url, url.path());
    if (access.database() != 0) {
      throw new IllegalArgumentException("A Redis Cluster has database 0 only");
    }
    Dialer dialer = new UrlDialer(url, access, RedisLockProvider.PORT, context);
    return new ClusterMasters(context, dialer).start(url.toString());
  }

  static Masters of(Redisson redisson, String what, StoreContext context) {
    Config config = redisson.getConfig();
    if (config.isSentinelConfig()) {
      String masterName = config.useSentinelServers().getMasterName();
      return new SentinelMasters(context, RedissonDialer.ofSentinel(redisson), masterName)
          .start(what);
    }
    return config.isClusterConfig()
        ? new ClusterMasters(context, RedissonDialer.ofCluster(redisson)).start(what)
        : new RedissonMaster(redisson);
  }
}
