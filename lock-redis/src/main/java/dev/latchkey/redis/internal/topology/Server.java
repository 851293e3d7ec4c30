package dev.latchkey.redis.internal.topology;

import dev.latchkey.redis.internal.transport.Endpoint;
import java.util.concurrent.CompletionStage;
import org.redisson.client.RedisClient;
import org.redisson.misc.RedisURI;

/**
 * A server that Sentinel or a Cluster has named.
 *
 * @param label the address as text
 * @param certified the name that its certificate must bear
 */
record Server(String label, RedisURI address, String certified, ClientFactory factory)
    implements Endpoint {
  Server(RedisURI address, String certified, ClientFactory factory) {
    this(address.toString(), address, certified, factory);
  }

  @Override
  public CompletionStage<RedisClient> client() {
    return factory.toNode(address, certified);
  }

  @Override
  public String toString() {
    return label;
  }
}
