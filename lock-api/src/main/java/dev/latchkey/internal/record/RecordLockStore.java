package dev.latchkey.internal.record;

import dev.latchkey.Guarantee;
import dev.latchkey.LockUnavailableException;
import dev.latchkey.internal.record.StoreCalls.Priority;
import dev.latchkey.spi.Blocking;
import dev.latchkey.spi.ClaimStore;
import dev.latchkey.spi.Failures;
import dev.latchkey.spi.LockStore;
import dev.latchkey.spi.NamePage;
import dev.latchkey.spi.Occupant;
import dev.latchkey.spi.Request;
import dev.latchkey.spi.Snapshot;
import dev.latchkey.spi.StoreContext;
import dev.latchkey.spi.Ticket;
import dev.latchkey.spi.record.RecordStore;
import dev.latchkey.spi.record.RecordTraits;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One client's locks on a store of records. */
public final class RecordLockStore implements LockStore {
  private final RecordStore store;
  private final Keys keys;
  private final StoreCalls calls;
  private final Kit kit;
  private final Sweeper sweeper;
  private final RecordClaims claims;

  private RecordLockStore(RecordStore store, StoreContext context) {
    RecordTraits traits = store.traits();
    this.store = store;
    this.keys = new Keys(context.namespace());
    this.calls = new StoreCalls(store, context, traits.maxCalls());
    StoreClock clock = new StoreClock(context, calls, traits);
    this.kit =
        new Kit(
            context,
            traits,
            clock,
            new TokenCounters(context, calls, clock, keys),
            new OpenRecords(context, calls, clock),
            store::awaiting);
    this.claims = new RecordClaims(kit, calls, keys);
    this.sweeper = new Sweeper(context, calls, clock, keys);
  }

  /** Returns the locks at once. For any thread. */
  public static LockStore start(RecordStore store, StoreContext context) {
    RecordLockStore locks = new RecordLockStore(store, context);
    if (context.isAdminOnly()) {
      return locks;
    }
    store.watch(
        locks.keys.lockPrefix(""),
        key -> context.schedule(Duration.ZERO, () -> locks.kit.records().changedInStore(key)));
    locks.sweeper.start();
    return locks;
  }

  /** Returns the locks once the store has answered, or closes it and throws. Not for the loop. */
  public static LockStore open(RecordStore store, StoreContext context, String address) {
    try {
      probe(store, context, address);
      return start(store, context);
    } catch (RuntimeException | Error e) {
      store.close();
      throw e;
    }
  }

  // Not bounded by the store timeout, which is too short for a cold JVM to load a driver.
  private static void probe(RecordStore store, StoreContext context, String address) {
    String key = new Keys(context.namespace()).counter(0);
    try {
      Blocking.get(
          store.prepare().thenCompose(ready -> store.read(key)).thenCompose(found -> store.time()),
          context.connectTimeout());
    } catch (InterruptedException | ExecutionException | TimeoutException e) {
      if (e instanceof InterruptedException) {
        Thread.currentThread().interrupt();
      }
      throw new LockUnavailableException(
          "Could not connect to " + address + ": " + Failures.describe(e), Failures.unwrap(e));
    }
  }

  @Override
  public Ticket ticket(Request request) {
    return new RecordTicket(kit, request, keys.lock(request.name()));
  }

  @Override
  public CompletionStage<Boolean> claim(String name, String id, Duration keep) {
    return claims.take(name, id, keep, "");
  }

  @Override
  public Optional<ClaimStore> claims() {
    return Optional.of(claims);
  }

  @Override
  public CompletionStage<Snapshot> inspect(String name, int maxWaiters) {
    String key = keys.lock(name);
    return calls
        .send(records -> records.read(key))
        .thenCombine(
            kit.clock().refresh(),
            (found, sampled) ->
                snapshot(
                    found.map(RecordFormat::decode).orElse(LockRecord.absent(name)), maxWaiters));
  }

  @Override
  public CompletionStage<NamePage> list(String prefix, @Nullable String cursor) {
    return calls
        .send(records -> records.list(keys.lockPrefix(prefix), cursor))
        .thenApply(page -> RecordFormat.namesInUse(page, prefix));
  }

  @Override
  public CompletionStage<Boolean> revoke(String name, String holderId) {
    return kit.clock()
        .refresh()
        .thenCompose(
            sampled ->
                kit.records()
                    .get(keys.lock(name), name)
                    .updater()
                    .submitUrgent(Priority.RELEASE, Transitions.revoke(holderId)));
  }

  @Override
  public CompletionStage<Long> highestToken() {
    return kit.counters().highest();
  }

  @Override
  public CompletionStage<Void> raiseTokenFloor(long floor) {
    return kit.counters().raiseFloor(floor);
  }

  @Override
  public CompletionStage<Boolean> purge() {
    return onLoop(() -> sweeper.purge(null));
  }

  @Override
  public CompletionStage<Optional<String>> serverVersion() {
    return onLoop(store::serverVersion);
  }

  /** For the calls that tools make from a thread of their own. */
  private <T> CompletionStage<T> onLoop(Supplier<CompletionStage<T>> call) {
    CompletableFuture<Boolean> turn = new CompletableFuture<>();
    CompletionStage<T> answer = turn.thenCompose(started -> call.get());
    kit.context().schedule(Duration.ZERO, () -> turn.complete(true));
    return answer;
  }

  @Override
  public int maxNamesAtOnce() {
    return kit.traits().maxCalls();
  }

  @Override
  public Set<Guarantee> guarantees() {
    return store.traits().guarantees();
  }

  @Override
  public void close() {
    store.close();
  }

  private Snapshot snapshot(LockRecord record, int maxWaiters) {
    StoreTime now = kit.clock().now();
    List<Entry> live = record.withoutExpired(now).entries();
    List<Occupant> holders = new ArrayList<>();
    List<Occupant> waiters = new ArrayList<>();
    for (Entry entry : live) {
      long left = Math.max(0, Math.min(entry.millisLeft(now), entry.leaseMillis()));
      Occupant occupant =
          Occupant.of(entry.id(), entry.mode(), entry.description())
              .withTimeLeft(Duration.ofMillis(left));
      if (entry.isHolder()) {
        holders.add(occupant.withToken(entry.token()));
      } else if (waiters.size() < maxWaiters) {
        waiters.add(occupant);
      }
    }
    return Snapshot.of(holders, waiters, live.size() - holders.size());
  }
}
