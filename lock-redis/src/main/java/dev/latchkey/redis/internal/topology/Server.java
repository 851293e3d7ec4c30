package dev.latchkey.redis.internal.topology;

import dev.latchkey.internal.support.Stages;
import dev.latchkey.redis.internal.transport.Endpoint;
import java.util.List;
import java.util.concurrent.CompletionStage;
import org.redisson.client.RedisClient;
import org.redisson.misc.RedisURI;

/**
 * A server that Sentinel or a Cluster has named.
 *
 * @param label the address as text
 * @param certified the names of which its certificate must bear one
 */
record Server(String label, RedisURI address, List<String> certified, ClientFactory factory)
    implements Endpoint {
  Server(RedisURI address, List<String> certified, ClientFactory factory) {
    this(address.toString(), address, certified, factory);
  }

  @Override
  public CompletionStage<List<RedisClient>> clients() {
    return Stages.all(certified.stream().map(name -> factory.toNode(address, name)))
        .thenApply(byName -> byName.stream().flatMap(List::stream).toList());
  }

  @Override
  public String toString() {
    return label;
  }
}
