package dev.latchkey.internal.session;

import static java.util.Objects.requireNonNull;

import dev.latchkey.LockMode;
import dev.latchkey.spi.Request;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Works out what blocks one request, from before it joins until it is granted or released. Guarded
 * by the {@link SessionLock}.
 *
 * <p>Entries only ever join behind, so one listing that has a request's own entry names everything
 * that can block it. The session's waiters share such listings in a {@link KnownQueue}. A waiter
 * <i>follows</i> the nearest entry that blocks it: it is woken when that changes, and then reads
 * only the few others that the session has not seen go. So a hand-off costs the same in any queue.
 */
final class QueuedRequest {
  /** How many entries are read one by one before a new listing is the cheaper way. */
  private static final int MAX_PROBED = 16;

  /**
   * The entries that may still block a request, nearest first.
   *
   * @param isComplete whether there are no others
   * @param isCertain whether the watch vouches for this view, so that it needs no read
   */
  record View(List<QueueEntry> ahead, boolean isComplete, boolean isCertain) {
    static final View UNKNOWN = new View(List.of(), false, false);
  }

  private final SessionWaiters waiters;
  private final KnownQueue queue;
  private final String key;
  private final Request request;
  private @Nullable QueueEntry own;
  private @Nullable QueueEntry blocker;

  /** The nearest entry that blocked this, if the join listed only the end of the queue. */
  private @Nullable QueueEntry seenAhead;

  private long offsetReadAt = -1;
  private long keyRemovedAt = Long.MIN_VALUE;
  private boolean firstLook = true;
  private boolean needsListing;
  private boolean left;

  /** Enters the request among the session's waiters. */
  QueuedRequest(SessionWaiters waiters, String key, Request request) {
    this.waiters = waiters;
    this.key = key;
    this.request = request;
    this.queue =
        waiters.queues().computeIfAbsent(QueueEntry.parentOf(key), any -> new KnownQueue());
    queue.add(key, this);
  }

  LockMode mode() {
    return request.mode();
  }

  @Nullable QueueEntry blocker() {
    return blocker;
  }

  /** Returns how many other requests the session has in this queue. */
  int company() {
    return queue().requests().size() - 1;
  }

  boolean isListed() {
    return queue().has(requireNonNull(own));
  }

  void arrive(RequestDriver.JoinResult joined) {
    QueueEntry entry = joined.entry();
    QueueRead listing = joined.listing();
    own = entry;
    if (!left) {
      queue().arrive(this, entry);
    }
    wakeIfDoubted();
    if (listing != null) {
      offsetReadAt = listing.revision();
      if (joined.isPartial()) {
        seenAhead =
            listing.entries().stream()
                .filter(other -> other.blocks(entry))
                .max(QueueEntry.ORDER)
                .orElse(null);
      } else {
        queue().replace(listing);
      }
    }
  }

  /**
   * Returns what to read, or nothing if it takes a new listing. The nearest entry is followed from
   * here on. Otherwise the store could read it, remove it and report that, all before the read's
   * reply came, and the report would wake nobody.
   */
  Optional<View> nextView() {
    QueueEntry entry = requireNonNull(own);
    boolean first = firstLook;
    firstLook = false;
    if (first && !isListed()) {
      follow(seenAhead != null ? seenAhead : queue().guessBlocker(entry));
    }
    if (blocker != null) {
      return Optional.of(new View(List.of(blocker), false, false));
    }
    if (needsListing || !isListed()) {
      return Optional.empty();
    }
    int limit = first ? 1 : MAX_PROBED;
    List<QueueEntry> ahead = queue().blockersOf(entry, limit + 1);
    follow(ahead.isEmpty() ? null : ahead.get(0));
    boolean isComplete = ahead.size() <= limit;
    return Optional.of(
        new View(isComplete ? ahead : ahead.subList(0, limit), isComplete, isCertain(entry)));
  }

  /** Returns the queue that is about to be listed. */
  KnownQueue beginListing() {
    needsListing = false;
    return queue();
  }

  /** Shares what a probe found, and returns the entries that still block this request. */
  List<QueueEntry> learn(List<QueueEntry> probed, QueueRead found) {
    List<QueueEntry> blockers = new ArrayList<>();
    offsetReadAt = found.revision();
    for (QueueEntry entry : probed) {
      Optional<QueueEntry> now = found.find(entry);
      if (now.isPresent() && now.get().blocks(requireNonNull(own))) {
        blockers.add(entry);
        continue;
      }
      queue().noteRead(found);
      if (now.isPresent()) {
        queue().downgrade(entry);
      } else {
        queue().remove(entry.key(), entry.position() + 1);
      }
    }
    needsListing = blockers.isEmpty() && probed.size() == MAX_PROBED;
    waiters.lock.cancelWake(request);
    return blockers;
  }

  void leave() {
    left = true;
    follow(null);
    queue().leave(key, this, own);
    if (queue().requests().isEmpty()) {
      waiters.queues().remove(QueueEntry.parentOf(key), queue);
    }
  }

  void wake() {
    waiters.lock.wakeAfterwards(request);
  }

  void unblock() {
    follow(null);
    wake();
  }

  /** Its key was removed, which may have been while an earlier request had that key. */
  void noteRemoval(long revision) {
    keyRemovedAt = Math.max(keyRemovedAt, revision);
    wakeIfDoubted();
  }

  private void wakeIfDoubted() {
    if (isDoubted()) {
      wake();
    }
  }

  /** Once the watch has reported its own entry as removed, only a read can grant it. */
  private boolean isDoubted() {
    return own != null && keyRemovedAt >= own.position();
  }

  private boolean isCertain(QueueEntry entry) {
    if (isDoubted() || !request.mayQueue() || !waiters.watchesAfter(entry.position())) {
      return false;
    }
    // A reader's listing shows a writer, the writer downgrades, the watch reports that to no
    // follower, and then the listing arrives. So a reader always reads its blocker.
    if (blocker != null) {
      return entry.mode() == LockMode.EXCLUSIVE;
    }
    // A holder raises the offset and leaves, and another waiter's read shows it gone while the
    // watch has reported neither. So the watch must have caught up with the last read.
    return waiters.keptOffset(offsetReadAt, queue().lastReadAt());
  }

  private void follow(@Nullable QueueEntry entry) {
    if (blocker != null) {
      queue().unfollow(this, blocker.key());
    }
    blocker = left ? null : entry;
    if (blocker != null) {
      queue().follow(this, blocker.key());
    }
  }

  private KnownQueue queue() {
    waiters.lock.assertHeld();
    return queue;
  }
}
