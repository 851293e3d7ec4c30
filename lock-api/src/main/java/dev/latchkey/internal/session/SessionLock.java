package dev.latchkey.internal.session;

import dev.latchkey.spi.Request;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/**
 * The one lock on all that the kit knows of a session: tickets' states, waiters and queues. Nothing
 * outside the kit runs under it: no driver is called, no stage completed and no request woken. So a
 * driver may call the kit from any thread, and answer a call before it returns.
 */
final class SessionLock {
  private List<Request> toWake = new ArrayList<>();

  /** Runs a step under the lock, and then wakes the requests that the step has named. */
  <T> T call(Supplier<T> step) {
    assertFree();
    T result;
    List<Request> due;
    synchronized (this) {
      result = step.get();
      if (toWake.isEmpty()) {
        return result;
      }
      due = toWake;
      toWake = new ArrayList<>();
    }
    due.forEach(Request::wake);
    return result;
  }

  void run(Runnable step) {
    call(
        () -> {
          step.run();
          return true;
        });
  }

  void wakeAfterwards(Request request) {
    assertHeld();
    toWake.add(request);
  }

  void cancelWake(Request request) {
    assertHeld();
    toWake.remove(request);
  }

  void assertHeld() {
    assert Thread.holdsLock(this) : "This state is guarded by the session's lock";
  }

  void assertFree() {
    assert !Thread.holdsLock(this) : "Nothing may call out or back in under the session's lock";
  }
}
