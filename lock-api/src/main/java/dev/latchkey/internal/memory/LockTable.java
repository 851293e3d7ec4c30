package dev.latchkey.internal.memory;

import dev.latchkey.LockMode;
import dev.latchkey.spi.Outcome;
import dev.latchkey.spi.Request;
import dev.latchkey.spi.Snapshot;
import java.util.Comparator;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The queues of all names, and the one token counter. Guarded by its {@link MemoryServer}. */
final class LockTable {
  private record Queue(Set<Entry> holders, Set<Entry> waiters) {
    boolean admits(LockMode mode) {
      return holders.isEmpty()
          || (mode == LockMode.SHARED && holders.iterator().next().mode == LockMode.SHARED);
    }
  }

  private static final Queue UNUSED = new Queue(Set.of(), Set.of());

  private final NavigableMap<String, Queue> queues = new TreeMap<>();
  private final NavigableSet<Entry> byExpiry =
      new TreeSet<>(
          Comparator.<Entry>comparingLong(e -> e.expiresAt).thenComparingLong(e -> e.order));
  private final Consumer<Runnable> afterwards;
  private long joined;
  private long lastToken;

  LockTable(Consumer<Runnable> afterwards) {
    this.afterwards = afterwards;
  }

  /** Adds a request, or returns null if it would have to queue and may not. */
  @Nullable Entry join(String key, Request request, long expiresAt) {
    Queue queue =
        queues.computeIfAbsent(
            key, unused -> new Queue(new LinkedHashSet<>(2), new LinkedHashSet<>(2)));
    Entry entry = new Entry(key, request, joined++);
    if (queue.waiters.isEmpty() && queue.admits(entry.mode)) {
      grant(queue, entry);
    } else {
      Entry holder = queue.holders.iterator().next();
      afterwards.accept(() -> holder.wanted.complete(true));
      if (!request.mayQueue()) {
        return null;
      }
      queue.waiters.add(entry);
    }
    entry.expiresAt = expiresAt;
    byExpiry.add(entry);
    return entry;
  }

  /** Returns false if the entry is gone. */
  boolean extend(Entry entry, long expiresAt) {
    if (!byExpiry.remove(entry)) {
      return false;
    }
    entry.expiresAt = expiresAt;
    return byExpiry.add(entry);
  }

  void amend(Entry entry, LockMode mode, String description) {
    if (contains(entry)) {
      entry.mode = mode == LockMode.SHARED ? mode : entry.mode;
      entry.description = description;
      promote(entry.key);
    }
  }

  /** Returns false if the entry was gone. */
  boolean remove(Entry entry) {
    if (!byExpiry.remove(entry)) {
      return false;
    }
    Queue queue = queue(entry.key);
    queue.holders.remove(entry);
    queue.waiters.remove(entry);
    promote(entry.key);
    return true;
  }

  /** Removes the holders of a name that match, and tells them. Returns whether there were any. */
  boolean evict(String key, Predicate<Entry> which) {
    List<Entry> evicted = queue(key).holders.stream().filter(which).toList();
    for (Entry entry : evicted) {
      remove(entry);
      afterwards.accept(entry.request::wake);
    }
    return !evicted.isEmpty();
  }

  void expire(long now) {
    while (!byExpiry.isEmpty() && byExpiry.first().expiresAt <= now) {
      remove(byExpiry.first());
    }
  }

  boolean contains(Entry entry) {
    return byExpiry.contains(entry);
  }

  Snapshot inspect(String key, int maxWaiters, long now) {
    Queue queue = queue(key);
    return Snapshot.of(
        queue.holders.stream().map(entry -> entry.toOccupant(now)).toList(),
        queue.waiters.stream().limit(maxWaiters).map(entry -> entry.toOccupant(now)).toList(),
        queue.waiters.size());
  }

  NavigableSet<String> keys() {
    return queues.navigableKeySet();
  }

  int size() {
    return byExpiry.size();
  }

  /** Returns the highest token given out, after raising it to at least {@code floor}. */
  long raiseTokens(long floor) {
    lastToken = Math.max(lastToken, floor);
    return lastToken;
  }

  private Queue queue(String key) {
    return queues.getOrDefault(key, UNUSED);
  }

  private void promote(String key) {
    Queue queue = queue(key);
    for (Iterator<Entry> waiters = queue.waiters.iterator(); waiters.hasNext(); ) {
      Entry next = waiters.next();
      if (!queue.admits(next.mode)) {
        break;
      }
      waiters.remove();
      grant(queue, next);
      afterwards.accept(next.request::wake);
    }
    if (queue.holders.isEmpty()) {
      queues.remove(key);
    }
  }

  private void grant(Queue queue, Entry entry) {
    entry.token = lastToken + 1;
    lastToken += Outcome.MAX_SPAN;
    queue.holders.add(entry);
  }
}
