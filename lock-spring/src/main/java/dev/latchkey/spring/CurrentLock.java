package dev.latchkey.spring;

import static java.util.Objects.requireNonNull;

import dev.latchkey.LockHandle;
import dev.latchkey.spring.internal.advice.MethodHold;

/**
 * The hold of the innermost {@link Locked} method that is running on this thread.
 *
 * <p>An asynchronous method reads it in its own body and passes it to its callbacks. Reactor code
 * also finds it in the subscriber's context, under the key {@code LockHandle.class}.
 */
public final class CurrentLock {
  private CurrentLock() {}

  /**
   * Returns the hold. Do not close it.
   *
   * @throws IllegalStateException outside a {@link Locked} method
   */
  public static LockHandle handle() {
    return MethodHold.innermost()
        .map(MethodHold::handle)
        .orElseThrow(
            () ->
                new IllegalStateException(
                    "No @Locked method is running on this thread. A call on 'this' bypasses Spring's proxy"
                        + " and takes no lock, and a callback must be handed the lock by its method"));
  }

  /**
   * Returns the hold's {@linkplain LockHandle#fencingToken() fencing token}.
   *
   * @throws IllegalStateException outside a {@link Locked} method, or if it holds several names
   */
  public static long fencingToken() {
    return handle().fencingToken();
  }

  /**
   * Makes a hold the current one of this thread until the scope is closed, for a unit test that
   * calls a {@link Locked} method with no Spring context. Closing the scope does not release it.
   */
  public static Scope set(LockHandle handle) {
    return new MethodHold(requireNonNull(handle, "handle")).enter()::close;
  }

  /** The time for which {@link #set} is in force. */
  public interface Scope extends AutoCloseable {
    /** Restores the hold that was current before. Call it on the same thread. */
    @Override
    void close();
  }
}
