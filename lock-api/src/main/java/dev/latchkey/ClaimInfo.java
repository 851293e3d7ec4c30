package dev.latchkey;

import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * A claim that {@link LockClient#tryClaim} took. Of one that version 1.0.0 took, only the name, the
 * id and some of the times are known. Its texts are other people's input: escape them. {@code
 * toString()} says who took it, and is escaped already.
 */
public interface ClaimInfo {
  /** Returns the name that is claimed. */
  String name();

  /** Returns the id that {@link LockAdmin#clearClaim} takes, which no other claim shares. */
  String id();

  /**
   * Returns the note that was given to {@link LockClient#claimIfFree(String, Duration, String)}.
   */
  Optional<String> note();

  /** Returns the label given to {@link Locks.Builder#owner} by the client that took it. */
  Optional<String> owner();

  /** Returns the name of that client's machine. */
  Optional<String> host();

  /** Returns that client's process id. */
  OptionalLong pid();

  /** Returns the thread that took it. */
  Optional<String> thread();

  /** Returns when it was taken, by the wall clock of the client that took it. */
  Optional<Instant> since();

  /**
   * Returns when it ends: this machine's time plus what the store says is left, or else {@link
   * #since()} plus {@link #period()}. That is in the past if the store keeps a claim too long.
   */
  Optional<Instant> until();

  /** Returns the period that it was taken for. */
  Optional<Duration> period();
}
