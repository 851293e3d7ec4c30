package dev.latchkey.bench.scale;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.latchkey.Locks;
import dev.latchkey.bench.measure.Conditions;
import dev.latchkey.bench.measure.Figures;
import dev.latchkey.bench.stores.Deployment;
import dev.latchkey.bench.stores.Store;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;

/** Runs the scale cases on one store, each with clients of its own. */
public final class ScaleRun {
  /** A part of the run. One-off names come first, and warm the JIT compiler for the others. */
  public enum Case {
    NAMES,
    HOLDS,
    WAITERS,
    FAIR_WAITERS,
    VIRTUAL_THREADS,
    OUTAGE,
    BURST,
    SILENT_CONNECTION,
    FROZEN_STORE,
    PERMITS,
    CROWD,
    OLD_SNAPSHOT;

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
  }

  /**
   * What to run.
   *
   * @param size the number of holds, waiters and virtual threads, and a tenth of the names
   * @param lease the lease of the holds
   * @param slowLease the lease of the cases that have a slow link
   * @param patience how long any one step may take before its case fails
   */
  public record Plan(
      List<Case> cases, int size, Duration lease, Duration slowLease, Duration patience) {}

  final Plan plan;
  final Deployment servers;
  final ScaleResult result;

  private ScaleRun(Plan plan, Deployment servers, ScaleResult result) {
    this.plan = plan;
    this.servers = servers;
    this.result = result;
  }

  /** Runs the plan on servers that are up. */
  public static ScaleResult measure(Store store, Deployment servers, Plan plan)
      throws IOException, InterruptedException {
    var result =
        new ScaleResult(store, "server %s; %s".formatted(servers.description(), Conditions.now()));
    var run = new ScaleRun(plan, servers, result);
    for (Case each : plan.cases()) {
      try {
        run.measure(each);
      } catch (InterruptedException e) {
        throw e;
      } catch (Exception e) {
        System.getLogger(ScaleRun.class.getName())
            .log(System.Logger.Level.ERROR, each.toString(), e);
        result
            .faults()
            .add(
                "%s failed with %s"
                    .formatted(each, e instanceof ExecutionException ? e.getCause() : e));
      }
    }
    return result;
  }

  Locks.Builder client() {
    return Locks.builder().url(servers.url(servers.ports()));
  }

  /** Returns the smaller size, at which costs are taken for comparison. */
  int tenth() {
    return plan.size() / 10;
  }

  /** Returns both sizes, for a label. */
  String sizes() {
    return Figures.exact(tenth()) + " → " + Figures.exact(plan.size());
  }

  void awaitAll(List<? extends CompletableFuture<?>> futures)
      throws ExecutionException, InterruptedException, TimeoutException {
    try {
      CompletableFuture.allOf(futures.toArray(CompletableFuture<?>[]::new))
          .get(plan.patience().toNanos(), NANOSECONDS);
    } catch (TimeoutException e) {
      long done = futures.stream().filter(Future::isDone).count();
      throw new TimeoutException(
          "%d of %d done after %d s".formatted(done, futures.size(), plan.patience().toSeconds()));
    }
  }

  private void measure(Case which) throws Exception {
    switch (which) {
      case NAMES -> OneOffNames.measure(this);
      case HOLDS -> ManyHolds.measure(this);
      case WAITERS -> LocalWaiters.measure(this);
      case FAIR_WAITERS -> FairWaiters.measure(this);
      case VIRTUAL_THREADS -> VirtualThreads.measure(this);
      case OUTAGE -> Outage.measure(this);
      case BURST -> Burst.measure(this);
      case SILENT_CONNECTION -> SilentConnection.measure(this);
      case FROZEN_STORE -> FrozenStore.measure(this);
      case PERMITS -> Permits.measure(this);
      case CROWD -> Crowd.measure(this);
      case OLD_SNAPSHOT -> OldSnapshot.measure(this);
    }
  }
}
