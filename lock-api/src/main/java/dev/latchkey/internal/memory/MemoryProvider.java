package dev.latchkey.internal.memory;

import dev.latchkey.LockUnavailableException;
import dev.latchkey.internal.time.KeepsTime;
import dev.latchkey.internal.time.TimeSource;
import dev.latchkey.spi.LockProvider;
import dev.latchkey.spi.LockStore;
import dev.latchkey.spi.StoreContext;
import dev.latchkey.spi.StoreUrl;
import java.util.ServiceLoader;
import java.util.Set;

/** Opens {@code memory:NAME}. */
public final class MemoryProvider implements LockProvider, KeepsTime {
  /** For {@link ServiceLoader}. */
  public MemoryProvider() {}

  /** Returns the store that a {@code memory:} URL names. */
  public static MemoryServer serverAt(StoreUrl url) {
    if (url.toString().startsWith("memory://")) {
      throw new IllegalArgumentException("An in-memory store has no host; write memory:NAME");
    }
    return MemoryServer.named(url.path());
  }

  @Override
  public Set<String> schemes() {
    return Set.of("memory");
  }

  @Override
  public TimeSource timeOf(StoreUrl url) {
    return serverAt(url).time();
  }

  @Override
  public LockStore open(StoreUrl url, StoreContext context) {
    MemoryServer server = serverAt(url);
    if (server.isDown()) {
      throw new LockUnavailableException(
          "Could not connect to " + url + ": the store is in an outage", null);
    }
    return new MemoryLockStore(server, context);
  }
}
