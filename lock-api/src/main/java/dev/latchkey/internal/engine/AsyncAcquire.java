package dev.latchkey.internal.engine;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.latchkey.LockHandle;
import dev.latchkey.LockUnavailableException;
import dev.latchkey.internal.client.LockSpec;
import dev.latchkey.internal.hooks.CallTrace;
import dev.latchkey.spi.Failures;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Hands an acquisition's result to the user on a callback thread, and passes a cancel back. */
final class AsyncAcquire {
  private final Executor callbacks;
  private final Acquisition acquisition;
  private final CallTrace trace;
  private final CompletableFuture<LockHandle> acquiring = new CompletableFuture<>();

  AsyncAcquire(Acquisitions acquisitions, LockSpec spec, Duration wait) {
    this.callbacks = acquisitions.handles().callbacks();
    this.acquisition =
        new Acquisition(
            acquisitions,
            spec,
            wait,
            Caller.async(acquisitions.store().context().settings()),
            Map.of(),
            true);
    this.trace = acquisitions.events().trace(spec);
  }

  CompletableFuture<LockHandle> start() {
    CompletableFuture<Handle> outcome;
    try {
      outcome = acquisition.start();
    } catch (LockUnavailableException tooMany) {
      trace.notAcquired(tooMany);
      acquiring.completeExceptionally(tooMany);
      return acquiring;
    }
    // Added first: a thread that adds a stage to a future as it ends may run the others too.
    acquiring.whenComplete((handle, failure) -> acquisition.cancel());
    outcome.whenCompleteAsync(
        (handle, failure) -> {
          if (failure != null) {
            trace.notAcquired(failure);
            acquiring.completeExceptionally(failure);
            return;
          }
          handle.continueTrace(trace);
          if (!acquiring.complete(handle)) {
            handle.releaseAsync();
          }
        },
        callbacks);
    return acquiring;
  }

  /** Starts, and runs a task between the acquire and its release. */
  <T> CompletableFuture<T> run(Function<LockHandle, ? extends CompletionStage<T>> task) {
    CompletableFuture<T> result = new CompletableFuture<>();
    result.whenComplete((value, failure) -> acquiring.cancel(false));
    acquiring.whenComplete(
        (held, failure) -> {
          if (failure != null) {
            result.completeExceptionally(failure);
          } else if (result.isDone()) {
            held.releaseAsync();
          } else {
            completedFuture(held)
                .thenCompose(handle -> startTask(task, handle))
                .whenComplete(
                    (value, thrown) ->
                        held.releaseAsync()
                            .whenComplete((released, lost) -> end(result, value, thrown, lost)));
          }
        });
    // Last, or a quick grant would have the task run here, on what may be an event loop.
    start();
    return result;
  }

  @SuppressWarnings("try") // The scope works by being open.
  private <T> CompletionStage<T> startTask(
      Function<LockHandle, ? extends CompletionStage<T>> task, LockHandle held) {
    try (CallTrace.Scope inHold = trace.enter()) {
      return task.apply(held);
    }
  }

  /** As in try-with-resources, the task's own error comes first. */
  private static <T> void end(
      CompletableFuture<T> result, T value, @Nullable Throwable thrown, @Nullable Throwable lost) {
    if (thrown != null) {
      Throwable error = Failures.unwrap(thrown);
      if (lost != null) {
        error.addSuppressed(lost);
      }
      result.completeExceptionally(error);
    } else if (lost != null) {
      result.completeExceptionally(lost);
    } else {
      result.complete(value);
    }
  }
}
