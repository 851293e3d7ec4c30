package dev.latchkey.internal.queue;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.latchkey.Guarantee;
import dev.latchkey.LockMode;
import dev.latchkey.LockUnavailableException;
import dev.latchkey.spi.Blocking;
import dev.latchkey.spi.Failures;
import dev.latchkey.spi.LockStore;
import dev.latchkey.spi.Occupant;
import dev.latchkey.spi.Snapshot;
import dev.latchkey.spi.StoreContext;
import dev.latchkey.spi.StoreRefusedException;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;

/** A store whose tickets are {@link QueueTicket}s. A subclass supplies the store's commands. */
public abstract class QueueStore implements LockStore {
  /** How many names or keys one page of a listing reads. */
  protected static final int PAGE_SIZE = 500;

  private static final long CONNECT_RETRY_MILLIS = 100;

  /**
   * An entry in full.
   *
   * @param key its key
   * @param createdAt the revision that created it
   * @param occupant who made it
   */
  public record Seat(String key, long createdAt, Occupant occupant) {}

  /**
   * The front of a queue.
   *
   * @param seats the first entries, in order
   * @param length how many entries the queue has
   */
  public record Front(List<Seat> seats, int length) {
    List<Seat> holders() {
      long readers = seats.stream().takeWhile(s -> s.occupant.mode() == LockMode.SHARED).count();
      return seats.stream().limit(Math.max(1, readers)).toList();
    }
  }

  /** For subclasses. */
  protected QueueStore() {}

  /** Reads all holders of a name and at least its first {@code waiters} waiters. */
  protected abstract CompletionStage<Front> front(String name, int waiters);

  /** Removes this very entry, and gives whether it was there. */
  protected abstract CompletionStage<Boolean> evict(Seat seat);

  /** Returns the namespace's token offset. */
  protected abstract TokenOffset tokenOffset();

  @Override
  public final CompletionStage<Snapshot> inspect(String name, int maxWaiters) {
    return front(name, maxWaiters)
        .thenCompose(
            front -> tokenOffset().read().thenApply(offset -> snapshot(front, offset, maxWaiters)));
  }

  @Override
  public final CompletionStage<Boolean> revoke(String name, String holderId) {
    return front(name, 0)
        .thenCompose(
            front ->
                front.holders().stream()
                    .filter(seat -> seat.occupant.id().equals(holderId))
                    .findAny()
                    .map(this::evict)
                    .orElse(completedFuture(false)));
  }

  @Override
  public final CompletionStage<Long> highestToken() {
    return tokenOffset().highestToken();
  }

  @Override
  public final CompletionStage<Void> raiseTokenFloor(long floor) {
    return tokenOffset().revision().thenCompose(now -> tokenOffset().raise(floor, now));
  }

  /** Revisions start again in an empty store, so tokens do not survive the loss of its data. */
  @Override
  public final Set<Guarantee> guarantees() {
    return Set.of(
        Guarantee.SURVIVES_RESTART,
        Guarantee.SURVIVES_FAILOVER,
        Guarantee.SURVIVES_CLOCK_JUMP,
        Guarantee.NO_EVICTION,
        Guarantee.WAKES_WAITERS);
  }

  /**
   * Repeats a call until the store answers it. Closes this store if it refuses, or stays out of
   * reach for the connect timeout.
   *
   * @param where the store and its addresses, for the message
   */
  protected final void connect(
      String where, StoreContext context, Supplier<CompletionStage<?>> call) {
    long deadline = System.nanoTime() + context.connectTimeout().toNanos();
    Throwable cause = new TimeoutException("no answer");
    try {
      while (deadline - System.nanoTime() > 0) {
        try {
          Blocking.get(call.get(), Duration.ofNanos(deadline - System.nanoTime()));
          return;
        } catch (ExecutionException e) {
          cause = Failures.unwrap(e);
        }
        if (cause instanceof StoreRefusedException) {
          break;
        }
        Thread.sleep(CONNECT_RETRY_MILLIS);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      cause = e;
    } catch (TimeoutException ignored) {
      // The failure before this one, if any, says more.
    }
    close();
    throw new LockUnavailableException(
        "Cannot connect to " + where + ": " + Failures.describe(cause), cause);
  }

  /** Waits for some tidying up that the store would otherwise do by itself, later. */
  protected static void awaitBriefly(CompletionStage<?> tidying, StoreContext context) {
    try {
      Blocking.get(tidying, context.storeTimeout().dividedBy(2));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } catch (ExecutionException | TimeoutException ignored) {
      // Left to the store.
    }
  }

  private static Snapshot snapshot(Front front, TokenOffset.Stored offset, int maxWaiters) {
    List<Occupant> holders = front.holders().stream().map(seat -> holder(seat, offset)).toList();
    List<Occupant> waiters =
        front.seats.stream().skip(holders.size()).limit(maxWaiters).map(Seat::occupant).toList();
    return Snapshot.of(holders, waiters, front.length - holders.size());
  }

  /** If the offset has changed since the entry was made, only its owner knows which one it read. */
  private static Occupant holder(Seat seat, TokenOffset.Stored offset) {
    return seat.occupant.isForeign() || offset.changedAt() > seat.createdAt
        ? seat.occupant
        : seat.occupant.withToken(TokenOffset.firstToken(seat.createdAt, offset.value()));
  }
}
