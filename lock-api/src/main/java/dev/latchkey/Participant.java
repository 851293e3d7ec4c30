package dev.latchkey;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;

/** A holder of a lock or a waiter for it. Its texts are other people's input: escape them. */
public interface Participant {
  /** Returns the id that {@link LockAdmin#revoke} takes. */
  String id();

  /** Returns the mode held or wanted. */
  LockMode mode();

  /** Returns whether this is some other library's client, of which little is known. */
  boolean isForeign();

  /** Returns the label given to {@link Locks.Builder#owner}, or what a foreign client stored. */
  Optional<String> owner();

  /** Returns the name of its machine. */
  Optional<String> host();

  /** Returns its process id. */
  OptionalLong pid();

  /** Returns the thread that asked. It may lag by a second behind a pass between local threads. */
  Optional<String> thread();

  /**
   * Returns since when it has held or waited, by its own wall clock. For the first second of a hold
   * this may still be when the wait began.
   */
  Optional<Instant> since();

  /** Returns a holder's fencing token. It may lag like {@link #thread()}. */
  OptionalLong token();

  /** Returns what is left of its lease, where the store can tell. */
  Optional<Duration> timeLeft();

  /**
   * Returns where in the code a hold or a wait of over a second began: a few frames as in a stack
   * trace, innermost first and joined by {@code " < "}. If the lock was granted with no long wait
   * and without {@link Locks.Builder#warnAfter}, the text starts with {@code "near "}, and shows
   * where the thread was a second later. Async calls have a place only with {@code warnAfter}.
   */
  default Optional<String> place() {
    return Optional.empty();
  }

  /**
   * Returns how many more calls of its client wait behind it, with no request of their own in the
   * store. It may lag by a second.
   */
  default int waitersBehind() {
    return 0;
  }

  /**
   * Returns the name for which a holder's thread has waited for over a second, or several if any
   * one would do. It is empty if the thread is not known to wait.
   */
  default List<String> waitsFor() {
    return List.of();
  }

  /**
   * Returns whether this is a grant that its client {@linkplain Locks.Builder#retain retains}. It
   * shows about a second after the first release, and stays so while short holds use the grant.
   */
  default boolean isRetained() {
    return false;
  }
}
