package dev.latchkey.etcd;

import static java.util.Objects.requireNonNullElse;

import dev.latchkey.internal.session.QueueEntry;
import java.util.Deque;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.LinkedBlockingDeque;

/**
 * Gives a group's requests their keys. Until etcd compacts its history, each read of a queue walks
 * over every key that the queue has ever had, so a key's last segment, its slot, is used again.
 * Thread-safe.
 */
final class KeySlots {
  private static final int MAX_SPARE = 256;

  private final Set<String> wanted = ConcurrentHashMap.newKeySet();
  private final Deque<String> spare = new LinkedBlockingDeque<>(MAX_SPARE);

  /** Returns a key that no other request has. A new slot is named after its first request. */
  String reserve(String queue, String requestId) {
    String key = queue + "/" + requireNonNullElse(spare.pollFirst(), requestId);
    wanted.add(key);
    return key;
  }

  boolean isWanted(String key) {
    return wanted.contains(key);
  }

  /** Returns the keys of the requests that have not been released. */
  List<String> wanted() {
    return List.copyOf(wanted);
  }

  /** Lets the sweep have a key. Called once for each reservation, since the next has that key. */
  void abandon(String key) {
    wanted.remove(key);
  }

  /** Frees the slot of an abandoned key that is deleted, and that no put can still reach. */
  void recycle(String key) {
    spare.offerFirst(QueueEntry.lastSegmentOf(key));
  }
}
