package dev.latchkey.consul;

import static java.util.Objects.requireNonNullElse;

import dev.latchkey.internal.session.QueueEntry;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.Set;

/**
 * The keys of a session's requests. A key's last segment, its <i>slot</i>, is used again: Consul
 * remembers each deleted key for 15 minutes, and every read of a queue walks over all of those.
 */
final class Slots {
  private static final int MAX_FREE = 1_024;

  private final Deque<String> free = new ArrayDeque<>();
  private final Set<String> inUse = new HashSet<>();

  synchronized String reserve(String queue, String requestId) {
    String key = queue + "/" + requireNonNullElse(free.pollFirst(), requestId);
    inUse.add(key);
    return key;
  }

  /**
   * Ends the use of a key.
   *
   * @param isClean whether it is deleted, and no write to it can still arrive
   */
  synchronized void release(String key, boolean isClean) {
    if (inUse.remove(key) && isClean && free.size() < MAX_FREE) {
      free.addFirst(QueueEntry.lastSegmentOf(key));
    }
  }

  synchronized boolean isInUse(String key) {
    return inUse.contains(key);
  }
}
