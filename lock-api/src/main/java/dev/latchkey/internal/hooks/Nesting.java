package dev.latchkey.internal.hooks;

import dev.latchkey.DistributedLock;
import dev.latchkey.LockHandle;
import java.util.List;

/** Refuses a coroutine's acquire that would wait for the code around it. */
public final class Nesting {
  /** A lock that knows its names and its client. */
  public interface Named {
    /** Returns whether an acquire cannot do without a name that one of these holds still has. */
    boolean needsNameOf(List<LockHandle> holds);
  }

  /** An element of a coroutine's context that stands for holds around it. */
  public interface Holder {
    List<LockHandle> handles();
  }

  private Nesting() {}

  /** Throws {@link IllegalStateException} if the lock is one of those held around the caller. */
  public static void check(DistributedLock lock, List<LockHandle> enclosing) {
    if (!enclosing.isEmpty() && lock instanceof Named named && named.needsNameOf(enclosing)) {
      throw new IllegalStateException(
          lock
              + " is held by this coroutine or its parent, and a coroutine's hold is not reentrant."
              + " Pass the handle down in place of locking again");
    }
  }
}
