package dev.latchkey.redis.internal.topology;

import java.util.function.Supplier;
import org.redisson.client.RedisClient;
import org.redisson.misc.RedisURI;

/**
 * A server that Sentinel or a Cluster has named. It supplies a new client each time, because a
 * client looks its host up only once.
 *
 * @param label the address as text
 * @param certified the name that its certificate must bear
 */
record Server(String label, RedisURI address, String certified, ClientFactory factory)
    implements Supplier<RedisClient> {
  Server(RedisURI address, String certified, ClientFactory factory) {
    this(address.toString(), address, certified, factory);
  }

  @Override
  public RedisClient get() {
    return factory.toNode(address, certified);
  }

  @Override
  public String toString() {
    return label;
  }
}
