package dev.latchkey.internal.admin;

import dev.latchkey.internal.client.Context;
import dev.latchkey.internal.client.OpenStore;
import dev.latchkey.internal.time.Uninterruptibly;
import dev.latchkey.spi.Failures;
import dev.latchkey.spi.LockStore;
import dev.latchkey.spi.StoreRefusedException;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;

/** Store calls for which a user's thread waits. For any thread. */
final class BlockingCalls {
  private final OpenStore store;
  private final Context context;

  BlockingCalls(OpenStore store) {
    this.store = store;
    this.context = store.context();
  }

  /** Starts a call. The result of {@link #await} tells how it ended. */
  <T> CompletableFuture<T> start(Function<LockStore, CompletionStage<T>> call) {
    store.ensureOpen();
    return CompletableFuture.supplyAsync(
            () -> context.ask(() -> call.apply(store.store())), context.loop())
        .thenCompose(answer -> answer);
  }

  /** Has a limit of its own, since the loop's timers stop when the client closes. */
  <T> T await(String action, CompletableFuture<T> answer) {
    if (!Uninterruptibly.await(answer, context.storeTimeout().toNanos())) {
      throw store.unavailable(action, context.noAnswer());
    }
    try {
      return answer.join();
    } catch (CompletionException | CancellationException e) {
      if (Failures.unwrap(e) instanceof StoreRefusedException refusal
          && refusal.getCause() instanceof IllegalArgumentException pastLimit) {
        throw new IllegalArgumentException(pastLimit.getMessage(), refusal);
      }
      if (Failures.unwrap(e) instanceof UnsupportedOperationException lack) {
        throw new UnsupportedOperationException(
            "Cannot " + action + " at " + store + ": " + lack.getMessage(), lack);
      }
      throw store.unavailable(action, Failures.unwrap(e));
    }
  }
}
