package dev.latchkey.jdbc.internal.store;

import dev.latchkey.jdbc.internal.dialect.Sql;
import dev.latchkey.jdbc.internal.pool.ConnectionWorkers;
import dev.latchkey.spi.StoreContext;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;
import org.postgresql.PGConnection;
import org.postgresql.PGNotification;

/**
 * Keeps one connection on LISTEN while this client has waiters. It gives the connection back when
 * other work is short of one, since a late wake-up is cheap and a late renewal is not.
 */
final class PostgresListener {
  private static final System.Logger LOG = System.getLogger(PostgresListener.class.getName());

  /** The longest that the listener takes to notice that it should stop. */
  private static final int READ_MILLIS = 100;

  /** How often it proves that the connection is alive, and stops if nobody has been waiting. */
  private static final Duration REVIEW = Duration.ofSeconds(5);

  private static final Duration PAUSE = Duration.ofSeconds(1);

  private final StoreContext context;
  private final ConnectionWorkers connections;
  private final Waiters waiters;
  private final String channel;
  private final AtomicBoolean running = new AtomicBoolean();
  private final AtomicBoolean wanted = new AtomicBoolean();

  PostgresListener(StoreContext context, ConnectionWorkers connections, Waiters waiters) {
    this.context = context;
    this.connections = connections;
    this.waiters = waiters;
    this.channel = "latchkey_" + context.clientId();
  }

  /** Starts listening, unless it is doing so or has only just stopped. */
  void demand() {
    wanted.set(true);
    if (running.compareAndSet(false, true)) {
      connections
          .submitLong(this::listen)
          .whenComplete(
              (done, failure) -> {
                if (failure != null) {
                  LOG.log(
                      System.Logger.Level.DEBUG, "LISTEN failed, so waiters poll for now", failure);
                }
                context.schedule(PAUSE, this::resume);
              });
    }
  }

  /** A waiter demands again at each poll, but a retained grant does so only once. */
  private void resume() {
    running.set(false);
    if (connections.isOpen() && !waiters.isEmpty()) {
      demand();
    }
  }

  private boolean listen(Connection connection) throws SQLException {
    PGConnection postgres = connection.unwrap(PGConnection.class);
    Sql.execute(connection, "LISTEN " + channel);
    waiters.setNotified(true);
    try {
      relay(connection, postgres);
    } finally {
      waiters.setNotified(false);
    }
    Sql.execute(connection, "UNLISTEN " + channel);
    postgres.getNotifications();
    return true;
  }

  private void relay(Connection connection, PGConnection postgres) throws SQLException {
    long reviewNanos = context.nanoTime() + REVIEW.toNanos();
    while (connections.isOpen() && !connections.isStarved()) {
      for (PGNotification notification : postgres.getNotifications(READ_MILLIS)) {
        waiters.wake(notification.getParameter());
      }
      if (context.nanoTime() > reviewNanos) {
        if (!wanted.getAndSet(false) && waiters.isEmpty()) {
          return;
        }
        Sql.execute(connection, "SELECT 1");
        reviewNanos = context.nanoTime() + REVIEW.toNanos();
      }
    }
  }
}
