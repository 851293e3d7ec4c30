package dev.latchkey.internal.bridge;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import dev.latchkey.internal.client.Context;
import dev.latchkey.spi.ClaimStore;
import dev.latchkey.spi.Failures;
import dev.latchkey.spi.NamePage;
import dev.latchkey.spi.StoreRefusedException;
import dev.latchkey.spi.StoredClaim;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Claims that have a half in each of two stores, both under one id. */
record BridgeClaims(Context context, ClaimStore older, ClaimStore newer) implements ClaimStore {
  /** Takes the old half and then the new, each for the period that it is given. */
  static CompletionStage<Boolean> takeBoth(
      Context context,
      Duration keep,
      Function<Duration, CompletionStage<Boolean>> oldHalf,
      Function<Duration, CompletionStage<Boolean>> newHalf) {
    // The new half starts later, and its store may round it up. If it outlasted the old half, the
    // next caller would win only that one, and with it shut everyone out for a whole period.
    Duration headStart = Collections.min(List.of(keep.dividedBy(10), context.storeTimeout()));
    return context
        .ask(() -> oldHalf.apply(keep.plus(headStart)))
        .exceptionallyCompose(
            failure ->
                isTooLong(failure) ? context.ask(() -> oldHalf.apply(keep)) : failedFuture(failure))
        .thenCompose(won -> won ? newHalf.apply(keep) : completedFuture(false));
  }

  @Override
  public CompletionStage<Boolean> take(String name, String id, Duration keep, String description) {
    return takeBoth(
        context,
        keep,
        period -> older.take(name, id, period, description),
        period ->
            context
                .ask(() -> newer.take(name, id, period, description))
                .thenCompose(won -> won ? completedFuture(true) : giveBackOldHalf(name, id)));
  }

  /**
   * If the halves differ, this gives the new one. The old one is then a caller's who lost the new,
   * or that of a client of the old store alone.
   */
  @Override
  public CompletionStage<Optional<StoredClaim>> inspect(String name) {
    return context
        .ask(() -> older.inspect(name))
        .thenCombine(
            context.ask(() -> newer.inspect(name)),
            (old, fresh) ->
                old.filter(half -> fresh.isEmpty() || fresh.get().id().equals(half.id()))
                    .or(() -> fresh));
  }

  @Override
  public CompletionStage<NamePage> list(String prefix, @Nullable String cursor) {
    return new BridgeListing(
            context,
            older::list,
            newer::list,
            name -> older.inspect(name).thenApply(Optional::isPresent))
        .list(prefix, cursor);
  }

  /** The new half goes first, or a rival could win the old half alone and shut everyone out. */
  @Override
  public CompletionStage<Boolean> clear(String name, String id) {
    return context
        .ask(() -> newer.clear(name, id))
        .thenCompose(inNewer -> older.clear(name, id).thenApply(inOlder -> inOlder || inNewer));
  }

  /** Otherwise it would shut bridges out for a period after the winner's has ended. Gives false. */
  private CompletionStage<Boolean> giveBackOldHalf(String name, String id) {
    return context.ask(() -> older.clear(name, id)).handle((cleared, failure) -> false);
  }

  private static boolean isTooLong(Throwable failure) {
    return Failures.unwrap(failure) instanceof StoreRefusedException refusal
        && refusal.getCause() instanceof IllegalArgumentException;
  }
}
