package dev.latchkey.internal.hooks;

import dev.latchkey.LockHandle;
import dev.latchkey.LockListener;
import dev.latchkey.LockLostException;
import dev.latchkey.LockMode;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Follows each acquire from the caller's thread, where its trace is. It is registered as a
 * listener, but gets no events: those come later, and on another thread.
 */
public interface CallTracer extends LockListener {
  /**
   * Begins a wait. Called on the caller's thread, and not for a re-entry.
   *
   * @param callerContext looks up a key in the caller's Reactor context, if it has one
   */
  Spans begin(List<String> names, LockMode mode, UnaryOperator<@Nullable Object> callerContext);

  /** One wait and its hold. Called on users' threads and callback threads, never on the loop. */
  interface Spans {
    /** Ends the wait without a hold. */
    void notAcquired(Throwable why);

    /** Ends the wait, and begins the hold. */
    void acquired(LockHandle handle);

    /** Ends the hold, by a release if there was no loss. Called once. */
    void ended(@Nullable LockLostException loss);

    /** Makes the hold the parent of this thread's work, until the result is run. */
    Runnable enter();

    /** Returns the entries that make the hold the parent of the work in a Reactor context. */
    Map<Object, Object> context();
  }
}
