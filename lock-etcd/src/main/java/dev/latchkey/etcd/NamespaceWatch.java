package dev.latchkey.etcd;

import dev.latchkey.internal.session.QueueEntry;
import dev.latchkey.internal.session.SessionWaiters;
import dev.latchkey.internal.session.WatchEvent;
import dev.latchkey.spi.Request;
import dev.latchkey.spi.StoreContext;
import io.etcd.jetcd.KeyValue;
import io.etcd.jetcd.Watch;
import io.etcd.jetcd.options.WatchOption;
import io.etcd.jetcd.watch.WatchEvent.EventType;
import io.etcd.jetcd.watch.WatchResponse;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * A session's one watch, on the whole namespace. It is open only while requests wait or grants are
 * retained, since every write in the namespace reaches it.
 */
final class NamespaceWatch {
  /** An idle watch still gets every write in the namespace. Opening it again costs two calls. */
  private static final Duration IDLE_CHECK = Duration.ofMillis(250);

  /** Waiters check for themselves meanwhile. Sooner, a watch that is refused would spin. */
  private static final Duration RETRY = Duration.ofMillis(500);

  private static final int MAX_KEY_WATCHES = 2;

  final Arrivals arrivals = new Arrivals();

  private final Watch watches;
  private final Layout layout;
  private final SessionWaiters waiters;
  private final StoreContext context;
  private volatile @Nullable Feed current;
  private final List<KeyWatch> keyWatches = new ArrayList<>();
  private boolean closed;

  NamespaceWatch(Watch watches, Layout layout, SessionWaiters waiters, StoreContext context) {
    this.watches = watches;
    this.layout = layout;
    this.waiters = waiters;
    this.context = context;
  }

  /** Opens the watch unless it is open. Every waiter is woken once it has started. */
  synchronized void ensureOpen() {
    if (current == null && !closed) {
      Feed feed = new Feed();
      current = feed;
      feed.open();
      context.schedule(IDLE_CHECK, () -> closeIfIdle(feed));
    }
  }

  /** Follows one entry, unless this watch is open or enough others are followed to be worth it. */
  synchronized Optional<KeyWatch> followAlone(QueueEntry entry, Request request) {
    keyWatches.removeIf(KeyWatch::isOver);
    if (current != null || closed || keyWatches.size() == MAX_KEY_WATCHES) {
      ensureOpen();
      return Optional.empty();
    }
    KeyWatch watch = KeyWatch.open(watches, entry, request, waiters, context);
    keyWatches.add(watch);
    return Optional.of(watch);
  }

  synchronized void close() {
    keyWatches.forEach(KeyWatch::close);
    closed = true;
    Feed feed = current;
    if (feed != null) {
      waiters.watchStopped();
      drop(feed);
    }
  }

  private synchronized void closeIfIdle(Feed feed) {
    if (!feed.equals(current)) {
      return;
    }
    // jetcd can cancel a watch only once the server has named it.
    if (feed.started && arrivals.isEmpty() && waiters.stopWatchIfIdle()) {
      drop(feed);
    } else {
      context.schedule(IDLE_CHECK, () -> closeIfIdle(feed));
    }
  }

  /** Synchronized, so that the feed has been opened by now. */
  private synchronized void stop(Feed broken) {
    broken.close();
  }

  private synchronized void replace(Feed broken) {
    if (broken.equals(current)) {
      drop(broken);
      if (!waiters.stopWatchIfIdle() || !arrivals.isEmpty()) {
        ensureOpen();
      }
    }
  }

  private void drop(Feed feed) {
    current = null;
    arrivals.watchStopped();
    feed.close();
  }

  private WatchEvent translate(io.etcd.jetcd.watch.WatchEvent event) {
    KeyValue stored = event.getKeyValue();
    String key = Layout.keyOf(stored);
    WatchEvent.Kind kind;
    if (key.equals(layout.tokenOffset())) {
      kind = WatchEvent.Kind.OFFSET_CHANGED;
    } else if (event.getEventType() == EventType.DELETE) {
      kind = WatchEvent.Kind.REMOVED;
    } else {
      kind = stored.getVersion() > 1 ? WatchEvent.Kind.AMENDED : WatchEvent.Kind.CREATED;
    }
    return new WatchEvent(kind, key, stored.getModRevision());
  }

  /** One unbroken run of events. jetcd resumes after a break, but may skip events when it does. */
  private final class Feed implements Watch.Listener {
    private final AtomicBoolean over = new AtomicBoolean();
    private volatile boolean started;
    private Watch.@Nullable Watcher watcher;

    void open() {
      WatchOption option =
          WatchOption.builder()
              .withRange(Layout.endOf(layout.root()))
              .withCreateNotify(true)
              .build();
      watcher = watches.watch(Layout.startOf(layout.root()), option, this);
    }

    void close() {
      over.set(true);
      if (watcher != null) {
        watcher.close();
      }
    }

    @Override
    public void onNext(WatchResponse response) {
      if (over.get()) {
        return;
      }
      if (response.isCreatedNotify()) {
        waiters.watchStarted(response.getHeader().getRevision());
        arrivals.watchStarted();
        started = true;
      } else {
        List<WatchEvent> events =
            response.getEvents().stream().map(NamespaceWatch.this::translate).toList();
        waiters.report(events);
        events.forEach(arrivals::report);
      }
    }

    @Override
    public void onError(Throwable failure) {
      onCompleted();
    }

    /** jetcd calls this under a lock of its own, so the watch's lock is not taken here. */
    @Override
    public void onCompleted() {
      if (over.compareAndSet(false, true)) {
        waiters.watchStopped();
        arrivals.watchBroke();
        // Closed before jetcd resumes it, half a second on: a close that races that leaks the
        // watch.
        context.schedule(Duration.ZERO, () -> stop(this));
        context.schedule(RETRY, () -> replace(this));
      }
    }
  }
}
