package dev.latchkey;

import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.Lock;
import java.util.function.Function;

/**
 * A lock that excludes other threads, clients and processes.
 *
 * <p><b>Blocking calls belong to the thread and are reentrant; async calls belong to the handle,
 * are not reentrant, and may be released from any thread.</b> Re-entering a hold that has been lost
 * throws {@link LockLostException} until the thread has released it.
 *
 * <p>A wait of zero or less is one attempt at each name, bounded by the store timeout. Any other
 * wait ends within a second of its deadline, and store errors are retried until then. A wait of
 * more than a century has no deadline. "Busy" always means that the store answered: an outage is a
 * {@link LockUnavailableException}, also from {@link #tryLock()}. A call that did not acquire
 * leaves nothing held or queued.
 */
public interface DistributedLock extends Lock {
  /**
   * Acquires the lock for this thread.
   *
   * @throws LockBusyException if others held it for the whole wait
   * @throws LockUnavailableException if the store could not say
   * @throws LockInterruptedException if the thread was interrupted; its flag stays set
   */
  LockHandle acquire(Duration wait);

  /** Like {@link #acquire}, but a busy lock gives an empty result. */
  Optional<LockHandle> tryAcquire(Duration wait);

  /**
   * Acquires the lock, runs the task and releases.
   *
   * @throws LockLostException if the task returned but the lock was lost while it ran
   */
  <T, E extends Exception> T call(Duration wait, LockTask<T, E> task) throws E;

  /**
   * Acquires the lock without blocking. The future fails as {@link #acquire} throws, and completes
   * on a callback thread, never an I/O thread. Cancelling or completing <i>this</i> future
   * withdraws the request; cancelling a stage derived from it does not.
   */
  CompletableFuture<LockHandle> acquireAsync(Duration wait);

  /**
   * Acquires the lock without blocking, starts the task, and releases when the task's stage ends.
   * Cancelling the result withdraws a request that still waits. A task that has started keeps the
   * lock until its own stage ends, since cancelling a future does not stop the work behind it.
   */
  <T> CompletableFuture<T> callAsync(
      Duration wait, Function<LockHandle, ? extends CompletionStage<T>> task);

  /** Returns this thread's latest unreleased hold of this lock, even if it has been lost. */
  Optional<LockHandle> currentHold();

  /** Returns whether this thread has a hold of this lock that is still valid. */
  boolean isHeldByCurrentThread();

  /**
   * Returns a view of this lock whose holds are lost, and the lock freed, once they have lasted
   * {@code longest}. The holder is not stopped: guard its writes with the fencing token.
   *
   * @throws IllegalArgumentException unless the duration is positive
   */
  DistributedLock withMaxHold(Duration longest);

  /**
   * Returns a view of this lock with its own {@link Locks.Builder#retain}, which zero turns off.
   * Only a plain lock and an {@code allOf} are ever retained.
   *
   * @throws IllegalArgumentException unless the duration is from zero to a day
   */
  default DistributedLock withRetain(Duration longest) {
    return this;
  }

  /**
   * Closes {@link #currentHold()}.
   *
   * @throws IllegalMonitorStateException if this thread has no hold
   * @throws LockLostException if the hold was lost; it is released all the same
   */
  @Override
  void unlock();

  /** Not supported: always throws {@link UnsupportedOperationException}. */
  @Override
  Condition newCondition();
}
