package dev.latchkey;

import java.time.Duration;
import java.util.Collection;
import java.util.Optional;
import java.util.Set;

/**
 * A connection to one lock store. It is thread-safe; an application normally has one.
 *
 * <p>A name is any well-formed Unicode text of 1 to 512 UTF-8 bytes, compared byte for byte. Other
 * names are refused with {@link IllegalArgumentException}. Lock objects are cheap views that do no
 * I/O until acquired, and {@link #lock}, {@link #fairLock} and {@link #readWriteLock} of one name
 * are one lock.
 */
public interface LockClient extends AutoCloseable {
  /**
   * Returns the exclusive lock of a name. No waiter starves, but threads of one client may pass the
   * lock among themselves for up to 10 ms before another client has its turn.
   */
  DistributedLock lock(String name);

  /** Returns the exclusive lock of a name, granted in order of arrival across all processes. */
  DistributedLock fairLock(String name);

  /** Returns the shared and the exclusive side of a name, both granted in order of arrival. */
  DistributedReadWriteLock readWriteLock(String name);

  /**
   * Returns a lock on all of 1 to 1,024 names; duplicates count once. The names are taken in one
   * global order under one deadline, so two such locks cannot deadlock. Losing any name loses the
   * hold.
   */
  DistributedLock allOf(Collection<String> names);

  /**
   * Returns a lock on whichever of 1 to 1,024 names is free, or is freed first. {@link
   * LockHandle#names()} says which. A thread that already holds one of them re-enters that one.
   */
  DistributedLock anyOf(Collection<String> names);

  /**
   * Returns a lock that up to {@code permits} callers (1 to 1,024) hold at once. It is not
   * reentrant: each acquire takes another permit. The permits are the locks {@code NAME#permit-1},
   * {@code NAME#permit-2} and so on, each with its own tokens, so all callers should agree on their
   * number.
   */
  DistributedLock semaphore(String name, int permits);

  /**
   * Claims a name for a period. Exactly one caller gets {@code true} until the period is over, even
   * if its process exits. Claims and locks of the same name are unrelated.
   *
   * @param keep from 1 ms to 366 days, by the store's clock; a store may round it up
   * @throws LockUnavailableException if the store gave no answer; the claim may have been taken
   */
  boolean tryClaim(String name, Duration keep);

  /**
   * Like {@link #tryClaim}, and returns the claim if this call won it. To give that claim back, and
   * never a later one, pass its id to {@link LockAdmin#clearClaim}.
   */
  default Optional<ClaimInfo> claimIfFree(String name, Duration keep) {
    return claimIfFree(name, keep, "");
  }

  /**
   * Like {@link #claimIfFree(String, Duration)}, with a {@linkplain ClaimInfo#note() note} for
   * whoever finds the claim, such as the run of a job that it stands for. The note becomes part of
   * the claim's id, so nobody sees the claim without it.
   *
   * @param note up to 28 of {@code A-Z a-z 0-9 . _ : -}
   */
  default Optional<ClaimInfo> claimIfFree(String name, Duration keep, String note) {
    throw new UnsupportedOperationException(getClass().getName() + " lacks claimIfFree");
  }

  /**
   * Campaigns for a name on a thread of its own, and runs {@code term} whenever this client leads.
   * The term is interrupted if the lock is lost. Once it has returned or thrown, the lock is
   * released and the campaign starts again, until the leadership or this client is closed.
   */
  Leadership lead(String name, LockTask<?, ?> term);

  /** Returns the operator's view of this client's namespace. */
  LockAdmin admin();

  /** Returns what the store, as configured, survives. */
  Set<Guarantee> guarantees();

  /**
   * Shuts down, whether the store is up or not. New acquires and those still waiting fail at once
   * with {@link IllegalStateException}. Holders on other threads get the {@linkplain
   * Locks.Builder#closeGrace grace period} to finish; those left lose their holds with {@link
   * LossReason#CLIENT_CLOSED}, and their locks are released. Closing twice does nothing.
   */
  @Override
  void close();
}
