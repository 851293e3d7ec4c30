package dev.latchkey.redis.internal.single;

import dev.latchkey.spi.StoreContext;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The names that this client has released within the last lease, up to a limit. Thread-safe. */
final class RecentNames {
  /**
   * About 2 MB with ordinary names. A client that has used more must search the server for them.
   */
  static final int LIMIT = 16_384;

  private final StoreContext context;
  private final long leaseNanos;

  /** When each name can be forgotten, soonest first. */
  private final Map<String, Long> names = new LinkedHashMap<>(16, 0.75f, true);

  private long incompleteUntilNanos;

  RecentNames(StoreContext context) {
    this.context = context;
    this.leaseNanos = context.lease().toNanos();
  }

  synchronized void add(String name) {
    names.put(name, context.nanoTime() + leaseNanos);
    if (names.size() > LIMIT) {
      Iterator<Long> oldest = names.values().iterator();
      incompleteUntilNanos = oldest.next();
      oldest.remove();
    }
  }

  synchronized void forgetExpired() {
    long now = context.nanoTime();
    Iterator<Long> oldest = names.values().iterator();
    while (oldest.hasNext() && oldest.next() <= now) {
      oldest.remove();
    }
  }

  synchronized boolean isEmpty() {
    return names.isEmpty();
  }

  synchronized List<String> newestFirst() {
    List<String> all = new ArrayList<>(names.keySet());
    Collections.reverse(all);
    return all;
  }

  /** Returns whether the limit has pushed out no name of the last lease. */
  synchronized boolean isComplete() {
    return context.nanoTime() >= incompleteUntilNanos;
  }
}
