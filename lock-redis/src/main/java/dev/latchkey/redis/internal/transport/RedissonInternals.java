package dev.latchkey.redis.internal.transport;

import dev.latchkey.internal.support.Versions;
import java.util.Objects;
import org.redisson.Redisson;
import org.redisson.RedissonObject;
import org.redisson.api.RedissonClient;
import org.redisson.connection.ConnectionManager;

/**
 * The way into the application's Redisson client, past its public interface. This and the low-level
 * client that this package uses fit Redisson 3.49 to 4.8. Its mappers are in other packages before
 * 4.0, so no code may name their types.
 */
public final class RedissonInternals {
  private RedissonInternals() {}

  /** Refuses a Redisson that is too old. */
  public static void checkVersion() {
    Versions.requireDriver(Redisson.class, "org.redisson:redisson", "3.49");
  }

  /** Refuses a proxy or a mock. */
  public static Redisson implementationOf(RedissonClient client) {
    checkVersion();
    if (Objects.requireNonNull(client, "client") instanceof Redisson redisson) {
      return redisson;
    }
    throw new IllegalArgumentException(
        "Pass the client that Redisson.create returned, not a " + client.getClass().getName());
  }

  /** Returns the key that the client's name mapper gives a name. */
  public static String keyOf(Redisson redisson, String name) {
    return ((RedissonObject) redisson.getBucket(name)).getRawName();
  }

  public static ConnectionManager connections(Redisson redisson) {
    return redisson.getCommandExecutor().getConnectionManager();
  }
}
