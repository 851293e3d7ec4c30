package dev.latchkey.internal.bridge;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.latchkey.Guarantee;
import dev.latchkey.LockUnavailableException;
import dev.latchkey.internal.client.Context;
import dev.latchkey.spi.Blocking;
import dev.latchkey.spi.ClaimStore;
import dev.latchkey.spi.Failures;
import dev.latchkey.spi.LockStore;
import dev.latchkey.spi.NamePage;
import dev.latchkey.spi.Occupant;
import dev.latchkey.spi.Request;
import dev.latchkey.spi.Snapshot;
import dev.latchkey.spi.Ticket;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.function.BinaryOperator;
import java.util.function.Function;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** Two stores as one. It excludes the clients of either, and fails if either does. */
public final class BridgeStore implements LockStore {
  private final Context context;
  private final LockStore older;
  private final LockStore newer;
  private final FloorSync floors;

  private BridgeStore(Context context, LockStore older, LockStore newer) {
    this.context = context;
    this.older = older;
    this.newer = newer;
    this.floors = new FloorSync(context, older, newer);
  }

  /** Joins two open stores, and closes them when it is closed. If this throws, they stay open. */
  public static LockStore open(Context context, LockStore older, LockStore newer) {
    return await("level the tokens of", start(context, older, newer));
  }

  /** Returns whether two open stores share their data: a new claim in one is taken in the other. */
  public static boolean areOneStore(Context context, LockStore older, LockStore newer) {
    String name = "latchkey-bridge-" + context.nextId();
    Duration keep = context.storeTimeout().multipliedBy(2);
    Function<LockStore, CompletableFuture<Boolean>> claim =
        store -> context.ask(() -> store.claim(name, context.nextId(), keep));
    return !await(
        "tell apart",
        completedFuture(older)
            .thenComposeAsync(claim, context.loop())
            .thenComposeAsync(first -> claim.apply(newer), context.loop()));
  }

  /** Like {@link #open}, without blocking. */
  public static CompletableFuture<LockStore> start(
      Context context, LockStore older, LockStore newer) {
    BridgeStore bridge = new BridgeStore(context, older, newer);
    return context.isAdminOnly()
        ? completedFuture(bridge)
        : bridge.floors.start().thenApply(levelled -> bridge);
  }

  @Override
  public Ticket ticket(Request request) {
    return new BridgeTicket(context, older.ticket(request), newer.ticket(request));
  }

  @Override
  public CompletionStage<Boolean> claim(String name, String id, Duration keep) {
    return BridgeClaims.takeBoth(
        context,
        keep,
        period -> older.claim(name, id, period),
        period -> newer.claim(name, id, period));
  }

  @Override
  public Optional<ClaimStore> claims() {
    return older
        .claims()
        .flatMap(old -> newer.claims().map(fresh -> new BridgeClaims(context, old, fresh)));
  }

  @Override
  public CompletionStage<Snapshot> inspect(String name, int maxWaiters) {
    // Some waiters are always read, to tell a request that holds only the old half from a holder.
    return onBoth(
        store -> store.inspect(name, Math.max(maxWaiters, 1)),
        (old, fresh) -> merge(old, fresh, maxWaiters));
  }

  @Override
  public CompletionStage<NamePage> list(String prefix, @Nullable String cursor) {
    return new BridgeListing(
            context,
            older::list,
            newer::list,
            name -> older.inspect(name, 0).thenApply(found -> !found.holders().isEmpty()))
        .list(prefix, cursor);
  }

  @Override
  public CompletionStage<Boolean> revoke(String name, String holderId) {
    return onBoth(store -> store.revoke(name, holderId), Boolean::logicalOr);
  }

  @Override
  public CompletionStage<OptionalLong> fenceToken(String resource) {
    CompletionStage<OptionalLong> old = context.ask(() -> older.fenceToken(resource));
    CompletionStage<OptionalLong> fresh = context.ask(() -> newer.fenceToken(resource));
    return ifSupported(old, fresh)
        .thenCombine(
            ifSupported(fresh, old),
            (one, other) -> LongStream.concat(one.stream(), other.stream()).max());
  }

  @Override
  public CompletionStage<Long> highestToken() {
    return onBoth(LockStore::highestToken, Math::max);
  }

  @Override
  public CompletionStage<Void> raiseTokenFloor(long floor) {
    return onBoth(store -> store.raiseTokenFloor(floor), (first, second) -> null);
  }

  @Override
  public String shardOf(String name) {
    return older.shardOf(name) + " " + newer.shardOf(name);
  }

  @Override
  public int maxNamesAtOnce() {
    return Math.min(older.maxNamesAtOnce(), newer.maxNamesAtOnce());
  }

  @Override
  public Set<Guarantee> guarantees() {
    Set<Guarantee> common = new HashSet<>(older.guarantees());
    common.retainAll(newer.guarantees());
    // A floor taken from the other store may be ahead of the clock that a wiped store starts from.
    common.remove(Guarantee.TOKENS_SURVIVE_DATA_LOSS);
    return common;
  }

  @Override
  public void close() {
    try (older;
        newer) {
      if (!context.isAdminOnly()) {
        floors.stop();
      }
    }
  }

  private <T> CompletionStage<T> onBoth(
      Function<LockStore, CompletionStage<T>> call, BinaryOperator<T> combine) {
    return context
        .ask(() -> call.apply(older))
        .thenCombine(context.ask(() -> call.apply(newer)), combine);
  }

  private static <T> CompletionStage<T> ifSupported(
      CompletionStage<T> call, CompletionStage<T> otherwise) {
    return call.exceptionallyCompose(
        failure ->
            Failures.unwrap(failure) instanceof UnsupportedOperationException ? otherwise : call);
  }

  private static Snapshot merge(Snapshot old, Snapshot fresh, int maxWaiters) {
    Set<String> seen = new HashSet<>();
    List<Occupant> holders = new ArrayList<>(unseen(fresh.holders(), seen));
    List<Occupant> waiters = new ArrayList<>(unseen(fresh.waiters(), seen));
    holders.addAll(unseen(old.holders(), seen));
    waiters.addAll(unseen(old.waiters(), seen));
    return Snapshot.of(
        holders,
        waiters.stream().limit(maxWaiters).toList(),
        old.waiterCount() + fresh.waiterCount());
  }

  private static List<Occupant> unseen(List<Occupant> occupants, Set<String> seen) {
    return occupants.stream().filter(occupant -> seen.add(occupant.id())).toList();
  }

  private static <T> T await(String action, CompletionStage<T> stage) {
    try {
      return Blocking.join(stage);
    } catch (CompletionException e) {
      throw new LockUnavailableException(
          "Could not " + action + " the bridged stores: " + Failures.describe(e),
          Failures.unwrap(e));
    }
  }
}
