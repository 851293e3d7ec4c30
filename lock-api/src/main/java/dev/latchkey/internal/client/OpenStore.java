package dev.latchkey.internal.client;

import dev.latchkey.LockUnavailableException;
import dev.latchkey.spi.Failures;
import dev.latchkey.spi.LockStore;
import dev.latchkey.spi.Printable;
import java.util.concurrent.atomic.AtomicBoolean;

/** A client's store from its opening to its closing, and the errors that name it. Thread-safe. */
public final class OpenStore {
  private final Context context;
  private final LockStore store;
  private final String name;
  private final AtomicBoolean closing = new AtomicBoolean();

  /**
   * Takes over a store.
   *
   * @param name how messages refer to the store; it has no password
   */
  public OpenStore(Context context, LockStore store, String name) {
    this.context = context;
    this.store = store;
    this.name = name;
  }

  /** Returns the context with which the store was opened. */
  public Context context() {
    return context;
  }

  /** Returns the store, which only the loop may call. */
  public LockStore store() {
    context.loop().assertCurrent();
    return store;
  }

  /** Returns true to the first caller only. */
  public boolean beginClosing() {
    return closing.compareAndSet(false, true);
  }

  /** Returns whether the client has begun to close. */
  public boolean isClosing() {
    return closing.get();
  }

  /** Closes the store. Blocks. */
  public void close() {
    store.close();
  }

  /** Throws once the client has begun to close. */
  public void ensureOpen() {
    if (isClosing()) {
      throw closedError();
    }
  }

  /** Throws if the client may take neither locks nor claims. */
  public void ensureNotAdminOnly() {
    if (context.isAdminOnly()) {
      throw new IllegalStateException(
          "The lock client for "
              + name
              + " was built with adminOnly, so it takes no lock or claim");
    }
  }

  /** Returns the error for a call to a closed client. */
  public IllegalStateException closedError() {
    return new IllegalStateException("The lock client for " + name + " is closed");
  }

  /** Returns the error for a failed attempt to do something, such as "acquire 'a'". */
  public LockUnavailableException unavailable(String action, Throwable cause) {
    return new LockUnavailableException(
        "Could not " + action + " at " + name + ": " + Printable.escape(Failures.describe(cause)),
        cause);
  }

  @Override
  public String toString() {
    return name;
  }
}
