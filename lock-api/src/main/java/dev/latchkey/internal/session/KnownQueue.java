package dev.latchkey.internal.session;

import dev.latchkey.LockMode;
import dev.latchkey.internal.support.SingleFlight;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * What a session knows of one queue: its last listing, less the entries seen to go since, and who
 * follows which entry. Guarded by the {@link SessionLock}.
 */
final class KnownQueue {
  /**
   * The store lists an entry, the entry goes, the watch reports that, and only then the listing
   * arrives. So removals are remembered. One forgotten too soon only leaves its follower to the
   * periodic check.
   */
  private static final int REMOVALS_KEPT = 256;

  private final Map<String, QueueEntry> byKey = new HashMap<>();
  private final NavigableSet<QueueEntry> entries = new TreeSet<>(QueueEntry.ORDER);
  private final NavigableSet<QueueEntry> writers = new TreeSet<>(QueueEntry.ORDER);
  private final Map<String, Long> removals = new LinkedHashMap<>();
  private final Map<String, QueuedRequest> requests = new LinkedHashMap<>();
  private final NavigableMap<QueueEntry, QueuedRequest> arrived = new TreeMap<>(QueueEntry.ORDER);
  private final Map<String, Set<QueuedRequest>> followers = new HashMap<>();
  private long listedAt;
  private long lastReadAt;

  /** The read of the whole queue that is in flight, for all to share. */
  final SingleFlight<Void> sharedListing = new SingleFlight<>();

  Collection<QueuedRequest> requests() {
    return requests.values();
  }

  boolean hasWaiters() {
    return !arrived.isEmpty();
  }

  void add(String key, QueuedRequest request) {
    requests.put(key, request);
  }

  void arrive(QueuedRequest request, QueueEntry own) {
    arrived.put(own, request);
  }

  /** Returns the position up to which a listing must go to serve all of the session's waiters. */
  long lastArrival() {
    return arrived.isEmpty() ? Long.MAX_VALUE : arrived.lastKey().position();
  }

  void leave(String key, QueuedRequest request, @Nullable QueueEntry own) {
    requests.remove(key, request);
    if (own != null) {
      arrived.remove(own);
    }
  }

  /** Returns an entry that should block {@code own}, going by this session's waiters alone. */
  @Nullable QueueEntry guessBlocker(QueueEntry own) {
    Map.Entry<QueueEntry, QueuedRequest> before = arrived.lowerEntry(own);
    if (before == null) {
      return null;
    }
    return before.getKey().blocks(own) ? before.getKey() : before.getValue().blocker();
  }

  boolean has(QueueEntry entry) {
    return entries.contains(entry);
  }

  /** Returns up to {@code limit} entries that block {@code own}, nearest first. */
  List<QueueEntry> blockersOf(QueueEntry own, int limit) {
    NavigableSet<QueueEntry> rivals = own.mode() == LockMode.SHARED ? writers : entries;
    List<QueueEntry> blockers = new ArrayList<>();
    for (QueueEntry next = rivals.lower(own);
        next != null && blockers.size() < limit;
        next = rivals.lower(next)) {
      blockers.add(next);
    }
    return blockers;
  }

  /** Returns the revision of the latest read that has taught the session about this queue. */
  long lastReadAt() {
    return lastReadAt;
  }

  void noteRead(QueueRead read) {
    lastReadAt = Math.max(lastReadAt, read.revision());
  }

  void replace(QueueRead listing) {
    if (listing.revision() < listedAt) {
      return;
    }
    listedAt = listing.revision();
    noteRead(listing);
    byKey.clear();
    entries.clear();
    writers.clear();
    for (QueueEntry entry : listing.entries()) {
      if (entry.position() >= removals.getOrDefault(entry.key(), Long.MIN_VALUE)) {
        byKey.put(entry.key(), entry);
        entries.add(entry);
        if (entry.mode() == LockMode.EXCLUSIVE) {
          writers.add(entry);
        }
      }
    }
  }

  /** Drops the entry with this key, if its position is below {@code before}. */
  void remove(String key, long before) {
    QueueEntry entry = byKey.get(key);
    if (entry != null && entry.position() < before) {
      byKey.remove(key);
      entries.remove(entry);
      writers.remove(entry);
    }
    followersOf(key).forEach(QueuedRequest::unblock);
  }

  void removalReported(String key, long revision) {
    removals.remove(key); // A key that is used again must count as the newest.
    removals.put(key, revision);
    if (removals.size() > REMOVALS_KEPT) {
      removals.remove(removals.keySet().iterator().next());
    }
    remove(key, revision);
    QueuedRequest owner = requests.get(key);
    if (owner != null) {
      owner.noteRemoval(revision);
    }
  }

  void downgrade(QueueEntry entry) {
    writers.remove(entry);
    followersOf(entry.key()).stream()
        .filter(request -> request.mode() == LockMode.SHARED)
        .forEach(QueuedRequest::unblock);
  }

  List<QueuedRequest> followersOf(String key) {
    return List.copyOf(followers.getOrDefault(key, Set.of()));
  }

  void follow(QueuedRequest request, String key) {
    followers.computeIfAbsent(key, any -> new LinkedHashSet<>()).add(request);
  }

  void unfollow(QueuedRequest request, String key) {
    Set<QueuedRequest> those = followers.get(key);
    if (those != null && those.remove(request) && those.isEmpty()) {
      followers.remove(key);
    }
  }
}
