package dev.latchkey;

import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The wait was failed to break a {@link Deadlock}. The thread still has its other locks, and the
 * other threads can go on only once it has released them: do so before trying again.
 */
public final class LockDeadlockException extends LockBusyException {
  private static final long serialVersionUID = 1L;

  private final transient @Nullable Deadlock deadlock;

  /** Creates the error for a wait for {@code name}, which {@code holder} held. */
  public LockDeadlockException(
      String message, String name, @Nullable Participant holder, Deadlock deadlock) {
    super(message, name, holder);
    this.deadlock = deadlock;
  }

  /** Returns the deadlock, which the message describes too. It is empty after serialization. */
  public Optional<Deadlock> deadlock() {
    return Optional.ofNullable(deadlock);
  }
}
