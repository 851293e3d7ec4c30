package dev.latchkey.internal.session;

import java.util.List;
import java.util.Optional;

/**
 * Entries of one queue, and the token offset as it was no earlier than they were read.
 *
 * @param entries those that exist, in any order
 * @param offset the namespace's {@link TokenOffset}
 * @param revision when they were read, or 0 in a store that reports no {@link WatchEvent}s
 */
public record QueueRead(List<QueueEntry> entries, long offset, long revision) {
  /** Returns an entry as it was read, if it was there. */
  public Optional<QueueEntry> find(QueueEntry entry) {
    return entries.stream().filter(entry::isSame).findAny();
  }
}
