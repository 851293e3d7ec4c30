package dev.latchkey.internal.request;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.latchkey.Guarantee;
import dev.latchkey.internal.client.Context;
import dev.latchkey.internal.client.OpenStore;
import dev.latchkey.spi.LockStore;
import dev.latchkey.spi.Snapshot;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/** All of one client's requests in the store, and what they share. */
public final class Requests {
  /** A look-up that has waited this long for its turn is of no more use to the call that failed. */
  private static final long LOOK_UP_PATIENCE_NANOS = SECONDS.toNanos(1);

  private final OpenStore store;
  private final Map<String, CallScheduler> schedulers = new HashMap<>();
  private final Map<String, CompletableFuture<Snapshot>> lookUps = new HashMap<>();
  private final Set<PendingRelease> releases = new LinkedHashSet<>();
  private final PollLimiter polls = new PollLimiter();
  private volatile int releaseCount;
  private int grantCount;

  /** Creates the requests of a new client. */
  public Requests(OpenStore store) {
    this.store = store;
  }

  /** Reads who holds a name. Callers that ask together share one call. */
  public CompletableFuture<Snapshot> holdersOf(String name) {
    // Some stores read the whole queue for this, so one for each waiter would be quadratic.
    return lookUps.computeIfAbsent(name, this::lookUp);
  }

  /** Reads a name's holders and first waiters, by a call that has not been sent yet. */
  public CompletableFuture<Snapshot> inspect(String name, int maxWaiters) {
    return inspect(name, maxWaiters, context().storeTimeout().toNanos());
  }

  /** Returns how many requests have yet to leave the store. For any thread. */
  public int pendingReleases() {
    return releaseCount;
  }

  /** Makes sure that each pending release has an attempt under way, and gives their ends. */
  public Stream<CompletableFuture<?>> attemptReleases() {
    return List.copyOf(releases).stream().map(PendingRelease::lastAttempt);
  }

  /** Stops all attempts to release. */
  public void abandonReleases() {
    List.copyOf(releases).forEach(PendingRelease::finish);
  }

  /** Returns whether the store can tell a retained grant that somebody waits for it. */
  public boolean hearsOfWaiters() {
    return store().guarantees().contains(Guarantee.WAKES_WAITERS);
  }

  /** Returns whether the client has begun to close. */
  public boolean isClosing() {
    return store.isClosing();
  }

  Context context() {
    return store.context();
  }

  LockStore store() {
    return store.store();
  }

  PollLimiter polls() {
    return polls;
  }

  CallScheduler schedulerFor(String name) {
    return schedulers.computeIfAbsent(
        store().shardOf(name), shard -> new CallScheduler(store, () -> grantCount));
  }

  void countGrants(int change) {
    grantCount += change;
  }

  void add(PendingRelease release) {
    releases.add(release);
    releaseCount = releases.size();
  }

  void remove(PendingRelease release) {
    releases.remove(release);
    releaseCount = releases.size();
  }

  private CompletableFuture<Snapshot> lookUp(String name) {
    return inspect(name, 0, LOOK_UP_PATIENCE_NANOS)
        .whenComplete((snapshot, failure) -> lookUps.remove(name));
  }

  private CompletableFuture<Snapshot> inspect(String name, int maxWaiters, long patienceNanos) {
    CompletableFuture<Snapshot> found = new CompletableFuture<>();
    StoreCall<Snapshot> call =
        new StoreCall<>(
            name,
            () -> store().inspect(name, maxWaiters),
            found::complete,
            found::completeExceptionally);
    schedulerFor(name).check(call);
    if (call.isWaiting()) {
      context()
          .loop()
          .after(
              patienceNanos,
              () -> {
                call.cancel();
                found.completeExceptionally(context().noAnswer());
              });
    }
    return found;
  }
}
