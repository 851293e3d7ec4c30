package dev.latchkey.zookeeper;

import dev.latchkey.spi.StoreRefusedException;
import java.util.Collections;
import java.util.Locale;
import java.util.Map;
import java.util.WeakHashMap;
import org.apache.zookeeper.ZooKeeper;

/**
 * Limits the bytes that the paths of one session's ephemeral nodes take. The leader ends a session
 * with one log record that has all those paths. It writes a record of any size, but no server reads
 * one of more than 2,097,150 bytes, twice the default {@code jute.maxbuffer}. A larger one stops
 * the followers, and keeps every server that has logged it from starting. Thread-safe.
 */
final class PathBudget {
  private static final int OWN_SESSION_BYTES = 2_000_000;

  /** Leaves room for the application's own nodes. */
  private static final int BORROWED_SESSION_BYTES = 1_500_000;

  /** Any number of clients can borrow one session. */
  private static final Map<ZooKeeper, PathBudget> BY_SESSION =
      Collections.synchronizedMap(new WeakHashMap<>());

  private final int limit;
  private int used;

  private PathBudget(int limit) {
    this.limit = limit;
  }

  static PathBudget of(ZooKeeper session, boolean isOwn) {
    return BY_SESSION.computeIfAbsent(
        session, any -> new PathBudget(isOwn ? OWN_SESSION_BYTES : BORROWED_SESSION_BYTES));
  }

  /** Counts a node in before its create is sent, and returns false if there is no room for it. */
  synchronized boolean reserve(int bytes) {
    boolean fits = used + bytes <= limit;
    if (fits) {
      used += bytes;
    }
    return fits;
  }

  /** Counts a node out, once it is certain that it does not exist and never will. */
  synchronized void free(int bytes) {
    used -= bytes;
  }

  StoreRefusedException refusal() {
    return new StoreRefusedException(
        String.format(
            Locale.ROOT,
            "The paths of this ZooKeeper session's holds and waiters have reached the limit of %,d"
                + " bytes, past which its end could stop the servers. Use shorter names, or spread"
                + " the locks over more clients, each with a session of its own",
            limit),
        null);
  }
}
