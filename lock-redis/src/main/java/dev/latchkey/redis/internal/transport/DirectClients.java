package dev.latchkey.redis.internal.transport;

import dev.latchkey.spi.StoreContext;
import dev.latchkey.spi.StoreUrl;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.nio.NioDatagramChannel;
import io.netty.resolver.dns.DnsAddressResolverGroup;
import io.netty.resolver.dns.DnsServerAddressStreamProviders;
import io.netty.util.HashedWheelTimer;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.TimeUnit;
import java.util.function.UnaryOperator;
import org.redisson.client.RedisClient;
import org.redisson.client.RedisClientConfig;
import org.redisson.client.protocol.RedisCommands;
import org.redisson.misc.RedisURI;

/** Redisson's low-level clients for the servers of a URL, on one I/O thread and one timer. */
public final class DirectClients implements AutoCloseable {
  /** Keeps an idle connection known to firewalls, and finds a subscription that died in silence. */
  private static final int PING_MILLIS = 10_000;

  private final StoreContext context;
  private final ServerAccess access;
  private final EventLoopGroup loop =
      new MultiThreadIoEventLoopGroup(
          1, new DefaultThreadFactory("latchkey-redis-io", true), NioIoHandler.newFactory());
  private final HashedWheelTimer timer =
      new HashedWheelTimer(new DefaultThreadFactory("latchkey-redis-timer", true));
  private final DnsAddressResolverGroup resolver =
      new DnsAddressResolverGroup(
          NioDatagramChannel.class, DnsServerAddressStreamProviders.platformDefault());

  public DirectClients(StoreContext context, ServerAccess access) {
    this.context = context;
    this.access = access;
    // Hundreds of classes, which would otherwise load while the first connection is being timed.
    Objects.requireNonNull(RedisCommands.PING);
  }

  public Endpoint at(String address) {
    RedisURI server = new RedisURI(address);
    return () -> create(server, UnaryOperator.identity());
  }

  /** Gives a client with the credentials as they are now. */
  public CompletionStage<RedisClient> create(
      RedisURI address, UnaryOperator<RedisClientConfig> adjust) {
    return access
        .login()
        .thenApply(login -> RedisClient.create(adjust.apply(config(address, login))));
  }

  private RedisClientConfig config(RedisURI address, StoreUrl login) {
    int timeoutMillis = millis(context.storeTimeout());
    RedisClientConfig config =
        new RedisClientConfig()
            .setAddress(address)
            .setGroup(loop)
            .setExecutor(loop)
            .setTimer(timer)
            .setNettyHook(new HandshakeErrors())
            .setResolverGroup(resolver)
            .setConnectTimeout(timeoutMillis)
            .setCommandTimeout(timeoutMillis)
            .setPingConnectionInterval(Math.max(PING_MILLIS, timeoutMillis))
            .setUsername(login.user().orElse(null))
            .setPassword(login.password().orElse(null))
            .setDatabase(access.database());
    access.files().trustManagers().ifPresent(config::setSslTrustManagerFactory);
    access.files().keyManagers().ifPresent(config::setSslKeyManagerFactory);
    return config;
  }

  private static int millis(Duration duration) {
    return (int) Math.min(duration.toMillis(), Integer.MAX_VALUE);
  }

  @Override
  public void close() {
    long millis = context.storeTimeout().toMillis();
    resolver.close();
    loop.shutdownGracefully(0, millis, TimeUnit.MILLISECONDS).awaitUninterruptibly(millis);
    timer.stop();
  }
}
