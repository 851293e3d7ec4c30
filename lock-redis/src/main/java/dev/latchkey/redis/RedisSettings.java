package dev.latchkey.redis;

import dev.latchkey.redis.internal.script.Deployment;
import dev.latchkey.redis.internal.script.Keys;
import dev.latchkey.redis.internal.script.StoreSetup;
import dev.latchkey.redis.internal.single.RedisStore;
import dev.latchkey.redis.internal.topology.Discovery;
import dev.latchkey.redis.internal.transport.RedissonInternals;
import dev.latchkey.spi.LockStore;
import dev.latchkey.spi.Printable;
import dev.latchkey.spi.StoreContext;
import dev.latchkey.spi.StoreSettings;
import org.redisson.Redisson;
import org.redisson.api.RedissonClient;

/**
 * Locks through the application's own Redisson client, which is never closed. Immutable.
 *
 * <pre>{@code
 * Locks.builder().store(RedisSettings.of(redisson).withRedissonCompat()).build()
 * }</pre>
 *
 * <p>The store opens connections of its own with the client's addresses, credentials and threads.
 * The client's codec, read mode and name mapper do not apply, so the keys are those of a URL.
 */
public final class RedisSettings implements StoreSettings {
  private final Redisson redisson;
  private final boolean redissonCompat;
  private final int replicas;

  private RedisSettings(Redisson redisson, boolean redissonCompat, int replicas) {
    this.redisson = redisson;
    this.redissonCompat = redissonCompat;
    this.replicas = replicas;
  }

  /**
   * Returns the settings for a client of one server, Sentinel or Cluster.
   *
   * @throws IllegalArgumentException if the client is a proxy or a mock
   */
  public static RedisSettings of(RedissonClient client) {
    return new RedisSettings(RedissonInternals.implementationOf(client), false, 0);
  }

  /**
   * Returns a copy that shares locks with Redisson's {@code RLock}, as {@code compat=redisson}
   * does. If the client has a name mapper, it must do what the namespace does: put that and a colon
   * before a name.
   */
  public RedisSettings withRedissonCompat() {
    return new RedisSettings(redisson, true, replicas);
  }

  /** Returns a copy that reports a grant or a renewal only once so many replicas have it. */
  public RedisSettings withReplicas(int count) {
    if (count < 0) {
      throw new IllegalArgumentException("The number of replicas must not be negative: " + count);
    }
    return new RedisSettings(redisson, redissonCompat, count);
  }

  @Override
  public LockStore open(StoreContext context) {
    Deployment deployment =
        redisson.getConfig().isClusterConfig() ? Deployment.CLUSTER : Deployment.SINGLE;
    StoreSetup setup = new StoreSetup(context, deployment, redissonCompat, replicas);
    if (redissonCompat) {
      checkNameMapper(setup.keys());
    }
    return RedisStore.open(toString(), setup, Discovery.of(redisson, toString(), context));
  }

  /**
   * Otherwise a lock and the {@code RLock} of its name would be two keys, and nobody would know.
   */
  private void checkNameMapper(Keys keys) {
    String mapped = RedissonInternals.keyOf(redisson, "NAME");
    if (!mapped.equals("NAME") && !mapped.equals(keys.main("NAME"))) {
      throw new IllegalArgumentException(
          "The client's NameMapper keeps an RLock at "
              + Printable.quote(mapped)
              + ", but a lock would be at "
              + Printable.quote(keys.main("NAME"))
              + "; set the namespace to match, or connect by URL and lock the mapped names");
    }
  }

  @Override
  public String toString() {
    return "the application's Redisson client";
  }
}
