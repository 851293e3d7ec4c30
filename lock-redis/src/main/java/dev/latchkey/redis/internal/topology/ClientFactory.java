package dev.latchkey.redis.internal.topology;

import dev.latchkey.redis.internal.transport.Endpoint;
import dev.latchkey.redis.internal.transport.Pipeline;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.redisson.client.RedisClient;
import org.redisson.misc.RedisURI;

/** How to reach the servers of a Sentinel or Cluster deployment, whose addresses it reveals. */
interface ClientFactory extends AutoCloseable {
  /** Returns the servers to ask first. */
  List<RedisURI> seeds();

  /** Returns where to reach a server that announces this host and port. */
  RedisURI locate(String host, String port);

  /**
   * Gives {@linkplain Endpoint#clients clients} for a server that has data.
   *
   * @param certified the name that its certificate must bear
   */
  CompletionStage<List<RedisClient>> toNode(RedisURI address, String certified);

  /** Gives {@linkplain Endpoint#clients clients} for a sentinel. */
  CompletionStage<List<RedisClient>> toSentinel(RedisURI address);

  /** Makes a new connection to a sentinel ready for use. */
  default CompletionStage<?> greetSentinel(Pipeline pipeline) {
    return CompletableFuture.completedFuture(pipeline);
  }

  /** Returns whether to ask the sentinels that the seeds know of, too. */
  default boolean discoversSentinels() {
    return true;
  }

  @Override
  void close();
}
