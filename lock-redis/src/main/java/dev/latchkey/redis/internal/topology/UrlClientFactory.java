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
import org.redisson.client.RedisAuthRequiredException;
import org.redisson.client.RedisClient;
import org.redisson.misc.RedisURI;

/** Reaches servers with the credentials and certificates of a URL. */
final class UrlClientFactory implements ClientFactory {
  private final List<RedisURI> seeds;
  private final StoreUrl url;
  private final DirectClients clients;

  UrlClientFactory(StoreUrl url, ServerAccess access, int defaultPort, StoreContext context) {
    this.url = url;
    seeds = access.addresses(defaultPort).stream().map(RedisURI::new).distinct().toList();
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
  public CompletionStage<List<RedisClient>> toNode(RedisURI address, String certified) {
    return clients.create(address, config -> config.setSslHostname(certified));
  }

  /** The client sends nothing of its own, since it is not known yet whether to log in. */
  @Override
  public CompletionStage<List<RedisClient>> toSentinel(RedisURI address) {
    return clients.create(
        address,
        config ->
            config.setUsername(null).setPassword(null).setDatabase(0).setPingConnectionInterval(0));
  }

  /** Sentinels often have no password while their master has one, and then they refuse AUTH. */
  @Override
  public CompletionStage<?> greetSentinel(Pipeline pipeline) {
    return pipeline
        .send("PING")
        .exceptionallyCompose(
            failure ->
                Failures.find(failure, RedisAuthRequiredException.class).isPresent()
                    ? url.withFreshCredentials().thenCompose(now -> logIn(pipeline, now, failure))
                    : CompletableFuture.failedFuture(failure));
  }

  private static CompletionStage<Object> logIn(Pipeline sentinel, StoreUrl url, Throwable demand) {
    Optional<String> ownPassword = url.option("sentinelPassword");
    Optional<String> user =
        url.option("sentinelUser").or(() -> url.user().filter(masters -> ownPassword.isEmpty()));
    return ownPassword
        .or(url::password)
        .map(password -> sentinel.logIn(user.orElse(null), password))
        .orElseGet(() -> CompletableFuture.failedFuture(demand));
  }

  @Override
  public void close() {
    clients.close();
  }
}
