package dev.latchkey.redis.internal.transport;

import dev.latchkey.spi.Failures;
import io.netty.bootstrap.Bootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.handler.ssl.SslHandler;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import javax.net.ssl.SSLException;
import org.redisson.client.NettyHook;
import org.redisson.client.RedisConnection;

/**
 * Says why a new connection failed, where Redisson only logs it. Under TLS 1.3 a server rejects a
 * client's certificate after the handshake, which Redisson takes for silence.
 */
final class HandshakeErrors implements NettyHook {
  @Override
  public void afterBoostrapInitialization(Bootstrap bootstrap) {}

  @Override
  public void afterChannelInitialization(Channel channel) {
    ChannelHandlerContext tls = channel.pipeline().context(SslHandler.class);
    if (tls == null) {
      channel.pipeline().addFirst(new Watcher(false));
    } else {
      channel.pipeline().addAfter(tls.name(), null, new Watcher(true));
    }
  }

  private static final class Watcher extends ChannelInboundHandlerAdapter {
    private static final String HUNG_UP = "the server closed the new connection";

    private final boolean tls;

    Watcher(boolean tls) {
      this.tls = tls;
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable error) {
      Failures.find(error, SSLException.class).ifPresent(opening(context)::completeExceptionally);
      context.fireExceptionCaught(error);
    }

    @Override
    public void channelInactive(ChannelHandlerContext context) {
      context.fireChannelInactive();
      // As a task, so that a refusal which made Redisson hang up is the one that counts.
      context
          .executor()
          .execute(
              () ->
                  opening(context)
                      .completeExceptionally(
                          tls ? new SSLException(HUNG_UP) : new IOException(HUNG_UP)));
    }

    private static CompletableFuture<RedisConnection> opening(ChannelHandlerContext context) {
      RedisConnection connection = RedisConnection.getFrom(context.channel());
      return connection.getConnectionPromise();
    }
  }
}
