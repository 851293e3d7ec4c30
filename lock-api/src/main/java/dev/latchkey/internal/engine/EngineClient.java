package dev.latchkey.internal.engine;

import static java.util.Objects.requireNonNull;

import dev.latchkey.ClaimInfo;
import dev.latchkey.DistributedLock;
import dev.latchkey.DistributedReadWriteLock;
import dev.latchkey.Guarantee;
import dev.latchkey.Leadership;
import dev.latchkey.LockAdmin;
import dev.latchkey.LockClient;
import dev.latchkey.LockMode;
import dev.latchkey.LockTask;
import dev.latchkey.internal.admin.Admin;
import dev.latchkey.internal.admin.Claim;
import dev.latchkey.internal.client.Context;
import dev.latchkey.internal.client.LockSpec;
import dev.latchkey.internal.client.OpenStore;
import dev.latchkey.internal.events.Callbacks;
import dev.latchkey.internal.events.Events;
import dev.latchkey.internal.request.Requests;
import java.time.Duration;
import java.util.Collection;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.function.LongConsumer;

/** The one implementation of {@link LockClient}. */
public final class EngineClient implements LockClient {
  private record Sides(DistributedLock readLock, DistributedLock writeLock)
      implements DistributedReadWriteLock {}

  private final OpenStore store;
  private final LongConsumer endCallbacks;
  private final Events events;
  private final Acquisitions acquisitions;
  private final Set<Campaign> campaigns = ConcurrentHashMap.newKeySet();

  /** Creates a client that owns an open store and its context's loop. */
  public EngineClient(OpenStore store) {
    this(store, new Callbacks(store.context().loop()));
  }

  private EngineClient(OpenStore store, Callbacks pool) {
    this(store, pool, pool::shutDown);
  }

  /**
   * Creates a client whose user code runs on a given executor.
   *
   * @param endCallbacks ends the executor, waiting for at most so many nanoseconds
   */
  public EngineClient(OpenStore store, Executor callbacks, LongConsumer endCallbacks) {
    Context context = store.context();
    this.store = store;
    this.endCallbacks = endCallbacks;
    this.events = new Events(context, callbacks);
    LocalQueues queues = new LocalQueues(context, new Requests(store));
    this.acquisitions =
        new Acquisitions(store, queues, new Handles(context, events, callbacks), events);
    events.opened(new Activity(acquisitions));
  }

  @Override
  public DistributedLock lock(String name) {
    return retainable(LockSpec.single(name, LockMode.EXCLUSIVE, false));
  }

  @Override
  public DistributedLock fairLock(String name) {
    return new EngineLock(acquisitions, LockSpec.single(name, LockMode.EXCLUSIVE, true));
  }

  @Override
  public DistributedReadWriteLock readWriteLock(String name) {
    return new Sides(
        new EngineLock(acquisitions, LockSpec.single(name, LockMode.SHARED, true)), fairLock(name));
  }

  @Override
  public DistributedLock allOf(Collection<String> names) {
    return retainable(LockSpec.composite(names, true));
  }

  @Override
  public DistributedLock anyOf(Collection<String> names) {
    return new EngineLock(acquisitions, LockSpec.composite(names, false));
  }

  @Override
  public DistributedLock semaphore(String name, int permits) {
    return new EngineLock(acquisitions, LockSpec.semaphore(name, permits));
  }

  @Override
  public boolean tryClaim(String name, Duration keep) {
    return claimIfFree(name, keep).isPresent();
  }

  @Override
  public Optional<ClaimInfo> claimIfFree(String name, Duration keep, String note) {
    return new Claim(store, name, keep, note).await(events);
  }

  @Override
  public Leadership lead(String name, LockTask<?, ?> term) {
    store.ensureOpen();
    Campaign campaign =
        new Campaign(store, fairLock(name), requireNonNull(term, "term"), campaigns::remove);
    campaigns.add(campaign);
    campaign.start();
    return campaign;
  }

  @Override
  public LockAdmin admin() {
    return new Admin(store);
  }

  @Override
  public Set<Guarantee> guarantees() {
    Set<Guarantee> inOrder = EnumSet.noneOf(Guarantee.class);
    inOrder.addAll(store.context().loop().call(() -> store.store().guarantees()));
    return Collections.unmodifiableSet(inOrder);
  }

  @Override
  public void close() {
    if (store.beginClosing()) {
      Shutdown.run(acquisitions, endCallbacks, List.copyOf(campaigns));
    }
  }

  /** Does the part of {@link #close} that needs no thread: it ends every wait and every hold. */
  public CompletableFuture<?> drain() {
    store.beginClosing();
    return Shutdown.drain(acquisitions);
  }

  @Override
  public String toString() {
    return "Lock client for " + store;
  }

  private DistributedLock retainable(LockSpec spec) {
    return new EngineLock(acquisitions, spec.withRetain(store.context().settings().retain()));
  }
}
