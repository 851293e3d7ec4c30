package dev.latchkey.zookeeper;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.latchkey.LockUnavailableException;
import dev.latchkey.internal.support.RepeatingTask;
import dev.latchkey.internal.support.StoreLifecycle;
import dev.latchkey.spi.Failures;
import dev.latchkey.spi.StoreContext;
import dev.latchkey.spi.StoreRefusedException;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.curator.CuratorZookeeperClient;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.framework.api.CuratorEvent;
import org.apache.curator.framework.api.CuratorEventType;
import org.apache.curator.framework.api.CuratorListener;
import org.apache.curator.framework.listen.Listenable;
import org.apache.zookeeper.Op;
import org.apache.zookeeper.ZooKeeper;

/** Follows a Curator client from one session to the next, from opening a store to closing it. */
final class CurrentSession {
  private static final Duration LONGEST_SWEEP_INTERVAL = Duration.ofMinutes(1);

  final AtomicBoolean hasClaimed = new AtomicBoolean();

  private final CuratorFramework curator;
  private final CuratorZookeeperClient client;
  private final Layout layout;
  private final StoreContext context;
  private final Optional<OwnClient> own;
  private final AtomicReference<ZooKeeperSession> current;
  private final CuratorListener listener = (source, event) -> onEvent(event);
  private volatile boolean stopped;

  private CurrentSession(
      CuratorFramework curator, Layout layout, StoreContext context, Optional<OwnClient> own)
      throws Exception {
    this.curator = curator;
    this.client = curator.getZookeeperClient();
    this.layout = layout;
    this.context = context;
    this.own = own;
    this.current =
        new AtomicReference<>(new ZooKeeperSession(client.getZooKeeper(), layout, context, own));
  }

  /** Waits until a server answers, and starts the heartbeats and the sweep of expired claims. */
  static CurrentSession connect(
      CuratorFramework curator, Layout layout, StoreContext context, Optional<OwnClient> own) {
    String where = "ZooKeeper at " + curator.getZookeeperClient().getCurrentConnectionString();
    CurrentSession sessions;
    try {
      sessions = new CurrentSession(curator, layout, context, own);
    } catch (Exception e) {
      own.ifPresent(OwnClient::close);
      throw new LockUnavailableException(
          "Cannot connect to " + where + ": " + Failures.describe(e), e);
    }
    // A server takes any digest password, so only a node's ACL can show that it is wrong.
    List<Op> readRoot = List.of(Op.getData(layout.root()));
    try {
      StoreLifecycle.connect(
          where, context, () -> sessions.get().commands.read(readRoot), sessions::close);
    } catch (LockUnavailableException e) {
      throw own.isEmpty() || e.getCause() instanceof StoreRefusedException
          ? e
          : new LockUnavailableException(
              e.getMessage() + "; " + own.get().diagnose(), e.getCause());
    }
    sessions.start();
    return sessions;
  }

  /** Returns the session that Curator has now. */
  ZooKeeperSession get() {
    ZooKeeperSession last = last();
    ZooKeeper handle;
    try {
      handle = requireNonNull(client.getZooKeeper());
    } catch (Exception noNewSession) {
      // Calls on the last session then fail, each with its own cause.
      return last;
    }
    if (!last.isOn(handle)
        && current.compareAndSet(last, new ZooKeeperSession(handle, layout, context, own))) {
      context.schedule(Duration.ZERO, last::end);
    }
    return last();
  }

  void close() {
    // From here on, no heartbeat gives Curator a new session.
    synchronized (client) {
      stopped = true;
    }
    events().ifPresent(events -> events.removeListener(listener));
    if (client.isConnected()) {
      StoreLifecycle.awaitBriefly(get().queues.deleteIdle(Long.MAX_VALUE), context);
    }
    own.ifPresent(OwnClient::close);
  }

  private void start() {
    events().ifPresent(events -> events.addListener(listener));
    RepeatingTask.start(context, beat(), () -> !stopped, () -> completedFuture(beat()));
    Duration pause = Collections.min(List.of(context.lease(), LONGEST_SWEEP_INTERVAL));
    RepeatingTask.start(
        context,
        pause,
        () -> !stopped,
        () -> new Claims(get(), hasClaimed).sweep().thenApply(done -> pause));
  }

  /** Sends a heartbeat, and returns the time until the next. */
  private Duration beat() {
    if (last().wasRefusedLogin()) {
      logInAgain();
    }
    return get().beat();
  }

  /** Returns the session that was last in use. */
  private ZooKeeperSession last() {
    return requireNonNull(current.get());
  }

  /**
   * After a refused login the driver never connects again, and Curator does not replace it. Without
   * the lock, two borrowers could both see the refusal, and the second would close the session that
   * the first had begun.
   */
  private void logInAgain() {
    synchronized (client) {
      try {
        if (!stopped && client.getZooKeeper().getState() == ZooKeeper.States.AUTH_FAILED) {
          client.reset();
        }
      } catch (Exception ignored) {
        // The next heartbeat tries again.
      }
    }
  }

  /** A client from {@code usingNamespace} has none, so its holds learn by their next renewal. */
  private Optional<Listenable<CuratorListener>> events() {
    try {
      return Optional.of(curator.getCuratorListenable());
    } catch (UnsupportedOperationException e) {
      return Optional.empty();
    }
  }

  private void onEvent(CuratorEvent event) {
    ZooKeeperSession session = last();
    if (event.getType() == CuratorEventType.CLOSING) {
      session.end();
    } else if (event.getType() == CuratorEventType.WATCHED) {
      session.reportIfEnded();
    }
  }
}
