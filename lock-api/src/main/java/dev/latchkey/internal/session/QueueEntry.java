package dev.latchkey.internal.session;

import dev.latchkey.LockMode;
import java.util.Comparator;

/**
 * A request's entry in a queue.
 *
 * @param key the key of its queue, a slash, and a last segment of its own
 * @param position larger for each later arrival
 * @param mode its mode when it was read
 */
public record QueueEntry(String key, long position, LockMode mode) {
  /** The order of a queue. Only other libraries make two entries with one position. */
  public static final Comparator<QueueEntry> ORDER =
      Comparator.comparingLong(QueueEntry::position).thenComparing(QueueEntry::key);

  /** Returns what a key has before its last slash. */
  public static String parentOf(String key) {
    return key.substring(0, Math.max(0, key.lastIndexOf('/')));
  }

  /** Returns what a key has after its last slash. */
  public static String lastSegmentOf(String key) {
    return key.substring(key.lastIndexOf('/') + 1);
  }

  /** Returns whether another entry must wait for this one. */
  public boolean blocks(QueueEntry other) {
    return ORDER.compare(this, other) < 0
        && (mode == LockMode.EXCLUSIVE || other.mode == LockMode.EXCLUSIVE);
  }

  /** A key may be used again, so the key alone does not tell. */
  boolean isSame(QueueEntry other) {
    return position == other.position && key.equals(other.key);
  }
}
