package dev.latchkey.etcd;

import dev.latchkey.internal.session.QueueEntry;
import dev.latchkey.internal.session.SessionWaiters;
import dev.latchkey.spi.Request;
import dev.latchkey.spi.StoreContext;
import io.etcd.jetcd.Watch;
import io.etcd.jetcd.options.WatchOption;
import io.etcd.jetcd.watch.WatchEvent.EventType;
import io.etcd.jetcd.watch.WatchResponse;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;

/**
 * Follows the one entry that blocks a waiter far back in its queue. On the namespace's watch, each
 * of a hundred clients would hear of every write that the other ninety-nine make.
 */
final class KeyWatch implements Watch.Listener {
  private final QueueEntry entry;
  private final Request request;
  private final SessionWaiters waiters;
  private final CompletableFuture<Boolean> named = new CompletableFuture<>();
  private final CompletableFuture<Boolean> over = new CompletableFuture<>();

  private KeyWatch(QueueEntry entry, Request request, SessionWaiters waiters) {
    this.entry = entry;
    this.request = request;
    this.waiters = waiters;
  }

  static KeyWatch open(
      Watch watches,
      QueueEntry entry,
      Request request,
      SessionWaiters waiters,
      StoreContext context) {
    KeyWatch watch = new KeyWatch(entry, request, waiters);
    Watch.Watcher watcher =
        watches.watch(
            Layout.bytes(entry.key()), WatchOption.builder().withCreateNotify(true).build(), watch);
    // jetcd can cancel a watch only once the server has named it, and not from within its listener.
    watch.over.runAfterBoth(watch.named, () -> context.schedule(Duration.ZERO, watcher::close));
    return watch;
  }

  boolean follows(QueueEntry other) {
    return entry.equals(other) && !over.isDone();
  }

  boolean isOver() {
    return over.isDone();
  }

  void close() {
    over.complete(true);
  }

  /** Its start wakes the request too, which then reads the entry for what it may have missed. */
  @Override
  public void onNext(WatchResponse response) {
    named.complete(true);
    // A member that lags can still be reporting the end of an earlier entry under the same key.
    if (response.getEvents().stream()
        .anyMatch(
            event ->
                event.getEventType() == EventType.DELETE
                    && event.getKeyValue().getModRevision() > entry.position())) {
      waiters.removed(entry);
    } else if (!over.isDone()) {
      request.wake();
    }
  }

  @Override
  public void onError(Throwable failure) {
    onCompleted();
  }

  /** The request's own check, within a second, opens another. */
  @Override
  public void onCompleted() {
    named.complete(true);
    close();
  }
}
