package dev.latchkey.spi;

import dev.latchkey.LockMode;

/** What the engine wants from the store. Only the engine implements this. */
public interface Request {
  /**
   * Returns a unique id: {@link StoreContext#clientId()}, a hyphen and up to 13 of {@code 0-9a-z}.
   */
  String id();

  /** Returns the lock's name, without the namespace. */
  String name();

  /** Returns the mode wanted. */
  LockMode mode();

  /** Returns false if the request must be granted at once or leave no trace. */
  boolean mayQueue();

  /** Returns who is asking, to be stored as it is: up to 2,000 printable ASCII characters. */
  String description();

  /**
   * Hints that this request may have been granted or removed, so that the engine asks again now.
   * Safe from any thread. Hints may be lost or repeated: a periodic check stands behind them.
   */
  void wake();

  /** Returns whether the engine may call {@link Ticket#whenWanted} once this is granted. */
  default boolean mayBeRetained() {
    return false;
  }
}
