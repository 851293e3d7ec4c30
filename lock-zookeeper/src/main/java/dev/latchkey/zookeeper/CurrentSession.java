package dev.latchkey.zookeeper;

import static java.util.Objects.requireNonNull;

import dev.latchkey.spi.StoreContext;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.curator.CuratorZookeeperClient;
import org.apache.zookeeper.ZooKeeper;

/** Follows a Curator client from one session to the next, and sends the heartbeats of each. */
final class CurrentSession {
  private final CuratorZookeeperClient client;
  private final Layout layout;
  private final StoreContext context;
  private final Optional<OwnClient> own;
  private final AtomicReference<Session> current;
  private volatile boolean stopped;

  CurrentSession(
      CuratorZookeeperClient client, Layout layout, StoreContext context, Optional<OwnClient> own)
      throws Exception {
    this.client = client;
    this.layout = layout;
    this.context = context;
    this.own = own;
    this.current = new AtomicReference<>(new Session(client.getZooKeeper(), layout, context, own));
  }

  /** Returns the session that Curator has now. */
  Session get() {
    Session last = last();
    ZooKeeper handle;
    try {
      handle = requireNonNull(client.getZooKeeper());
    } catch (Exception noNewSession) {
      // Calls on the last session then fail, each with its own cause.
      return last;
    }
    if (!last.isOn(handle)
        && current.compareAndSet(last, new Session(handle, layout, context, own))) {
      context.schedule(Duration.ZERO, last::end);
    }
    return last();
  }

  /** Returns the session that was last in use. */
  Session last() {
    return requireNonNull(current.get());
  }

  /** Sends a heartbeat now, and the next ones until {@link #stop}. */
  void beat() {
    if (stopped) {
      return;
    }
    if (last().wasRefusedLogin()) {
      logInAgain();
    }
    context.schedule(get().beat(), this::beat);
  }

  /** Once this returns, nothing here gives Curator a new session. */
  void stop() {
    synchronized (client) {
      stopped = true;
    }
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
}
