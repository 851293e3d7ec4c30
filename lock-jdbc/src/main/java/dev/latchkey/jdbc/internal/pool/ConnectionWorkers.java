package dev.latchkey.jdbc.internal.pool;

import dev.latchkey.LockUnavailableException;
import dev.latchkey.internal.support.RepeatingTask;
import dev.latchkey.jdbc.internal.dialect.Sql;
import dev.latchkey.jdbc.internal.dialect.SqlErrors;
import dev.latchkey.spi.Blocking;
import dev.latchkey.spi.Durations;
import dev.latchkey.spi.Failures;
import dev.latchkey.spi.StoreContext;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLTimeoutException;
import java.sql.SQLTransientConnectionException;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/** Runs blocking JDBC work on threads of its own, each piece on a {@link BorrowedConnection}. */
public final class ConnectionWorkers implements AutoCloseable {
  /**
   * How long work may go on after {@link #close} before it is cancelled, and again until it is cut.
   */
  private static final Duration CLOSE_GRACE = Duration.ofMillis(250);

  /** A wait for a connection that lasts this long is taken for an exhausted pool. */
  private static final Duration STARVED_AFTER = Duration.ofMillis(200);

  private static final Duration ONCE_TIMEOUT = Duration.ofSeconds(30);

  private final DataSource dataSource;
  private final Duration timeout;
  private final ThreadPoolExecutor workers;
  private final Set<BorrowedConnection> inUse = ConcurrentHashMap.newKeySet();
  private final Set<BorrowedConnection> inLongUse = ConcurrentHashMap.newKeySet();
  private final Map<Thread, Long> borrowingSince = new ConcurrentHashMap<>();
  private volatile BorrowedConnection.@Nullable Pool pool;

  public ConnectionWorkers(DataSource dataSource, int threads, Duration timeout) {
    this.dataSource = dataSource;
    this.timeout = timeout;
    this.workers =
        new ThreadPoolExecutor(
            threads,
            threads,
            0,
            TimeUnit.SECONDS,
            new LinkedBlockingQueue<>(),
            daemons("latchkey-jdbc"));
    workers.prestartAllCoreThreads();
  }

  /**
   * Does one piece of work and waits for it. On another thread, a data source that knows of the
   * caller's transaction cannot lend that transaction's connection.
   */
  public static <T> T once(DataSource dataSource, Sql.Work<T> work) {
    try (ConnectionWorkers worker = new ConnectionWorkers(dataSource, 1, ONCE_TIMEOUT)) {
      return worker.await("the database", ONCE_TIMEOUT, work);
    }
  }

  public static ThreadFactory daemons(String name) {
    AtomicInteger count = new AtomicInteger();
    return task -> {
      Thread thread = new Thread(task, name + "-" + count.incrementAndGet());
      thread.setDaemon(true);
      return thread;
    };
  }

  /** Starts work. The stage completes on a worker, once the connection has been given back. */
  public <T> CompletableFuture<T> submit(Sql.Work<T> work) {
    return submit(timeout, inUse, work);
  }

  /** Like {@link #submit}, for work that may keep its connection for any length of time. */
  public <T> CompletableFuture<T> submitLong(Sql.Work<T> work) {
    return submit(timeout, inLongUse, work);
  }

  /** Cancels overdue work from now on, with one timer: one for each call would slow them all. */
  public void startCancellingOverdueWork(StoreContext context) {
    Duration period = BorrowedConnection.CANCEL_GRACE.dividedBy(2);
    RepeatingTask.start(
        context,
        period,
        this::isOpen,
        () -> {
          inUse.stream().filter(BorrowedConnection::isOverdue).forEach(BorrowedConnection::cancel);
          return CompletableFuture.completedFuture(period);
        });
  }

  /**
   * Does the work of opening something, and waits for it.
   *
   * @throws LockUnavailableException if it fails or takes longer than {@code limit}
   */
  public <T> T await(String database, Duration limit, Sql.Work<T> work) {
    try {
      return Blocking.get(submit(limit, inUse, work), limit);
    } catch (ExecutionException e) {
      Throwable cause = Failures.unwrap(e);
      if (cause instanceof IllegalArgumentException || cause instanceof IllegalStateException) {
        throw (RuntimeException) cause;
      }
      String problem =
          SqlErrors.concernsCredentials(cause) ? "Wrong credentials for " : "Cannot use ";
      throw new LockUnavailableException(
          problem + database + ": " + Failures.describe(cause), SqlErrors.sorted(cause));
    } catch (TimeoutException e) {
      throw new LockUnavailableException(
          "No answer from " + database + " within " + Durations.format(limit), e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new LockUnavailableException("Interrupted while connecting to " + database, e);
    }
  }

  /** Returns false once {@link #close} has been called. */
  public boolean isOpen() {
    return !workers.isShutdown();
  }

  /** Returns whether some work is being kept waiting for a connection. */
  public boolean isStarved() {
    return starved().findAny().isPresent();
  }

  private Stream<Thread> starved() {
    long now = System.nanoTime();
    return borrowingSince.entrySet().stream()
        .filter(since -> now - since.getValue() > STARVED_AFTER.toNanos())
        .map(Map.Entry::getKey);
  }

  private <T> CompletableFuture<T> submit(
      Duration limit, Set<BorrowedConnection> register, Sql.Work<T> work) {
    long deadline = System.nanoTime() + limit.toNanos();
    CompletableFuture<T> result = new CompletableFuture<>();
    try {
      workers.execute(
          () -> {
            try {
              result.complete(borrow(limit, deadline, register, work));
            } catch (SQLException | RuntimeException | LinkageError e) {
              result.completeExceptionally(e);
            }
          });
    } catch (RejectedExecutionException closed) {
      result.completeExceptionally(closed);
    }
    return result;
  }

  private <T> T borrow(
      Duration limit, long deadline, Set<BorrowedConnection> register, Sql.Work<T> work)
      throws SQLException {
    try (Connection connection = connect(deadline)) {
      checkStillWanted(deadline);
      if (pool == null) {
        pool = BorrowedConnection.Pool.of(dataSource, connection);
      }
      var borrowed = new BorrowedConnection(pool, connection, limit);
      register.add(borrowed);
      try {
        return borrowed.run(work);
      } finally {
        register.remove(borrowed);
      }
    }
  }

  private void checkStillWanted(long deadline) throws SQLException {
    if (!isOpen()) {
      throw new SQLException("The client is closed");
    }
    if (System.nanoTime() - deadline > 0) {
      throw new SQLTimeoutException("No connection became free in time");
    }
  }

  private Connection connect(long deadline) throws SQLException {
    borrowingSince.put(Thread.currentThread(), System.nanoTime());
    try {
      while (true) {
        checkStillWanted(deadline);
        try {
          return fetch();
        } catch (SQLTransientConnectionException e) {
          // With no state, this is a pool that has met no error and may just need longer.
          if (e.getSQLState() != null || e.getCause() != null) {
            throw e;
          }
        }
      }
    } finally {
      borrowingSince.remove(Thread.currentThread());
    }
  }

  // Spring's proxies wait for the pool only when they are first used. That must happen here, where
  // the wait is seen and can be ended, and before the last look at the deadline.
  @SuppressWarnings("try") // A resource, so that a failure to close hides no other failure.
  private Connection fetch() throws SQLException {
    Connection connection = dataSource.getConnection();
    try {
      connection.isWrapperFor(DataSource.class);
      return connection;
    } catch (SQLException | RuntimeException e) {
      try (connection) {
        throw e;
      }
    }
  }

  // Only a thread that waits for the pool is interrupted. One that is inside an embedded database
  // such as H2 would close that database's file, for the whole application.
  @Override
  public void close() {
    workers.shutdown();
    if (awaitWorkers(CLOSE_GRACE)) {
      return;
    }
    inUse.forEach(BorrowedConnection::cancel);
    if (!awaitWorkers(CLOSE_GRACE)) {
      inUse.forEach(BorrowedConnection::abort);
      inLongUse.forEach(BorrowedConnection::abort);
      awaitWorkers(CLOSE_GRACE.multipliedBy(2));
    }
  }

  private boolean awaitWorkers(Duration limit) {
    starved().forEach(Thread::interrupt);
    try {
      return workers.awaitTermination(limit.toNanos(), TimeUnit.NANOSECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return false;
    }
  }
}
