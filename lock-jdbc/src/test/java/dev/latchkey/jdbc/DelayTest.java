package dev.latchkey.jdbc;

import static dev.latchkey.LockMode.EXCLUSIVE;
import static dev.latchkey.LockMode.SHARED;
import static dev.latchkey.jdbc.BareStore.join;
import static dev.latchkey.jdbc.Workloads.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.zaxxer.hikari.HikariDataSource;
import dev.latchkey.jdbc.internal.pool.ConnectionSource;
import dev.latchkey.spi.Outcome;
import dev.latchkey.spi.Ticket;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Calls that are kept waiting, for a connection or for a bucket. */
class DelayTest {
  private final String namespace = Database.unique();

  /** A real pool whose borrowers a test can hold back, one by one. */
  private static final class GatedPool extends HikariDataSource {
    private final Queue<CompletableFuture<Void>> gates = new ConcurrentLinkedQueue<>();
    private final AtomicInteger borrowers = new AtomicInteger();

    GatedPool(Database database) {
      setJdbcUrl(database.url());
      setMaximumPoolSize(ConnectionSource.CONNECTIONS);
    }

    /** Holds back one more borrower, and returns what lets it go. */
    Runnable holdNext() {
      // A store borrows to open, and again for its first sweep.
      await().atMost(PATIENCE).pollDelay(Duration.ZERO).until(() -> borrowers.get() >= 2);
      CompletableFuture<Void> gate = new CompletableFuture<>();
      gates.add(gate);
      return () -> gate.complete(null);
    }

    void awaitBorrowers() {
      await().atMost(PATIENCE).until(gates::isEmpty);
    }

    @Override
    public Connection getConnection() throws SQLException {
      CompletableFuture<Void> gate = gates.poll();
      borrowers.incrementAndGet();
      if (gate != null) {
        gate.join();
      }
      return super.getConnection();
    }
  }

  @Test
  void anAcquireThatWasGivenUpIsNotSentAfterItsRelease() {
    Database database = Product.POSTGRESQL.shared();
    Duration timeout = Duration.ofSeconds(4);
    try (GatedPool pool = new GatedPool(database);
        BareStore client = new BareStore(pool, namespace, timeout)) {
      Runnable freeLane = pool.holdNext();
      Runnable lendToAcquire = pool.holdNext();
      client.store.raiseTokenFloor(0);
      Ticket ticket = client.ticket("a", EXCLUSIVE);
      CompletionStage<Outcome> late = ticket.acquire();
      // The acquire spends half its time waiting for the lane, and half for a connection.
      client.schedule(timeout.dividedBy(2), freeLane);
      assertThatThrownBy(() -> join(client.bounded(late)))
          .hasCauseInstanceOf(TimeoutException.class);
      pool.awaitBorrowers();
      await()
          .atMost(PATIENCE)
          .ignoreExceptions()
          .until(() -> join(ticket.release()), Objects::nonNull);

      lendToAcquire.run();

      await().atMost(PATIENCE).until(late.toCompletableFuture()::isDone);
      assertThat(database.entries(namespace)).isZero();
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"POSTGRESQL", "MARIADB"})
  void aStuckBucketHoldsUpOneBatchOnly(Product product) throws SQLException {
    Database database = product.shared();
    try (GatedPool pool = new GatedPool(database);
        BareStore client = new BareStore(pool, namespace, PATIENCE);
        Connection other = database.begin()) {
      assertGranted(client.ticket("stuck", SHARED).acquire());
      Database.lockBucket(other, namespace, "stuck");
      Runnable freeLane = pool.holdNext();
      pool.holdNext().run(); // For the batch of both names, which fails.
      Runnable resendOne = pool.holdNext();
      Runnable resendOther = pool.holdNext();
      client.store.raiseTokenFloor(0);
      CompletionStage<Outcome> stuck = client.ticket("stuck", SHARED).acquire();
      CompletionStage<Outcome> sameBatch = client.ticket("a", EXCLUSIVE).acquire();
      freeLane.run();
      pool.awaitBorrowers();

      assertGranted(client.ticket("during the resends", EXCLUSIVE).acquire());

      resendOne.run();
      resendOther.run();
      assertGranted(sameBatch);
      assertThatThrownBy(() -> join(stuck)).hasCauseInstanceOf(SQLException.class);
      other.rollback();
      assertGranted(client.ticket("stuck", SHARED).acquire());
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"POSTGRESQL", "MARIADB"})
  void aBucketKnownToBeStuckHoldsUpNoOtherName(Product product) throws SQLException {
    Database database = product.shared();
    try (GatedPool pool = new GatedPool(database);
        BareStore client = new BareStore(pool, namespace, PATIENCE);
        Connection other = database.begin()) {
      assertGranted(client.ticket("stuck", SHARED).acquire());
      Database.lockBucket(other, namespace, "stuck");
      Ticket waiter = client.ticket("stuck", SHARED);
      assertThatThrownBy(() -> join(waiter.acquire())).hasCauseInstanceOf(SQLException.class);
      Runnable lendToRetry = pool.holdNext();
      CompletionStage<Outcome> retry = waiter.acquire();
      pool.awaitBorrowers();

      assertGranted(client.ticket("a", EXCLUSIVE).acquire());

      other.rollback();
      lendToRetry.run();
      assertGranted(retry);
    }
  }

  private static void assertGranted(CompletionStage<Outcome> outcome) {
    assertThat(outcome.thenApply(Outcome::kind))
        .succeedsWithin(Duration.ofSeconds(10))
        .isEqualTo(Outcome.Kind.GRANTED);
  }
}
