package dev.latchkey.redis.internal.topology;

import dev.latchkey.redis.internal.transport.Endpoint;
import dev.latchkey.redis.internal.transport.RedissonInternals;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.redisson.Redisson;
import org.redisson.client.RedisClient;
import org.redisson.client.RedisException;
import org.redisson.connection.MasterSlaveEntry;

/** The one master of a Redisson client that has neither Sentinel nor a Cluster to ask. */
final class RedissonMaster implements Masters {
  private final Redisson redisson;
  private final Endpoint master = () -> CompletableFuture.completedFuture(List.of(client()));

  RedissonMaster(Redisson redisson) {
    this.redisson = redisson;
  }

  @Override
  public Endpoint of(int slot) {
    return master;
  }

  @Override
  public List<Endpoint> all() {
    return List.of(master);
  }

  @Override
  public boolean failsOver() {
    return !redisson.getConfig().isSingleConfig();
  }

  @Override
  public void close() {}

  private RedisClient client() {
    MasterSlaveEntry entry = RedissonInternals.connections(redisson).getEntry(0);
    if (entry == null) {
      throw new RedisException("The Redisson client knows of no master");
    }
    return entry.getClient();
  }
}
