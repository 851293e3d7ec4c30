package dev.latchkey.internal.record;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.latchkey.spi.Outcome;
import dev.latchkey.spi.StoreContext;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/**
 * The namespace's permanent counters. A counter's ceiling is at or above every token of the names
 * that use it. Its floor is a bridge's demand, which each request carries into its lock's record.
 */
final class TokenCounters {
  /** Enough for 1,024 grants, so that a busy name seldom needs its counter. */
  private static final long BLOCK = 1024L * Outcome.MAX_SPAN;

  /**
   * A request may use a floor that was read this long before it was made, which saves a busy client
   * a read for each request. In return, whoever raises a floor waits this long. Part of the format.
   */
  private static final long FLOOR_AGE_NANOS = MILLISECONDS.toNanos(100);

  private record Counter(RecordUpdater updater, SharedCall<LockRecord> recentRead) {}

  private final StoreContext context;
  private final List<Counter> counters = new ArrayList<>();

  TokenCounters(StoreContext context, StoreCalls calls, StoreClock clock, Keys keys) {
    this.context = context;
    for (int i = 0; i < Keys.COUNTERS; i++) {
      var updater = new RecordUpdater(context, calls, clock, keys.counter(i), "", () -> {});
      counters.add(
          new Counter(
              updater,
              new SharedCall<>(context, FLOOR_AGE_NANOS, () -> updater.submit(Transitions.READ))));
    }
  }

  /** Gives the floor for a request that is made now. */
  CompletableFuture<Long> floor(String lockKey) {
    return of(lockKey).recentRead().get().thenApply(LockRecord::floor);
  }

  /** Draws tokens for a record that has been seen in the store. */
  CompletableFuture<TokenBlock> draw(String lockKey, LockRecord record) {
    return of(lockKey)
        .updater()
        .submit(Transitions.draw(record.floor(), BLOCK))
        .thenApply(last -> new TokenBlock(record.origin(), last - BLOCK, last));
  }

  /** Ensures that the blocks drawn for a lock from now on are above a token. */
  CompletableFuture<Long> reserveUpTo(String lockKey, long token) {
    return of(lockKey).updater().submit(Transitions.raiseCounter(0, token));
  }

  CompletableFuture<Long> highest() {
    return highestOf(updater -> updater.submit(Transitions.READ).thenApply(LockRecord::ceiling));
  }

  CompletableFuture<Void> raiseFloor(long floor) {
    return highestOf(updater -> updater.submit(Transitions.raiseCounter(floor, floor)))
        .thenCompose(
            highest -> {
              CompletableFuture<Void> known = new CompletableFuture<>();
              context.schedule(
                  Duration.ofNanos(FLOOR_AGE_NANOS + FLOOR_AGE_NANOS / 10),
                  () -> known.complete(null));
              return known;
            });
  }

  private CompletableFuture<Long> highestOf(Function<RecordUpdater, CompletableFuture<Long>> call) {
    CompletableFuture<Long> highest = CompletableFuture.completedFuture(0L);
    for (Counter counter : counters) {
      highest = highest.thenCombine(call.apply(counter.updater()), Math::max);
    }
    return highest;
  }

  private Counter of(String lockKey) {
    return counters.get(Keys.counterOf(lockKey));
  }
}
