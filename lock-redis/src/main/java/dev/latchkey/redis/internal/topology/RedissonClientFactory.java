package dev.latchkey.redis.internal.topology;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.latchkey.redis.internal.transport.RedissonInternals;
import java.net.URLEncoder;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.redisson.Redisson;
import org.redisson.api.NodeType;
import org.redisson.client.RedisClient;
import org.redisson.config.SentinelServersConfig;
import org.redisson.connection.ConnectionManager;
import org.redisson.misc.RedisURI;

/**
 * Reaches servers as the application's Redisson client does, with its credentials, threads and
 * address mapping. Which of them are masters is not taken from it: it believes any one server.
 */
final class RedissonClientFactory implements ClientFactory {
  private final ConnectionManager manager;
  private final List<RedisURI> seeds;
  private final boolean discoversSentinels;

  /** An address of a Cluster whose user and password are good for all its nodes. */
  private final @Nullable RedisURI login;

  private RedissonClientFactory(
      ConnectionManager manager,
      Stream<RedisURI> seeds,
      boolean discoversSentinels,
      @Nullable RedisURI login) {
    this.login = login;
    this.manager = manager;
    this.seeds = seeds.distinct().toList();
    this.discoversSentinels = discoversSentinels;
  }

  static ClientFactory ofSentinel(Redisson redisson) {
    ConnectionManager manager = connected(redisson);
    SentinelServersConfig servers = redisson.getConfig().useSentinelServers();
    Stream<RedisURI> configured =
        servers.getSentinelAddresses().stream()
            .map(RedisURI::new)
            .map(seed -> withLoginOf(seed, mapped(manager, seed)));
    return new RedissonClientFactory(manager, configured, servers.isSentinelsDiscovery(), null);
  }

  static ClientFactory ofCluster(Redisson redisson) {
    List<RedisURI> configured =
        redisson.getConfig().useClusterServers().getNodeAddresses().stream()
            .map(RedisURI::new)
            .toList();
    RedisURI login =
        configured.stream().filter(seed -> seed.getPassword() != null).findFirst().orElse(null);
    return new RedissonClientFactory(connected(redisson), configured.stream(), false, login);
  }

  private static RedisURI mapped(ConnectionManager manager, RedisURI seed) {
    return manager
        .getServiceManager()
        .toURI(seed.getScheme(), seed.getHost(), Integer.toString(seed.getPort()));
  }

  private static RedisURI withLoginOf(RedisURI login, RedisURI address) {
    if (login.getPassword() == null) {
      return address;
    }
    String user =
        login.getUsername() == null ? "" : URLEncoder.encode(login.getUsername(), UTF_8) + ":";
    return new RedisURI(
        "%s://%s%s@%s:%d"
            .formatted(
                address.getScheme(),
                user,
                URLEncoder.encode(login.getPassword(), UTF_8),
                address.getHost(),
                address.getPort()));
  }

  /** A lazy client finds out on its first use whether the sentinels want a password. */
  private static ConnectionManager connected(Redisson redisson) {
    ConnectionManager manager = RedissonInternals.connections(redisson);
    manager.getEntrySet();
    return manager;
  }

  @Override
  public List<RedisURI> seeds() {
    return seeds;
  }

  @Override
  public RedisURI locate(String host, String port) {
    return manager.getServiceManager().toURI(seeds.get(0).getScheme(), host, port);
  }

  @Override
  public CompletionStage<List<RedisClient>> toNode(RedisURI address, String certified) {
    RedisURI withLogin = login == null ? address : withLoginOf(login, address);
    return CompletableFuture.completedFuture(
        List.of(manager.createClient(NodeType.MASTER, withLogin, certified)));
  }

  @Override
  public CompletionStage<List<RedisClient>> toSentinel(RedisURI address) {
    return CompletableFuture.completedFuture(
        List.of(manager.createClient(NodeType.SENTINEL, address, null)));
  }

  @Override
  public boolean discoversSentinels() {
    return discoversSentinels;
  }

  @Override
  public void close() {}
}
