package dev.latchkey.internal.session;

import dev.latchkey.spi.Request;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/**
 * One session's requests, and what it knows of their queues. Thread-safe.
 *
 * <p>The driver reports here what it watches, in one of two ways. With a watch on each probed
 * entry, it calls {@link #removed} and {@link #changed}. With one ordered watch on the namespace,
 * it calls {@link #watchStarted} and {@link #report}, and a hand-off then needs no read.
 */
public final class SessionWaiters {
  private static final long NEVER = Long.MAX_VALUE;

  final SessionLock lock = new SessionLock();
  private final Map<String, KnownQueue> queues = new LinkedHashMap<>();
  private final Map<SessionTicket, Request> holders = new LinkedHashMap<>();
  private long watchedAfter = NEVER;
  private long reportedThrough;
  private long offsetChangedAt;

  /** Starts with no requests and no watch. */
  public SessionWaiters() {}

  /** Reports that an entry was removed. Its key must never be used again. */
  public void removed(String key) {
    lock.run(() -> inQueueOf(key, queue -> queue.remove(key, NEVER)));
  }

  /** Reports that this very entry was removed. Its key may be used again. */
  public void removed(QueueEntry entry) {
    lock.run(
        () -> inQueueOf(entry.key(), queue -> queue.remove(entry.key(), entry.position() + 1)));
  }

  /** Reports that an entry has changed, so that those who follow it read it again. */
  public void changed(String key) {
    lock.run(() -> wakeFollowers(key));
  }

  /** Says that every change after a revision will be reported. Earlier ones may be lost. */
  public void watchStarted(long afterRevision) {
    lock.run(
        () -> {
          watchedAfter = afterRevision;
          reportedThrough = afterRevision;
          wakeWaiters();
        });
  }

  /** Says that changes are not reported from here on. */
  public void watchStopped() {
    lock.run(() -> watchedAfter = NEVER);
  }

  /** Does as {@link #watchStopped} if nobody waits, and returns whether it did. */
  public boolean stopWatchIfIdle() {
    return lock.call(
        () -> {
          boolean idle = queues.values().stream().noneMatch(KnownQueue::hasWaiters);
          watchedAfter = idle ? NEVER : watchedAfter;
          return idle;
        });
  }

  /** Reports the next changes, with all those of one revision together. */
  public void report(List<WatchEvent> events) {
    lock.run(() -> events.forEach(this::apply));
  }

  /** Says that the session is over, so that holders need not wait for a renewal to hear of it. */
  public void sessionEnded() {
    lock.run(
        () -> {
          holders.values().forEach(lock::wakeAfterwards);
          wakeWaiters();
        });
  }

  Map<SessionTicket, Request> holders() {
    lock.assertHeld();
    return holders;
  }

  Map<String, KnownQueue> queues() {
    lock.assertHeld();
    return queues;
  }

  /** Returns whether every change after a revision has been reported or will be. */
  boolean watchesAfter(long revision) {
    return watchedAfter <= revision;
  }

  /** Returns whether the watch shows that the offset was the same at two revisions. */
  boolean keptOffset(long from, long through) {
    return offsetChangedAt <= from && through <= reportedThrough;
  }

  private void apply(WatchEvent event) {
    String key = event.key();
    reportedThrough = event.revision();
    switch (event.kind()) {
      case CREATED -> {}
      case AMENDED -> wakeFollowers(key);
      case REMOVED -> inQueueOf(key, queue -> queue.removalReported(key, event.revision()));
      case OFFSET_CHANGED -> offsetChangedAt = Math.max(offsetChangedAt, event.revision());
    }
  }

  private void wakeWaiters() {
    queues().values().forEach(queue -> queue.requests().forEach(QueuedRequest::wake));
  }

  private void wakeFollowers(String key) {
    inQueueOf(key, queue -> queue.followersOf(key).forEach(QueuedRequest::wake));
  }

  private void inQueueOf(String key, Consumer<KnownQueue> step) {
    KnownQueue queue = queues().get(QueueEntry.parentOf(key));
    if (queue != null) {
      step.accept(queue);
    }
  }
}
