package dev.latchkey.jdbc.internal.store;

import dev.latchkey.spi.Request;
import dev.latchkey.spi.StoreContext;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;

/**
 * This client's requests that may be in a queue. While no notifications arrive, the first of each
 * name polls and the others wait for it to go, so the load does not grow with their number.
 */
final class Waiters {
  private static final Duration SHORTEST_POLL = Duration.ofMillis(1);

  /** What a long wait adds to a hand-off at worst, for ten queries a second on each name. */
  private static final Duration LONGEST_POLL = Duration.ofMillis(100);

  /**
   * Stretches that once more than 20 names have waiters, to 200 polls a second in all. Each poll
   * locks a bucket, so without a bound they would crowd out the renewals.
   */
  private static final Duration POLL_SPACING = Duration.ofMillis(5);

  private static final int FEW = 2;

  private final StoreContext context;
  private final Map<String, Request> byId = new ConcurrentHashMap<>();

  /** Guarded by this object's monitor, under which no request is woken. */
  private final Map<String, NameQueue> byName = new HashMap<>();

  /** The requests that may be retained, each with what a notification for it ends. */
  private final Map<String, CompletableFuture<Boolean>> retainable = new ConcurrentHashMap<>();

  private volatile boolean notified;

  /** For each grant that was retained before notifications arrived, how to look for missed ones. */
  private final Map<String, Runnable> catchUps = new ConcurrentHashMap<>();

  /** The waiters for one name, in the order in which they joined its queue in the database. */
  private final class NameQueue {
    final Set<Request> requests = new LinkedHashSet<>();
    long movedNanos = context.nanoTime();

    Request first() {
      return requests.iterator().next();
    }
  }

  Waiters(StoreContext context) {
    this.context = context;
  }

  /** Call before the request is sent, since a notification can overtake the reply. */
  synchronized void add(Request request) {
    if (byId.putIfAbsent(request.id(), request) == null) {
      byName.computeIfAbsent(request.name(), name -> new NameQueue()).requests.add(request);
    }
  }

  void remove(Request request) {
    if (byId.remove(request.id()) != null && leave(request)) {
      moved(request.name());
    }
  }

  /** Has the first waiter for a name look again, if nothing else will tell it of a change. */
  void moved(String name) {
    if (!notified) {
      noteMove(name).ifPresent(Request::wake);
    }
  }

  void wake(String id) {
    Optional.ofNullable(byId.get(id)).ifPresent(Request::wake);
    Optional.ofNullable(retainable.get(id)).ifPresent(wanted -> wanted.complete(true));
  }

  /** Returns what ends at the first notification for a request, until {@link #forgetRetainable}. */
  CompletableFuture<Boolean> addRetainable(Request request) {
    return retainable.computeIfAbsent(request.id(), id -> new CompletableFuture<>());
  }

  void forgetRetainable(Request request) {
    retainable.remove(request.id());
    catchUps.remove(request.id());
  }

  boolean isNotified() {
    return notified;
  }

  /** Runs an action for a retained grant once notifications arrive, which may be now. */
  void whenListening(Request request, Runnable action) {
    catchUps.put(request.id(), action);
    if (notified) {
      catchUp();
    }
  }

  boolean isEmpty() {
    return byId.isEmpty() && retainable.isEmpty();
  }

  /** Records whether notifications arrive. Some may have been missed, so waiters look again. */
  void setNotified(boolean nowNotified) {
    notified = nowNotified;
    if (nowNotified) {
      catchUp();
    } else {

      retainable.values().forEach(wanted -> wanted.complete(true));
    }
    firstOfEachName().forEach(Request::wake);
  }

  /**
   * Returns whether a waiter should find out how far back it is. That takes a statement for each,
   * where the calls of many share one, and this client's own waiters wake each other anyway.
   */
  boolean mayCount() {
    return !notified && byId.size() <= FEW;
  }

  /** Returns how soon a queued request should ask again, given its own estimate if it has one. */
  synchronized Duration checkWithin(Request request, Optional<Duration> estimate) {
    Duration keepPlace = context.lease().dividedBy(3);
    NameQueue queue = byName.get(request.name());
    if (notified || queue == null || !queue.first().equals(request)) {
      return keepPlace;
    }
    Duration backoff =
        SHORTEST_POLL.plus(
            estimate.orElse(Duration.ofNanos((context.nanoTime() - queue.movedNanos) / 4)));
    Duration longest =
        Collections.max(List.of(LONGEST_POLL, POLL_SPACING.multipliedBy(byName.size())));
    return Collections.min(List.of(backoff, longest, keepPlace));
  }

  /** Returns whether the request was the first for its name, and another now is. */
  private synchronized boolean leave(Request request) {
    NameQueue queue = byName.get(request.name());
    if (queue == null) {
      return false;
    }
    boolean wasFirst = queue.first().equals(request);
    queue.requests.remove(request);
    if (queue.requests.isEmpty()) {
      byName.remove(request.name());
      return false;
    }
    return wasFirst;
  }

  private synchronized Optional<Request> noteMove(String name) {
    Optional<NameQueue> queue = Optional.ofNullable(byName.get(name));
    queue.ifPresent(found -> found.movedNanos = context.nanoTime());
    return queue.map(NameQueue::first);
  }

  private synchronized List<Request> firstOfEachName() {
    return byName.values().stream().map(NameQueue::first).toList();
  }

  private void catchUp() {
    catchUps.keySet().stream()
        .map(catchUps::remove)
        .filter(Objects::nonNull)
        .forEach(Runnable::run);
  }
}
