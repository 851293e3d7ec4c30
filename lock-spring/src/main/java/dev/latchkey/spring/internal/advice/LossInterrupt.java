package dev.latchkey.spring.internal.advice;

import dev.latchkey.LockLostException;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;

/** Interrupts a method's thread if its lock is lost while the body runs, and at no other time. */
final class LossInterrupt {
  private final Thread thread = Thread.currentThread();
  private boolean isRunning = true;
  private boolean hasInterrupted;

  private LossInterrupt() {}

  /** Runs the body. A failure that follows the interrupt is reported as the loss that it is. */
  static @Nullable Object run(MethodHold hold, MethodInvocation invocation) throws Throwable {
    LossInterrupt interrupt = new LossInterrupt();
    hold.handle().whenLost().thenRun(interrupt::fire);
    try {
      return invocation.proceed();
    } catch (Exception failure) {
      try {
        hold.check();
      } catch (LockLostException lost) {
        lost.addSuppressed(failure);
        throw lost;
      }
      throw failure;
    } finally {
      interrupt.disarm();
    }
  }

  private synchronized void fire() {
    if (isRunning) {
      hasInterrupted = true;
      thread.interrupt();
    }
  }

  /** The flag must not fail the rollback, or the thread's next task. */
  private synchronized void disarm() {
    isRunning = false;
    if (hasInterrupted) {
      Thread.interrupted();
    }
  }
}
