package dev.latchkey.spring.internal.advice;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import dev.latchkey.DistributedLock;
import dev.latchkey.LockHandle;
import dev.latchkey.spi.Failures;
import dev.latchkey.spring.Locked;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;

/** One call to a {@link Locked} method that returns a stage. */
final class StageCall {
  private final LockedMethod method;
  private final MethodInvocation invocation;
  private final boolean joinsTransaction;
  private final CompletableFuture<@Nullable Object> result = new CompletableFuture<>();

  StageCall(LockedMethod method, MethodInvocation invocation) {
    this.method = method;
    this.invocation = invocation;
    joinsTransaction = method.joinsOpenTransaction();
  }

  /** Asks for the lock, and returns a future that completes after the release. */
  CompletableFuture<@Nullable Object> start(DistributedLock lock) {
    CompletableFuture<LockHandle> request = method.request(lock);
    result.whenComplete((value, failure) -> request.cancel(false));
    request.whenComplete(
        (handle, failure) -> {
          if (failure == null) {
            run(new MethodHold(handle));
          } else {
            finish(null, method.skips(failure) ? null : failure);
          }
        });
    return result;
  }

  /** A cancel is not passed on: it would complete the work's future, but not stop the work. */
  private void run(MethodHold hold) {
    CompletionStage<?> work = result.isDone() ? completedFuture(null) : callMethod(hold);
    work.whenComplete(
        (value, failure) ->
            hold.leaveAsync()
                .whenComplete((none, lost) -> finish(value, failure != null ? failure : lost)));
  }

  private CompletionStage<?> callMethod(MethodHold hold) {
    try {
      if (joinsTransaction) {
        method.keepUntilCompletion(hold);
      }
      return (CompletionStage<?>)
          requireNonNull(hold.run(invocation), "A @Locked method returned null, not a stage");
    } catch (Throwable failure) {
      return failedFuture(failure);
    }
  }

  private void finish(@Nullable Object value, @Nullable Throwable failure) {
    if (failure == null) {
      result.complete(value);
    } else {
      result.completeExceptionally(Failures.unwrap(failure));
    }
  }
}
