package dev.latchkey.redis.internal.topology;

import dev.latchkey.redis.internal.transport.DirectClients;
import dev.latchkey.redis.internal.transport.Pipeline;
import dev.latchkey.redis.internal.transport.ServerAccess;
import dev.latchkey.spi.Failures;
import dev.latchkey.spi.StoreContext;
import dev.latchkey.spi.StoreUrl;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;
import org.redisson.client.RedisAuthRequiredException;
import org.redisson.client.RedisClient;
import org.redisson.misc.RedisURI;

/** Reaches servers with the credentials and certificates of a URL. */
final class UrlClientFactory implements ClientFactory {
  private final List<RedisURI> seeds;
  private final @Nullable String sentinelUser;
  private final @Nullable String sentinelPassword;
  private final DirectClients clients;

  UrlClientFactory(StoreUrl url, ServerAccess access, int defaultPort, StoreContext context) {
    Optional<String> ownPassword = url.option("sentinelPassword");
    seeds = access.addresses(defaultPort).stream().map(RedisURI::new).distinct().toList();
    sentinelUser = url.option("sentinelUser").orElse(ownPassword.isEmpty() ? access.user() : null);
    sentinelPassword = ownPassword.orElse(access.password());
    clients = new DirectClients(context, access);
  }

  @Override
  public List<RedisURI> seeds() {
    return seeds;
  }

  @Override
  public RedisURI locate(String host, String port) {
    String scheme = seeds.get(0).getScheme();
    return new RedisURI(scheme + "://" + host.toLowerCase(Locale.ROOT) + ":" + port);
  }

  @Override
  public RedisClient toNode(RedisURI address, String certified) {
    return RedisClient.create(clients.config(address).setSslHostname(certified));
  }

  /** The client sends nothing of its own, since it is not known yet whether to log in. */
  @Override
  public RedisClient toSentinel(RedisURI address) {
    return RedisClient.create(
        clients
            .config(address)
            .setUsername(null)
            .setPassword(null)
            .setDatabase(0)
            .setPingConnectionInterval(0));
  }

  /** Sentinels often have no password while their master has one, and then they refuse AUTH. */
  @Override
  public CompletionStage<?> greetSentinel(Pipeline pipeline) {
    return pipeline
        .send("PING")
        .exceptionallyCompose(
            failure ->
                sentinelPassword != null
                        && Failures.find(failure, RedisAuthRequiredException.class).isPresent()
                    ? pipeline.logIn(sentinelUser, sentinelPassword)
                    : CompletableFuture.failedFuture(failure));
  }

  @Override
  public void close() {
    clients.close();
  }
}
