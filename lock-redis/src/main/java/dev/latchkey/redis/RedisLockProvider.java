package dev.latchkey.redis;

import dev.latchkey.redis.internal.redlock.RedlockStore;
import dev.latchkey.redis.internal.script.Deployment;
import dev.latchkey.redis.internal.script.StoreSetup;
import dev.latchkey.redis.internal.single.RedisStore;
import dev.latchkey.redis.internal.topology.Discovery;
import dev.latchkey.redis.internal.topology.Masters;
import dev.latchkey.redis.internal.transport.DirectClients;
import dev.latchkey.redis.internal.transport.RedissonInternals;
import dev.latchkey.redis.internal.transport.ServerAccess;
import dev.latchkey.spi.LockProvider;
import dev.latchkey.spi.LockStore;
import dev.latchkey.spi.StoreContext;
import dev.latchkey.spi.StoreUrl;
import dev.latchkey.spi.TlsFiles;
import java.util.List;
import java.util.Locale;
import java.util.ServiceLoader;
import java.util.Set;
import java.util.TreeSet;

/**
 * Opens {@code redis}, {@code rediss}, {@code redis-sentinel}, {@code redis-cluster} and {@code
 * redlock} URLs.
 */
public final class RedisLockProvider implements LockProvider {
  /** Creates the provider, for {@link ServiceLoader}. */
  public RedisLockProvider() {}

  @Override
  public Set<String> schemes() {
    return Set.of("redis", "rediss", "redis-sentinel", "redis-cluster", "redlock");
  }

  @Override
  public Set<String> options(String scheme) {
    Set<String> options = new TreeSet<>(TlsFiles.OPTIONS);
    options.add("tls");
    if (!scheme.equals("redlock")) {
      options.addAll(List.of("compat", "replicas"));
    }
    if (scheme.equals("redis-sentinel")) {
      options.addAll(List.of("database", "sentinelUser", "sentinelPassword"));
    }
    return options;
  }

  @Override
  public LockStore open(StoreUrl url, StoreContext context) {
    RedissonInternals.checkVersion();
    if (url.scheme().equals("redlock")) {
      return RedlockStore.open(url, context);
    }
    boolean compat = url.option("compat", RedisLockProvider::compat).orElse(false);
    int replicas = url.option("replicas", RedisLockProvider::replicas).orElse(0);
    boolean cluster = url.scheme().equals("redis-cluster");
    Masters masters =
        switch (url.scheme()) {
          case "redis-cluster" -> Discovery.cluster(url, context);
          case "redis-sentinel" -> Discovery.sentinel(url, context);
          default -> single(url, context);
        };
    StoreSetup setup =
        new StoreSetup(context, cluster ? Deployment.CLUSTER : Deployment.SINGLE, compat, replicas);
    return RedisStore.open(url.toString(), setup, masters);
  }

  private static Masters single(StoreUrl url, StoreContext context) {
    ServerAccess access = new ServerAccess(url, url.path());
    List<String> addresses = access.addresses(ServerAccess.PORT);
    if (addresses.size() > 1) {
      throw new IllegalArgumentException(
          url.scheme()
              + ":// takes one server; for several use redis-sentinel://, redis-cluster:// or redlock://");
    }
    DirectClients clients = new DirectClients(context, access);
    return new Masters.Single(clients.at(addresses.get(0)), clients::close);
  }

  private static boolean compat(String text) {
    return switch (text.toLowerCase(Locale.ROOT)) {
      case "redisson" -> true;
      case "none" -> false;
      default ->
          throw new IllegalArgumentException(
              "write redisson or none; plain SET NX clients need no option");
    };
  }

  private static int replicas(String text) {
    if (!text.matches("\\d{1,3}")) {
      throw new IllegalArgumentException("write the number of replicas to wait for, such as 1");
    }
    return Integer.parseInt(text);
  }
}
