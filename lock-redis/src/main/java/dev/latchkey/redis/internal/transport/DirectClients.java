package dev.latchkey.redis.internal.transport;

import dev.latchkey.internal.support.HostLookup;
import dev.latchkey.spi.StoreContext;
import dev.latchkey.spi.StoreUrl;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.nio.NioIoHandler;
import io.netty.resolver.DefaultAddressResolverGroup;
import io.netty.util.Timer;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.UnaryOperator;
import org.redisson.client.RedisClient;
import org.redisson.client.RedisClientConfig;
import org.redisson.client.protocol.RedisCommands;
import org.redisson.misc.RedisURI;

/** Redisson's low-level clients for the servers of a URL, on one I/O thread. */
public final class DirectClients implements AutoCloseable {
  /** Keeps an idle connection known to firewalls, and finds a subscription that died in silence. */
  private static final int PING_MILLIS = 10_000;

  private final StoreContext context;
  private final ServerAccess access;
  private final EventLoopGroup loop =
      new MultiThreadIoEventLoopGroup(
          1, new DefaultThreadFactory("latchkey-redis-io", true), NioIoHandler.newFactory());
  private final Timer timer = SharedTimer.join();
  private final AtomicBoolean closed = new AtomicBoolean();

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

  /** Gives {@linkplain Endpoint#clients clients} for a server. */
  public CompletionStage<List<RedisClient>> create(
      RedisURI server, UnaryOperator<RedisClientConfig> adjust) {
    return HostLookup.all(server.getHost(), server.getPort())
        .thenCombine(
            access.login(),
            (addresses, login) ->
                addresses.stream()
                    .map(
                        address ->
                            RedisClient.create(
                                adjust.apply(config(login).setAddress(address, server))))
                    .toList());
  }

  private RedisClientConfig config(StoreUrl login) {
    int timeoutMillis = millis(context.storeTimeout());
    RedisClientConfig config =
        new RedisClientConfig()
            .setGroup(loop)
            .setExecutor(loop)
            .setTimer(timer)
            .setNettyHook(new HandshakeErrors())
            .setResolverGroup(DefaultAddressResolverGroup.INSTANCE)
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
    loop.shutdownGracefully(0, millis, TimeUnit.MILLISECONDS).awaitUninterruptibly(millis);
    if (closed.compareAndSet(false, true)) {
      SharedTimer.leave();
    }
  }
}
