package dev.latchkey.redis.internal.transport;

import dev.latchkey.internal.support.Stages;
import dev.latchkey.spi.StoreContext;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;
import org.redisson.client.BaseRedisPubSubListener;
import org.redisson.client.ChannelName;
import org.redisson.client.RedisClient;
import org.redisson.client.RedisPubSubConnection;
import org.redisson.client.codec.StringCodec;
import org.redisson.client.protocol.pubsub.PubSubType;

/**
 * Listens to channels on one server. Messages are hints, so trouble is never an error here: {@link
 * #repair} makes a new connection, and listeners are told that they may have missed something.
 */
public final class Subscription {
  /** How often its owner calls {@link #repair}. */
  public static final Duration REPAIR_INTERVAL = Duration.ofMillis(500);

  /** Hears one channel. */
  public interface Listener {
    void onMessage(String message);

    /** Messages arrive from now on. Earlier ones were lost. */
    void onSubscribed();
  }

  private final StoreContext context;
  private final Endpoint endpoint;
  private final boolean sharded;
  private final Map<String, Relay> channels = new HashMap<>();
  private @Nullable RedisPubSubConnection connection;
  private @Nullable CompletionStage<RedisPubSubConnection> connecting;
  private boolean closed;

  public Subscription(StoreContext context, Endpoint endpoint, boolean sharded) {
    this.context = context;
    this.endpoint = endpoint;
    this.sharded = sharded;
  }

  /**
   * Listens to a channel that has no listener yet. The stage gives true once the server has agreed,
   * or false once it has had its time.
   */
  public CompletionStage<Boolean> add(String channel, Listener listener) {
    Relay relay = new Relay(new ChannelName(channel), listener);
    synchronized (this) {
      channels.put(channel, relay);
      if (connection != null) {
        subscribe(connection, relay);
      }
    }
    repair();
    return context.bounded(relay.accepted).exceptionally(slow -> false);
  }

  public synchronized void remove(String channel) {
    Relay relay = channels.remove(channel);
    if (relay != null && connection != null) {
      connection.removeListener(relay.channel, relay);
      connection.unsubscribe(
          sharded ? PubSubType.SUNSUBSCRIBE : PubSubType.UNSUBSCRIBE, relay.channel);
    }
  }

  /** Connects if there is no connection and something to listen to. */
  public synchronized void repair() {
    if (closed || connecting != null || connection != null || channels.isEmpty()) {
      return;
    }
    CompletionStage<RedisPubSubConnection> opening =
        Stages.attempt(
            () ->
                endpoint.connect(
                    context, RedisClient::connectPubSubAsync, RedisPubSubConnection::closeAsync));
    connecting = opening;
    context
        .bounded(opening)
        .whenComplete(
            (made, failure) -> {
              if (!adopt(opening, made)) {
                opening.thenAccept(RedisPubSubConnection::closeAsync);
              }
            });
  }

  /** Leaves the present server, which may no longer be the one that its address leads to. */
  public synchronized void move() {
    connecting = null;
    if (connection != null) {
      lose(connection);
    }
    repair();
  }

  public synchronized void close() {
    closed = true;
    if (connection != null) {
      connection.closeAsync();
    }
  }

  private synchronized boolean adopt(
      CompletionStage<RedisPubSubConnection> opening, @Nullable RedisPubSubConnection made) {
    if (!opening.equals(connecting)) {
      return false;
    }
    connecting = null;
    if (made == null || closed) {
      return false;
    }
    connection = made;
    channels.values().forEach(relay -> subscribe(made, relay));
    made.getChannel().closeFuture().addListener(done -> lose(made));
    return true;
  }

  private synchronized void lose(RedisPubSubConnection lost) {
    if (lost.equals(connection)) {
      connection = null;
    }
    lost.closeAsync();
  }

  private void subscribe(RedisPubSubConnection on, Relay relay) {
    on.addListener(relay.channel, relay);
    if (sharded) {
      on.ssubscribe(StringCodec.INSTANCE, relay.channel);
    } else {
      on.subscribe(StringCodec.INSTANCE, relay.channel);
    }
  }

  private static final class Relay extends BaseRedisPubSubListener {
    private final ChannelName channel;
    private final Listener listener;
    private final CompletableFuture<Boolean> accepted = new CompletableFuture<>();

    Relay(ChannelName channel, Listener listener) {
      this.channel = channel;
      this.listener = listener;
    }

    @Override
    public void onStatus(PubSubType type, CharSequence name) {
      if (type == PubSubType.SUBSCRIBE || type == PubSubType.SSUBSCRIBE) {
        accepted.complete(true);
        listener.onSubscribed();
      }
    }

    @Override
    public void onMessage(CharSequence name, Object message) {
      listener.onMessage(String.valueOf(message));
    }
  }
}
