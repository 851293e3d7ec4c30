package dev.latchkey.redis.internal.transport;

import dev.latchkey.spi.Durations;
import io.netty.channel.ChannelOption;
import io.netty.handler.flush.FlushConsolidationHandler;
import io.netty.util.Timeout;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;
import org.redisson.client.RedisClient;
import org.redisson.client.RedisConnection;
import org.redisson.client.RedisReadonlyException;
import org.redisson.client.codec.StringCodec;
import org.redisson.client.protocol.CommandData;
import org.redisson.client.protocol.RedisCommand;
import org.redisson.client.protocol.RedisCommands;
import org.redisson.client.protocol.decoder.ObjectListReplayDecoder;

/**
 * One pipelined connection, used until its first sign of trouble. Commands leave in order of
 * submission and are never resent, unlike those of Redisson's pools.
 */
public final class Pipeline {
  private static final int MAX_COMMANDS_PER_FLUSH = 256;

  private final RedisConnection connection;
  private final Duration timeout;
  private final Map<Timeout, CompletableFuture<?>> unanswered = new ConcurrentHashMap<>();
  private final AtomicInteger blockingCommands = new AtomicInteger();
  private final AtomicBoolean hasScript = new AtomicBoolean();

  /** Since when a reply is due, by {@link System#nanoTime()}, if any command is unanswered. */
  private volatile long dueNanos;

  /** How long the server may rightly say nothing, while it is in a command that blocks. */
  private volatile long blockedNanos;

  private Pipeline(RedisConnection connection, Duration timeout) {
    this.connection = connection;
    this.timeout = timeout;
    connection.getChannel().config().setOption(ChannelOption.TCP_NODELAY, true);
    // Commands that are written together leave in one system call.
    connection
        .getChannel()
        .pipeline()
        .addFirst(new FlushConsolidationHandler(MAX_COMMANDS_PER_FLUSH, true));
    connection.getChannel().closeFuture().addListener(closed -> close());
  }

  static CompletableFuture<Pipeline> open(RedisClient client, Duration timeout) {
    return client
        .connectAsync()
        .toCompletableFuture()
        .thenApply(made -> new Pipeline(made, timeout));
  }

  /** Sends a command. The reply is a String, a Long or a List of these. */
  public CompletableFuture<Object> send(String command, Object... arguments) {
    return send(false, command, arguments);
  }

  /** Sends a command, if need be straight after the ASKING that a moving slot demands. */
  public CompletableFuture<Object> send(boolean asking, String command, Object[] arguments) {
    CompletableFuture<Object> reply = new CompletableFuture<>();
    try {
      Timeout limit =
          connection
              .getRedisClient()
              .getTimer()
              .newTimeout(expired -> giveUp(reply), timeout.toMillis(), TimeUnit.MILLISECONDS);
      if (unanswered.isEmpty()) {
        dueNanos = System.nanoTime();
      }
      unanswered.put(limit, reply);
      reply.whenComplete(
          (answer, failure) -> {
            dueNanos = System.nanoTime();
            limit.cancel();
            unanswered.remove(limit);
            if (failure instanceof RedisReadonlyException) {
              close(); // The server has become a replica: look for the master again.
            }
          });
      // Always as a task: a write from the event loop itself would overtake those still queued.
      connection
          .getChannel()
          .eventLoop()
          .execute(
              () -> {
                if (asking) {
                  write(new CompletableFuture<>(), "ASKING", new Object[0]);
                }
                write(reply, command, arguments);
              });
    } catch (IllegalStateException | RejectedExecutionException shutDown) {
      reply.completeExceptionally(shutDown);
    }
    return reply;
  }

  /** Sends a command that the server may take this long over, and all later ones with it. */
  public CompletableFuture<Object> sendBlocking(
      Duration longest, String command, Object... arguments) {
    blockingCommands.incrementAndGet();
    blockedNanos = longest.toNanos();
    return send(command, arguments)
        .whenComplete((reply, failure) -> blockingCommands.decrementAndGet());
  }

  /** Sends AUTH as Redisson's own command, whose arguments it keeps out of its logs. */
  public CompletionStage<Object> logIn(@Nullable String user, String password) {
    Object[] arguments = user == null ? new Object[] {password} : new Object[] {user, password};
    return connection.async(RedisCommands.AUTH, arguments);
  }

  /** Returns for how long the server has owed a reply and given none. */
  long silenceNanos() {
    long excused = blockingCommands.get() > 0 ? blockedNanos : 0;
    return unanswered.isEmpty() ? 0 : Math.max(0, System.nanoTime() - dueNanos - excused);
  }

  /** Returns true once: for the first script, which is sent in full. */
  public boolean needsScript() {
    return !hasScript.getAndSet(true);
  }

  boolean isOpen() {
    return !connection.isClosed() && connection.isActive();
  }

  /** Also stops Redisson from reconnecting, which would skip the greeting and the DNS lookup. */
  public void close() {
    connection.closeAsync();
    for (CompletableFuture<?> reply : List.copyOf(unanswered.values())) {
      reply.completeExceptionally(new IOException("The connection to " + this + " was closed"));
    }
  }

  @Override
  public String toString() {
    return String.valueOf(connection.getRedisClient().getAddr());
  }

  private void write(CompletableFuture<Object> reply, String command, Object[] arguments) {
    if (!isOpen()) {
      close();
      return;
    }
    RedisCommand<List<Object>> kind = new RedisCommand<>(command, new ObjectListReplayDecoder<>());
    connection.send(new CommandData<>(reply, StringCodec.INSTANCE, kind, arguments));
  }

  private void giveUp(CompletableFuture<Object> reply) {
    // Closed first, so that a retry made by the reply's dependents gets a new connection.
    connection.closeAsync();
    reply.completeExceptionally(
        new TimeoutException(this + " did not answer within " + Durations.format(timeout)));
  }
}
