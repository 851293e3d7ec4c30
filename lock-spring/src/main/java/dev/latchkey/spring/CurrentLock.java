package dev.latchkey.spring;

import dev.latchkey.LockHandle;
import dev.latchkey.spring.internal.advice.MethodHold;
import java.util.List;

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
    List<MethodHold> holds = MethodHold.onThisThread();
    if (holds.isEmpty()) {
      throw new IllegalStateException(
          "No @Locked method is running on this thread. A call on 'this' bypasses Spring's proxy"
              + " and takes no lock, and a callback must be handed the lock by its method");
    }
    return holds.get(holds.size() - 1).handle();
  }

  /**
   * Returns the hold's {@linkplain LockHandle#fencingToken() fencing token}.
   *
   * @throws IllegalStateException outside a {@link Locked} method, or if it holds several names
   */
  public static long fencingToken() {
    return handle().fencingToken();
  }
}
