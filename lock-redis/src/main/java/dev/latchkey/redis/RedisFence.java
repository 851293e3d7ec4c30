package dev.latchkey.redis;

import dev.latchkey.StaleTokenException;
import dev.latchkey.redis.internal.script.Keys;
import dev.latchkey.redis.internal.script.Script;
import dev.latchkey.redis.internal.transport.RedissonInternals;
import dev.latchkey.spi.Blocking;
import java.util.List;
import java.util.Locale;
import java.util.OptionalLong;
import java.util.concurrent.ForkJoinWorkerThread;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.redisson.Redisson;
import org.redisson.api.RFuture;
import org.redisson.api.RedissonClient;
import org.redisson.client.codec.StringCodec;
import org.redisson.client.protocol.RedisCommands;
import org.redisson.command.CommandAsyncExecutor;

/**
 * Guards data in Redis against a holder that has lost its lock, whatever store that lock is in.
 * Thread-safe.
 *
 * <pre>{@code
 * RedisFence.on(redisson).execute("stock:1001", held.fencingToken(), "DECRBY", "1");
 * }</pre>
 *
 * <p>Each guarded key gets a permanent second key with the largest token used on it. Guard the
 * reads that a write depends on too: an earlier holder then cannot write between the read and the
 * write.
 */
public final class RedisFence {
  private static final Long NUMBER_AS_TEXT = 2L;

  private final Redisson redisson;

  private RedisFence(Redisson redisson) {
    this.redisson = redisson;
  }

  /**
   * Returns a guard that uses the application's client, with its name mapper, and never closes it.
   */
  public static RedisFence on(RedissonClient client) {
    return new RedisFence(RedissonInternals.implementationOf(client));
  }

  /**
   * Checks the token and runs {@code COMMAND key arguments...} in one atomic step, which is never
   * resent. A token equal to the largest so far is accepted. Errors from Redis are Redisson's.
   *
   * @return the command's reply: a {@code String}, a {@code Long}, a {@code List} or null. Redis
   *     rounds a script's numbers above 2^53, so only those of the INCR and DECR commands and of
   *     HINCRBY are exact.
   * @throws StaleTokenException if a larger token has been used on this key; nothing was run
   */
  public @Nullable Object execute(String key, long token, String command, String... arguments) {
    if (token < 1) {
      throw new IllegalArgumentException("A fencing token is positive, unlike " + token);
    }
    CommandAsyncExecutor executor = redisson.getCommandExecutor();
    String stored = RedissonInternals.keyOf(redisson, key);
    Object[] values =
        Stream.concat(
                Stream.of(String.format(Locale.ROOT, "%019d", token), command.strip()),
                Stream.of(arguments))
            .toArray();
    RFuture<List<Object>> call =
        executor.evalWriteNoRetryAsync(
            stored,
            StringCodec.INSTANCE,
            RedisCommands.EVAL_LIST,
            Script.FENCE.text(),
            List.of(stored, Keys.fence(stored)),
            values);
    List<Object> reply = await(call);
    if (reply.get(0).equals(0L)) {
      throw new StaleTokenException(key, token, Long.parseLong((String) reply.get(1)));
    }
    return reply.get(0).equals(NUMBER_AS_TEXT) ? Long.valueOf((String) reply.get(1)) : reply.get(1);
  }

  /**
   * Returns the largest token that has been used on a key, if any has. It writes nothing, and is
   * for inspection: only {@link #execute} makes a write safe.
   */
  public OptionalLong recordedToken(String key) {
    String fence = Keys.fence(RedissonInternals.keyOf(redisson, key));
    // Sent as a write, since Redisson would take a read to a replica, which may lag.
    RFuture<@Nullable String> call =
        redisson
            .getCommandExecutor()
            .writeAsync(fence, StringCodec.INSTANCE, RedisCommands.GET, fence);
    String token = await(call);
    return token == null ? OptionalLong.empty() : OptionalLong.of(Long.parseLong(token));
  }

  private <T extends @Nullable Object> T await(RFuture<T> call) {
    if (Thread.currentThread() instanceof ForkJoinWorkerThread) {
      // Redisson's own wait would run the pool's other tasks on this thread, which holds a lock.
      Blocking.join(call.handle((answer, failure) -> true));
    }
    return redisson.getCommandExecutor().get(call);
  }
}
