package dev.latchkey.internal.session;

import dev.latchkey.LockMode;
import dev.latchkey.spi.Renewal;
import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/**
 * The part of a {@link SessionDriver} that serves one request, under the same rules. A parameter
 * {@code own} is the entry that {@link #join} gave.
 */
public interface RequestDriver {
  /**
   * The answer to {@link #join}.
   *
   * @param entry the request's entry
   * @param createdAt the revision that created it, which no other entry of the queue shares
   * @param listing the queue, if it was read
   * @param isPartial whether the listing lacks the start of the queue
   * @param isKeyTaken whether the entry is an earlier request's, so that this one counts as gone
   */
  record JoinResult(
      QueueEntry entry,
      long createdAt,
      @Nullable QueueRead listing,
      boolean isPartial,
      boolean isKeyTaken) {
    /** The request has its entry. */
    public JoinResult(QueueEntry entry, long createdAt, @Nullable QueueRead listing) {
      this(entry, createdAt, listing, false, false);
    }

    /** Returns this result with its listing marked as only the end of the queue. */
    public JoinResult asPartial() {
      return new JoinResult(entry, createdAt, listing, true, isKeyTaken);
    }

    /** An earlier request's entry has this request's key. */
    public static JoinResult keyTakenBy(QueueEntry earlier) {
      return new JoinResult(earlier, earlier.position(), null, false, true);
    }
  }

  /** The answer to {@link #takeTurn}. */
  enum Turn {
    /** The request may be granted. */
    TAKEN,
    /** Somebody outside the queue has the lock. The driver wakes the request when that changes. */
    BLOCKED,
    /** The request has lost its entry. */
    GONE
  }

  /**
   * Returns the key of the request's queue, a slash, and a segment that none of the session's other
   * requests there has. In a store that reports {@link WatchEvent}s, this must be the entry's key.
   * Called once, before {@link #join}.
   */
  String reserveKey();

  /**
   * Makes the entry, or finds the one that an earlier call made. Never called twice at once, nor
   * after it has succeeded.
   *
   * @param list whether it is worth reading the queue in the same round trip
   */
  CompletionStage<JoinResult> join(boolean list);

  /**
   * Joins as the session's only request in the queue. No other would gain from a whole listing, so
   * that of a long queue may have just this entry and a few before it.
   */
  default CompletionStage<JoinResult> joinAlone() {
    return join(true);
  }

  /**
   * Reads the queue as of one instant. The entries behind a position may be left out, and a
   * writer's downgrade may be missing.
   */
  CompletionStage<QueueRead> readQueueThrough(long position);

  /**
   * Reads some entries, then the token offset together with {@code own}. If the request may queue,
   * the {@link SessionWaiters} must hear of the next change to the first of them.
   */
  CompletionStage<QueueRead> probe(QueueEntry own, List<QueueEntry> ahead);

  /**
   * Returns false if an empty queue ahead is not enough for a grant, because the store's own locks
   * do not queue and have yet to be shut out by {@link #takeTurn}.
   */
  default boolean hasTurn() {
    return true;
  }

  /** Shuts out the store's own locks. Follows a {@link #probe} after which no entry blocks this. */
  default CompletionStage<Turn> takeTurn() {
    return CompletableFuture.completedFuture(Turn.TAKEN);
  }

  /**
   * Ends once the queue of a granted entry has another entry, or has lost this one. It may end
   * sooner, and does so at once if the driver cannot watch the queue.
   */
  default CompletionStage<?> whenJoinedBehind(QueueEntry own) {
    return CompletableFuture.completedFuture(true);
  }

  /** Returns whether the session that the entry lives on is known to have ended. */
  boolean hasSessionEnded();

  /** Returns until when the session is safe, if the store has confirmed it lately. */
  OptionalLong recentValidity();

  /** Has a majority of the store confirm the session and this very entry. */
  CompletionStage<Renewal> confirm(QueueEntry own);

  /** Does as {@link #confirm}, through a {@link BulkRenewal} where that is safe. */
  CompletionStage<Renewal> confirmWithOthers(QueueEntry own);

  /** Replaces the entry's value, if it exists. A late write must not undo a downgrade. */
  CompletionStage<?> rewrite(QueueEntry own, LockMode mode, String description);

  /**
   * Removes whatever {@link #join} may have made, and gives whether it found anything. Never called
   * during a join, but possibly before any, or twice at once. The driver must itself sweep away an
   * entry that a failed removal leaves, or that a failed join makes later.
   */
  CompletionStage<Boolean> remove();
}
