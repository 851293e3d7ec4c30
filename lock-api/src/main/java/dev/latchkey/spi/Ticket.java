package dev.latchkey.spi;

import dev.latchkey.LockMode;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;

/**
 * One request's place in the store, and whatever the provider must remember about it.
 *
 * <p>The engine calls {@link #acquire} until it is granted, then {@link #renew}, {@link #amend} and
 * {@link #raiseTokenFloor} as needed, and ends with {@link #release}. It starts no call while an
 * {@code acquire} is in flight and within the store timeout; calls after the grant may overlap. Any
 * call may be repeated, and one that timed out may reach the store after a later one.
 */
public interface Ticket {
  /**
   * Joins the queue, or keeps this request's place in it for another lease, and says where it
   * stands. Repeating it never makes a second entry. If the request is already granted, this gives
   * the same token and extends it like a renewal.
   */
  CompletionStage<Outcome> acquire();

  /**
   * Extends the grant if the store still has this very grant. Never recreates it, and never takes a
   * grant that a late {@link #acquire} made under the same id for the original.
   */
  CompletionStage<Renewal> renew();

  /**
   * Rewrites the grant's mode and description in place, if it still exists. The mode changes only
   * from exclusive to shared, which lets in the readers at the head of the queue, and only once no
   * other amendment is in flight. A late repeat must not turn a shared grant exclusive again.
   */
  CompletionStage<Void> amend(LockMode mode, String description);

  /**
   * Rewrites the description of a request that {@link #acquire} has found queued, and changes
   * nothing else. Unlike the other calls it may overlap an {@code acquire}, and if the request has
   * been granted meanwhile it may do nothing. Without it, operators see too few waiters.
   */
  default CompletionStage<Void> describeWaiting(String description) {
    return CompletableFuture.completedFuture(null);
  }

  /**
   * Returns a stage that ends once another request waits for this grant, or has since it was made.
   * The engine calls it at most once, as it begins to retain a grant that was made at once, and
   * gives the grant back when the stage succeeds or fails. By default it never ends, and other
   * clients then wait until the time to retain is up.
   */
  default CompletionStage<?> whenWanted() {
    return new CompletableFuture<>();
  }

  /**
   * Ensures that every later grant that conflicts with this one, to requests already queued too,
   * gets a token above {@code floor}. Gives false if this grant is gone.
   */
  CompletionStage<Boolean> raiseTokenFloor(long floor);

  /**
   * Removes the request, granted or waiting, and lets the next in line go. Touches no other
   * request.
   *
   * <p>The engine retries a failure for one lease, then gives up. From the first call on, nothing
   * may keep the request alive: where entries live as long as a session, the store must sweep away
   * those that a failed release or a late acquire has left.
   */
  CompletionStage<Release> release();
}
