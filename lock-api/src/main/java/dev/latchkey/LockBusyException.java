package dev.latchkey;

import java.util.Optional;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** Others held the lock for the whole wait. The message says who, and how long the wait was. */
public sealed class LockBusyException extends LatchkeyException permits LockDeadlockException {
  private static final long serialVersionUID = 1L;

  /** The name that was busy. */
  private final @Nullable String name;

  private final transient @Nullable Participant holder;

  /** Creates an error that knows neither the name nor the holder. */
  public LockBusyException(String message) {
    this(message, null, null);
  }

  /** Creates the error, with what is known of the name that was busy and of its holder. */
  public LockBusyException(String message, @Nullable String name, @Nullable Participant holder) {
    super(message, null);
    this.name = name;
    this.holder = holder;
  }

  /** Returns the name that was busy; of several, the last. Latchkey's own errors all have one. */
  public Optional<String> name() {
    return Optional.ofNullable(name);
  }

  /**
   * Returns who held that name just after the wait; of several readers, the first. It is empty if
   * the name was free by then or the store did not say in time, and after serialization.
   */
  public Optional<Participant> holder() {
    return Optional.ofNullable(holder);
  }

  /** Returns the fencing token of {@link #holder()}, if it is known. */
  public OptionalLong token() {
    return holder == null ? OptionalLong.empty() : holder.token();
  }
}
