package dev.latchkey.internal.memory;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import dev.latchkey.internal.time.AdjustableTime;
import dev.latchkey.internal.time.TimeSource;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.LongFunction;

/** One named store: its tables, its time, and whether it is up. Thread-safe. */
public final class MemoryServer {
  private static final Map<String, MemoryServer> NAMED = new ConcurrentHashMap<>();

  private final ReentrantLock mutex = new ReentrantLock();
  private final AdjustableTime time = new AdjustableTime(TimeSource.system());
  private final List<Runnable> toWake = new ArrayList<>();
  private volatile boolean down;

  final LockTable locks = new LockTable(toWake::add);
  final ClaimTable claims = new ClaimTable();

  private MemoryServer() {}

  /** Returns the store of a name, which is made on first use and lives as long as the JVM. */
  public static MemoryServer named(String name) {
    return NAMED.computeIfAbsent(name, unused -> new MemoryServer());
  }

  /** Returns the time that this store and its clients go by. */
  public AdjustableTime time() {
    return time;
  }

  /** Makes every call fail, or work again. */
  public void setDown(boolean down) {
    this.down = down;
  }

  /** Removes the holders of a name in every namespace, and returns how many names had any. */
  public long evictHolders(String name) {
    return locked(
        now ->
            List.copyOf(locks.keys()).stream()
                .filter(key -> nameIn(key).equals(name) && locks.evict(key, holder -> true))
                .count());
  }

  /** Ends an outage, and removes every holder and claim. Tokens go on rising. */
  public void reset() {
    locked(
        now -> {
          down = false;
          claims.expire(Long.MAX_VALUE);
          List.copyOf(locks.keys()).forEach(key -> locks.evict(key, holder -> true));
          return true;
        });
  }

  /** Returns the number of live requests and claims. */
  public int entryCount() {
    return locked(now -> locks.size() + claims.size());
  }

  /** No namespace has a slash, so the first one ends it. */
  static String key(String namespace, String name) {
    return namespace + "/" + name;
  }

  static String nameIn(String key) {
    return key.substring(key.indexOf('/') + 1);
  }

  boolean isDown() {
    return down;
  }

  /** Runs a client's call, which is given the store's time. */
  <T> CompletionStage<T> serve(LongFunction<T> call) {
    return down
        ? failedFuture(new IOException("the store is in an outage"))
        : completedFuture(locked(call));
  }

  private <T> T locked(LongFunction<T> call) {
    T result;
    List<Runnable> woken;
    mutex.lock();
    try {
      long now = time.nanoTime();
      locks.expire(now);
      claims.expire(now);
      result = call.apply(now);
      woken = List.copyOf(toWake);
      toWake.clear();
    } finally {
      mutex.unlock();
    }
    woken.forEach(Runnable::run);
    return result;
  }
}
