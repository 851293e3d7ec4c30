package dev.latchkey;

/**
 * Observes a client, for metrics and logs.
 *
 * <p>Events arrive in order, one at a time, on a callback thread, shortly after the fact. A slow or
 * throwing listener delays no lock; one that falls 100,000 events behind misses events. Each {@link
 * #onRequested} is followed by one {@link #onAcquired} or {@link #onNotAcquired}, and each {@code
 * onAcquired} by one {@link #onReleased} or {@link #onLost}. Re-entry causes no event: the release
 * is reported when the last handle of the hold closes.
 */
public interface LockListener {
  /** Why an acquire ended without the lock. Later versions may add reasons. */
  enum Miss {
    /** Others held the lock, or the wait was failed to break a deadlock. */
    BUSY,
    /** The store failed. */
    UNAVAILABLE,
    /** The caller was interrupted or cancelled, or the client was closed. */
    CANCELLED
  }

  /** A client has opened. This is its first event, and {@code activity} serves for its life. */
  default void onOpened(LockActivity activity) {}

  /** An acquire has begun. */
  default void onRequested(LockEvent event) {}

  /** The lock was acquired, after waiting for {@link LockEvent#elapsed()}. */
  default void onAcquired(LockEvent event) {}

  /** The acquire failed, after waiting for {@link LockEvent#elapsed()}. */
  default void onNotAcquired(LockEvent event, Miss why) {}

  /** The lock was released, after being held for {@link LockEvent#elapsed()}. */
  default void onReleased(LockEvent event) {}

  /** The hold was lost, or its release found it gone, after {@link LockEvent#elapsed()}. */
  default void onLost(LockEvent event, LossReason reason) {}

  /** One attempt to renew a name failed. The hold is still valid, and renewal goes on. */
  default void onRenewalFailed(LockEvent event, Throwable cause) {}

  /**
   * A hold has passed {@link Locks.Builder#warnAfter}.
   *
   * @param takenAt carries the stack of the call that acquired it
   */
  default void onHeldTooLong(LockEvent event, Throwable takenAt) {}

  /**
   * A thread of this client is in a deadlock. A client tells of each deadlock once.
   *
   * @param event the wait of that thread; of several, the victim's if it is among them
   */
  default void onDeadlock(LockEvent event, Deadlock deadlock) {}

  /** A call of {@link LockClient#tryClaim} won its claim. */
  default void onClaimed(LockEvent event) {}

  /** A call of {@link LockClient#tryClaim} found the name claimed, or the store failed. */
  default void onNotClaimed(LockEvent event, Miss why) {}
}
