package dev.latchkey.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.latchkey.LossReason;
import dev.latchkey.internal.memory.MemoryServer;
import java.net.URLEncoder;
import java.time.Duration;
import java.time.temporal.ChronoUnit;

/**
 * Controls a {@code memory:} store, so that a unit test can see how its code takes a lost lock, an
 * outage or the passing of time. Thread-safe.
 *
 * <pre>{@code
 * MemoryStore store = MemoryStore.named("checkout-test");
 * try (LockClient locks = Locks.connect(store.url())) {
 *   LockHandle held = locks.lock("sku:1").acquire(Duration.ZERO);
 *   store.loseHold("sku:1");
 *   assertFalse(held.isHeld());
 * }
 * }</pre>
 */
public final class MemoryStore {
  private final String name;
  private final MemoryServer server;

  private MemoryStore(String name) {
    this.name = name;
    this.server = MemoryServer.named(name);
  }

  /** Returns the control of {@code memory:NAME}. Stores of different names share nothing. */
  public static MemoryStore named(String name) {
    return new MemoryStore(name);
  }

  /** Returns the URL at which to connect. */
  public String url() {
    return urlOf(name);
  }

  /**
   * Removes whoever holds a name, in any namespace. Unless the store is in an outage, their handles
   * have been lost with {@link LossReason#REMOVED} by the time this returns.
   *
   * @return false if nobody held it
   */
  public boolean loseHold(String lockName) {
    boolean wasHeld = server.evictHolders(lockName) > 0;
    server.time().settle();
    return wasHeld;
  }

  /** Makes every call to the store fail until {@link #endOutage}. Leases go on running out. */
  public void startOutage() {
    server.setDown(true);
  }

  /** Makes the store answer again. */
  public void endOutage() {
    server.setDown(false);
  }

  /**
   * Moves time forwards for the store and its clients, as if it had really passed: live holds are
   * renewed, while waits, claims, {@code withMaxHold} and leases in an outage run out.
   *
   * @throws IllegalArgumentException unless the duration is from zero to ten years
   */
  public void advanceTime(Duration duration) {
    if (duration.isNegative() || duration.compareTo(ChronoUnit.DECADES.getDuration()) > 0) {
      throw new IllegalArgumentException("Time advances by zero to ten years, not " + duration);
    }
    server.time().advance(duration);
  }

  /**
   * Makes the store ready for the next test: ends an outage, clears every claim, and removes every
   * holder as {@link #loseHold} does, in all namespaces. Clients stay connected, and a call that is
   * still waiting gets its lock. Time and tokens never go back, so a fence that outlives the test
   * keeps working.
   */
  public void reset() {
    server.reset();
    server.time().settle();
  }

  /** Returns how many holds, queued requests and claims the store has: zero if nothing leaked. */
  public int entryCount() {
    return server.entryCount();
  }

  private static String urlOf(String name) {
    return "memory:" + URLEncoder.encode(name, UTF_8).replace("+", "%20");
  }
}
