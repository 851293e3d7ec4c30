package dev.latchkey.internal.bridge;

import dev.latchkey.internal.client.Context;
import dev.latchkey.internal.time.Loop;
import dev.latchkey.internal.time.Uninterruptibly;
import dev.latchkey.spi.LockStore;
import dev.latchkey.spi.StoreContext.Scheduled;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;

/**
 * Keeps two stores' token floors level for the whole namespace. Each bridged grant levels its own
 * name, but a name that nobody locks during the migration would fall back to the new store's
 * tokens.
 */
final class FloorSync {
  private static final Duration PERIOD = Duration.ofSeconds(2);

  private final Context context;
  private final LockStore older;
  private final LockStore newer;
  private Scheduled next = Loop.NO_TIMER;
  private boolean stopped;

  FloorSync(Context context, LockStore older, LockStore newer) {
    this.context = context;
    this.older = older;
    this.newer = newer;
  }

  /** Levels the floors now, and from then on. The result fails if either store does. */
  CompletableFuture<Void> start() {
    return CompletableFuture.supplyAsync(this::repeat, context.loop())
        .thenCompose(first -> first)
        .whenCompleteAsync(
            (done, failure) -> {
              // There will be no bridge, but a lazy client's loop goes on.
              if (failure != null) {
                stopped = true;
                next.cancel();
              }
            },
            context.loop());
  }

  /** Levels the floors a last time, if the stores answer. Blocks. */
  void stop() {
    CompletableFuture<Void> last =
        context
            .loop()
            .call(
                () -> {
                  stopped = true;
                  next.cancel();
                  return level();
                });
    Uninterruptibly.await(last, context.storeTimeout().toNanos());
  }

  private CompletableFuture<Void> repeat() {
    return level()
        .whenComplete(
            (done, failure) -> {
              if (!stopped) {
                next = context.schedule(PERIOD, this::repeat);
              }
            });
  }

  // Both ways, whichever is ahead: a store's highest token says nothing of its other counters.
  private CompletableFuture<Void> level() {
    return CompletableFuture.allOf(raiseAbove(newer, older), raiseAbove(older, newer));
  }

  private CompletableFuture<Void> raiseAbove(LockStore store, LockStore other) {
    return context
        .ask(other::highestToken)
        .thenCompose(highest -> context.ask(() -> store.raiseTokenFloor(highest)));
  }
}
