package dev.latchkey.tck.internal.checks;

import static dev.latchkey.tck.internal.run.Check.check;
import static dev.latchkey.tck.internal.run.Phase.ALONE;
import static dev.latchkey.tck.internal.run.Phase.BUSY;
import static dev.latchkey.tck.internal.run.Phase.TIMED;

import dev.latchkey.DistributedLock;
import dev.latchkey.LockClient;
import dev.latchkey.LockEvent;
import dev.latchkey.LockHandle;
import dev.latchkey.LockListener;
import dev.latchkey.tck.Capability;
import dev.latchkey.tck.Rule;
import dev.latchkey.tck.fault.FaultProxy;
import dev.latchkey.tck.internal.run.Check;
import dev.latchkey.tck.internal.run.Threads;
import dev.latchkey.tck.internal.run.Trial;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntSupplier;
import java.util.function.LongSupplier;
import java.util.stream.Stream;

/** Rules 7.1 to 7.3. */
final class ResourceChecks {
  private static final int NAMES = 100;

  /** What a pool or a cache may add while {@link #NAMES} more come: far less than one each. */
  private static final int GROWTH_ALLOWED = NAMES / 4;

  static final List<Check> ALL =
      List.of(
          check(
                  Rule.NO_RESIDUE,
                  'a',
                  ALONE,
                  "one-off locks and claims leave nothing in the store",
                  ResourceChecks::storeResidue)
              .needing(Capability.ENTRY_COUNT),
          check(
              Rule.NO_RESIDUE,
              'b',
              ALONE,
              "the client forgets one-off names",
              ResourceChecks::clientResidue),
          check(
              Rule.BOUNDED_RESOURCES,
              'a',
              ALONE,
              "threads do not grow with holds and waiters",
              trial ->
                  bounded(
                      trial, trial.b(), "threads", () -> ShutdownChecks.clientThreads().size())),
          check(
                  Rule.BOUNDED_RESOURCES,
                  'b',
                  BUSY,
                  "connections do not grow with holds and waiters",
                  ResourceChecks::connections)
              .needing(Capability.PROXY),
          check(
                  Rule.BOUNDED_RESOURCES,
                  'c',
                  BUSY,
                  "waiting virtual threads leave their carriers free",
                  ResourceChecks::carriers)
              .needing(Capability.VIRTUAL_THREADS),
          check(
              Rule.CALLBACKS,
              'a',
              TIMED,
              "stuck and throwing callbacks delay no renewal and no other lock",
              ResourceChecks::stuckCallbacks),
          check(
              Rule.CALLBACKS,
              'b',
              BUSY,
              "a callback may block on another lock",
              ResourceChecks::blockingCallback));

  private ResourceChecks() {}

  private static void storeResidue(Trial trial) throws Exception {
    String namespace = trial.setup().namespaces().get(1);
    LockClient holder = trial.open(trial.builder().namespace(namespace).lease(trial.lease()));
    LockClient waiter = trial.open(trial.builder().namespace(namespace).lease(trial.lease()));
    useOnce(trial, holder, waiter, trial.names("first", 2));
    long before = trial.fixture().countEntries(namespace);
    List<String> names = trial.names("one-off", NAMES);
    trial.inParallel(
        4,
        part -> {
          for (int i = part; i < NAMES; i += 4) {
            holder.tryClaim(names.get(i), Duration.ofMillis(1));
          }
        });
    useOnce(trial, holder, waiter, names);
    LongSupplier growth = () -> trial.fixture().countEntries(namespace) - before;
    boolean cleared =
        trial.happensWithin(trial.patience(), () -> growth.getAsLong() <= GROWTH_ALLOWED);
    trial.expect(cleared, NAMES + " one-off names left " + growth.getAsLong() + " entries");
  }

  private static void clientResidue(Trial trial) throws Exception {
    List<Reference<String>> names = useAndDrop(trial);
    LongSupplier kept = () -> names.stream().filter(name -> name.get() != null).count();
    // A timer that was cancelled may keep its task until it would have run.
    boolean forgotten =
        trial.happensWithin(
            trial.patience(),
            () -> {
              trial.pause(Duration.ofMillis(200));
              System.gc();
              return kept.getAsLong() <= GROWTH_ALLOWED;
            });
    trial.expect(forgotten, "The client kept " + kept.getAsLong() + " of " + NAMES + " names");
  }

  private static List<Reference<String>> useAndDrop(Trial trial) throws Exception {
    List<String> names = trial.names("one-off", NAMES);
    useOnce(trial, trial.brief(), trial.open(trial.builder().lease(trial.lease())), names);
    return names.stream().<Reference<String>>map(WeakReference::new).toList();
  }

  /**
   * Takes each name through a hold, and a wait that is granted or withdrawn. Keeps no reference.
   */
  private static void useOnce(Trial trial, LockClient holder, LockClient waiter, List<String> names)
      throws Exception {
    List<CompletableFuture<LockHandle>> holds =
        names.stream().map(name -> holder.lock(name).acquireAsync(trial.patience())).toList();
    Threads.joinAll(holds);
    List<CompletableFuture<LockHandle>> waits = new ArrayList<>();
    for (String name : names) {
      waits.add(LockKind.inTurn(waits.size()).of(waiter, name).acquireAsync(trial.patience()));
    }
    String last = names.get(names.size() - 1);
    trial.eventually(
        "the last request waits", () -> holder.admin().inspect(last).waiterCount() > 0);
    waits.subList(0, names.size() / 2).forEach(request -> request.cancel(false));
    // A short lease may run out in this burst of work, which is not this check's concern.
    for (CompletableFuture<LockHandle> request :
        Stream.concat(holds.stream(), waits.stream()).toList()) {
      request.thenCompose(LockHandle::releaseAsync);
    }
    Threads.joinAll(waits.subList(names.size() / 2, names.size()));
  }

  private static void connections(Trial trial) throws Exception {
    FaultProxy proxy = trial.proxy();
    LockClient client = trial.open(trial.setup().builder(proxy.url()));
    int servers = proxy.endpoints().size();
    bounded(trial, client, "connections a server", () -> proxy.connectionCount() / servers);
  }

  /** Compares a second batch with a first, which has filled the pools that start empty. */
  private static void bounded(Trial trial, LockClient client, String what, IntSupplier count)
      throws Exception {
    holdAndWait(trial, client, trial.names("first", NAMES));
    int before = count.getAsInt();
    holdAndWait(trial, client, trial.names("second", NAMES));
    int growth = count.getAsInt() - before;
    trial.expect(
        growth <= GROWTH_ALLOWED,
        NAMES + " more holds and waiters took " + growth + " more " + what);
  }

  private static void holdAndWait(Trial trial, LockClient client, List<String> names)
      throws Exception {
    trial.holdAll(client, names);
    names.forEach(name -> trial.ask(client.fairLock(name)));
    trial.awaitWaiters(names.get(names.size() - 1), 1);
  }

  private static void carriers(Trial trial) throws Exception {
    var virtualThreads =
        (Executor) Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null);
    LockHandle held = trial.hold(trial.a().lock(trial.name()));
    DistributedLock lock = trial.b().lock(trial.name());
    int count = 4 * Runtime.getRuntime().availableProcessors();
    var started = new AtomicInteger();
    Runnable waiter =
        () -> {
          started.incrementAndGet();
          lock.acquire(trial.patience().multipliedBy(2)).close();
        };
    var waiters =
        Stream.generate(() -> CompletableFuture.runAsync(waiter, virtualThreads))
            .limit(count)
            .toList();
    trial.eventually("more threads wait than there are carriers", () -> started.get() == count);
    held.close();
    Threads.joinAll(waiters);
  }

  private static void stuckCallbacks(Trial trial) throws Exception {
    var end = new CompletableFuture<Boolean>();
    var stuck =
        new LockListener() {
          @Override
          public void onRequested(LockEvent event) {
            throw new IllegalStateException("The kit's listener throws on purpose");
          }

          @Override
          public void onAcquired(LockEvent event) {
            end.join();
          }
        };
    try {
      LockClient client = trial.open(trial.builder().lease(trial.lease()).listener(stuck));
      LockHandle held = trial.hold(client.lock(trial.name()));
      for (String name : trial.names("stuck", 3)) {
        LockHandle gate = trial.hold(trial.a().lock(name));
        trial.ask(client.lock(name)).thenRun(end::join);
        gate.close();
      }
      trial.pause(trial.expiry());
      held.ensureHeld();
      trial.expectBusy(trial.b().lock(trial.name()), "The store let the hold expire");
      trial.pass(client.lock(trial.name("other")));
    } finally {
      end.complete(true);
    }
  }

  /** On an I/O thread or the engine's, the inner acquire would wait for its own thread. */
  private static void blockingCallback(Trial trial) throws Exception {
    LockHandle gate = trial.hold(trial.a().lock(trial.name()));
    DistributedLock inner = trial.b().lock(trial.name("inner"));
    CompletableFuture<Long> nested =
        trial
            .enqueue(trial.b().lock(trial.name()), 1)
            .thenApply(outer -> inner.call(trial.patience(), LockHandle::fencingToken));
    gate.close();
    trial.await(nested, "a blocking acquire inside a callback");
  }
}
