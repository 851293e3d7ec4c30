package dev.latchkey.spring.internal.advice;

import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import dev.latchkey.LockHandle;
import dev.latchkey.LockLostException;
import dev.latchkey.internal.hooks.CallTrace;
import dev.latchkey.spi.Failures;
import dev.latchkey.spring.Locked;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.interceptor.ExposeInvocationInterceptor;

/**
 * The lock of one call to a {@link Locked} method.
 *
 * <p>The call's result, its running body and a transaction can each outlast the others, so each is
 * a <i>user</i> of the hold, and the last to leave releases it.
 */
public final class MethodHold {
  private static final ThreadLocal<List<MethodHold>> RUNNING = new ThreadLocal<>();

  private final LockHandle handle;
  private final AtomicInteger users = new AtomicInteger(1);
  private volatile boolean committed;

  /** Creates a hold with one user, the call. */
  public MethodHold(LockHandle handle) {
    this.handle = handle;
  }

  /** Returns the holds whose methods are running on this thread, outermost first. */
  public static List<MethodHold> onThisThread() {
    return requireNonNullElse(RUNNING.get(), List.of());
  }

  /**
   * Returns the hold of the method that was called last, of those that are running on this thread.
   */
  public static Optional<MethodHold> innermost() {
    return onThisThread().stream().reduce((outer, inner) -> inner);
  }

  public LockHandle handle() {
    return handle;
  }

  /** Runs the rest of the advice and the method, with this as the thread's current hold. */
  @SuppressWarnings("try") // The scope works by being open.
  @Nullable Object run(MethodInvocation invocation) throws Throwable {
    try (CallTrace.Scope current = enter()) {
      // AspectJ advice finds the invocation in a thread-local, and this may be another thread.
      return ExposeInvocationInterceptor.INSTANCE.invoke(invocation);
    }
  }

  /** Makes this the thread's current hold, and the parent of its work in a trace. */
  public CallTrace.Scope enter() {
    List<MethodHold> outer = onThisThread();
    RUNNING.set(Stream.concat(outer.stream(), Stream.of(this)).toList());
    CallTrace.Scope traced = CallTrace.of(handle).enter();
    return () -> {
      traced.close();
      if (outer.isEmpty()) {
        RUNNING.remove();
      } else {
        RUNNING.set(outer);
      }
    };
  }

  /** Adds a user, unless the last one has left. */
  boolean tryJoin() {
    return users.getAndUpdate(count -> count == 0 ? 0 : count + 1) > 0;
  }

  /** Records that work done under the lock is permanent: from now on a loss is not an error. */
  void markCommitted() {
    committed = true;
  }

  /** Throws {@link LockLostException} if the lock is lost and nothing has been committed. */
  void check() {
    if (!committed) {
      handle.ensureHeld();
    }
  }

  /** Removes a user. The last one releases, and is told of a loss as by {@link #check}. */
  void leave() {
    try {
      if (users.decrementAndGet() == 0) {
        handle.close();
      }
    } catch (LockLostException lost) {
      if (!committed) {
        throw lost;
      }
    }
  }

  /** Removes the user that is a transaction, which has ended. */
  void leaveAfterTransaction(boolean hasCommitted) {
    if (hasCommitted) {
      markCommitted();
    }
    try {
      leave();
    } catch (LockLostException ignored) {
      // The transaction has failed already, and the client's listeners hear of the loss.
    }
  }

  /** Like {@link #leave}, without blocking. */
  CompletableFuture<@Nullable Void> leaveAsync() {
    if (users.decrementAndGet() > 0) {
      return completedFuture(null);
    }
    return handle
        .releaseAsync()
        .exceptionallyCompose(
            failure ->
                committed && Failures.unwrap(failure) instanceof LockLostException
                    ? completedFuture(null)
                    : failedFuture(failure))
        .toCompletableFuture();
  }
}
