package dev.latchkey.jdbc;

import dev.latchkey.LockUnavailableException;
import dev.latchkey.spi.Blocking;
import dev.latchkey.spi.Durations;
import dev.latchkey.spi.Failures;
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
import javax.sql.DataSource;

/** Runs blocking JDBC work on threads of its own, each piece as a {@link Loan}. */
final class Connections implements AutoCloseable {
  /** Work on a borrowed connection. */
  @FunctionalInterface
  interface Work<T> {
    T apply(Connection connection) throws SQLException;
  }

  /**
   * How long work may go on after {@link #close} before it is cancelled, and again until it is cut.
   */
  private static final Duration CLOSE_GRACE = Duration.ofMillis(250);

  /** A wait for a connection that lasts this long is taken for an exhausted pool. */
  private static final Duration STARVED_AFTER = Duration.ofMillis(200);

  private final DataSource dataSource;
  private final Duration timeout;
  private final ThreadPoolExecutor workers;
  private final Set<Loan> loans = ConcurrentHashMap.newKeySet();
  private final Set<Loan> longLoans = ConcurrentHashMap.newKeySet();
  private final Map<Thread, Long> borrowingSince = new ConcurrentHashMap<>();

  Connections(DataSource dataSource, int threads, Duration timeout) {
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

  static ThreadFactory daemons(String name) {
    AtomicInteger count = new AtomicInteger();
    return task -> {
      Thread thread = new Thread(task, name + "-" + count.incrementAndGet());
      thread.setDaemon(true);
      return thread;
    };
  }

  /** Starts work. The stage completes on a worker, once the connection has been given back. */
  <T> CompletableFuture<T> submit(Work<T> work) {
    return submit(timeout, loans, work);
  }

  /** Like {@link #submit}, for work that may keep its connection for any length of time. */
  <T> CompletableFuture<T> submitLong(Work<T> work) {
    return submit(timeout, longLoans, work);
  }

  /** Cancels the work that has outlasted its limit. Does not block. */
  void cancelOverdue() {
    loans.stream().filter(Loan::isOverdue).forEach(Loan::cancel);
  }

  /**
   * Does the work of opening something, and waits for it.
   *
   * @throws LockUnavailableException if it fails or takes longer than {@code limit}
   */
  <T> T await(String database, Duration limit, Work<T> work) {
    try {
      return Blocking.get(submit(limit, loans, work), limit);
    } catch (ExecutionException e) {
      Throwable cause = Failures.unwrap(e);
      if (cause instanceof IllegalArgumentException badSetting) {
        throw badSetting;
      }
      String problem =
          SqlErrors.concernsCredentials(cause) ? "Wrong credentials for " : "Cannot use ";
      throw new LockUnavailableException(
          problem + database + ": " + Failures.describe(cause), cause);
    } catch (TimeoutException e) {
      throw new LockUnavailableException(
          "No answer from " + database + " within " + Durations.format(limit), e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new LockUnavailableException("Interrupted while connecting to " + database, e);
    }
  }

  /** Returns whether some work is being kept waiting for a connection. */
  boolean isStarved() {
    long now = System.nanoTime();
    return borrowingSince.values().stream()
        .anyMatch(since -> now - since > STARVED_AFTER.toNanos());
  }

  private <T> CompletableFuture<T> submit(Duration limit, Set<Loan> register, Work<T> work) {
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

  private <T> T borrow(Duration limit, long deadline, Set<Loan> register, Work<T> work)
      throws SQLException {
    try (Connection connection = connect(deadline)) {
      checkStillWanted(deadline);
      Loan loan = new Loan(connection, limit);
      register.add(loan);
      try {
        return loan.run(work);
      } finally {
        register.remove(loan);
      }
    }
  }

  private void checkStillWanted(long deadline) throws SQLException {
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
          return dataSource.getConnection();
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

  @Override
  public void close() {
    workers.shutdownNow();
    if (awaitWorkers(CLOSE_GRACE)) {
      return;
    }
    loans.forEach(Loan::cancel);
    if (!awaitWorkers(CLOSE_GRACE)) {
      loans.forEach(Loan::abort);
      longLoans.forEach(Loan::abort);
      awaitWorkers(CLOSE_GRACE.multipliedBy(2));
    }
  }

  private boolean awaitWorkers(Duration limit) {
    try {
      return workers.awaitTermination(limit.toNanos(), TimeUnit.NANOSECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return false;
    }
  }
}
