package dev.latchkey.bench.speed;

import dev.latchkey.Guarantee;
import dev.latchkey.LockClient;
import dev.latchkey.Locks;
import dev.latchkey.bench.measure.Conditions;
import dev.latchkey.bench.measure.Figures;
import dev.latchkey.bench.measure.Meters;
import dev.latchkey.bench.stores.Contender;
import dev.latchkey.bench.stores.Deployment;
import dev.latchkey.bench.stores.Store;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Predicate;

/**
 * Measures one store. Contenders take short turns in an order that rotates, so that a slow spell of
 * the machine, or the clean-up that one leaves to the server, falls on all of them alike.
 */
public final class SpeedRun {
  /**
   * What to run.
   *
   * @param warmUp the least unmeasured time for each contender, if all workloads are run
   */
  public record Plan(
      List<Workload> workloads,
      Predicate<Contender> contenders,
      Duration warmUp,
      Duration round,
      int rounds) {
    Plan without(Workload left) {
      List<Workload> rest = workloads.stream().filter(each -> each != left).toList();
      return new Plan(rest, contenders, warmUp, round, rounds);
    }
  }

  /** A workload is warm once the JIT compiler works for less than this share of a turn. */
  private static final double QUIET_COMPILER = 0.15;

  private static final int MOST_WARM_UP_PASSES = 8;

  private final Plan plan;
  private final List<Entrant> entrants;
  private final List<Integer> direct;
  private final List<Integer> delayed;

  private SpeedRun(Plan plan, List<Entrant> entrants, List<Integer> direct, List<Integer> delayed) {
    this.plan = plan;
    this.entrants = entrants;
    this.direct = direct;
    this.delayed = delayed;
  }

  /** Runs the plan on servers that are up. */
  public static SpeedResult measure(Store store, Deployment servers, Plan plan) throws Exception {
    List<Contender> all = servers.contenders();
    List<Entrant> entrants = all.stream().filter(plan.contenders()).map(Entrant::new).toList();
    double compilingShare;
    try (var line = servers.line(Workload.ONE_MILLISECOND)) {
      var run =
          new SpeedRun(
              wakesWaiters(servers) ? plan : plan.without(Workload.AFFINE),
              entrants,
              servers.ports(),
              line.ports());
      try {
        run.warmUp();
        compilingShare = run.playRounds();
        run.playRetaining();
      } finally {
        for (Entrant entrant : entrants) {
          entrant.disconnect();
        }
      }
    }
    List<String> faults = entrants.stream().flatMap(each -> each.faults().stream()).toList();
    String conditions =
        "Server %s; %s. %d rounds of %d ms after a warm-up of %s s or more; the JIT compiler worked for %s%% of the measured time."
            .formatted(
                servers.description(),
                Conditions.now(),
                plan.rounds(),
                plan.round().toMillis(),
                Figures.rounded(plan.warmUp().toMillis() / 1e3),
                Math.round(100 * compilingShare));
    return new SpeedResult(
        store,
        conditions,
        faults.isEmpty()
            && all.stream().filter(each -> each.role().isPeer()).allMatch(plan.contenders()),
        entrants.stream().flatMap(Entrant::scores).toList(),
        faults);
  }

  /** If not, a call for a name that another client has retained waits out the whole duration. */
  private static boolean wakesWaiters(Deployment servers) {
    try (LockClient client = Locks.connect(servers.url(servers.ports()))) {
      return client.guarantees().contains(Guarantee.WAKES_WAITERS);
    }
  }

  /**
   * Code compiled for one workload is thrown away when the next takes a new path, and on few cores
   * the compiler slows whoever it works for. So each contender goes round until it is left alone.
   */
  private void warmUp() throws InterruptedException {
    if (plan.warmUp().isZero()) {
      return;
    }
    // Spread makes the most calls in a second, so it gets the compiler to the drivers soonest.
    Duration half = plan.warmUp().dividedBy(2);
    playPasses(1, List.of(Workload.SPREAD), half);
    for (Entrant entrant : entrants) {
      List<Workload> cold = planned(true).stream().filter(entrant::runs).toList();
      for (int pass = 0; pass < MOST_WARM_UP_PASSES; pass++) {
        cold = stillCold(entrant, cold, half.dividedBy(Workload.DEFAULTS.size()));
      }
      entrant.forgetRounds();
    }
  }

  /** Plays each workload once, and returns those that kept the compiler busy. */
  private List<Workload> stillCold(Entrant entrant, List<Workload> workloads, Duration turn)
      throws InterruptedException {
    List<Workload> cold = new ArrayList<>();
    for (Workload workload : workloads) {
      long compiledMillis = Meters.compileMillis();
      entrant.play(workload, routeOf(workload), turn);
      if (Meters.compileMillis() - compiledMillis > QUIET_COMPILER * turn.toMillis()) {
        cold.add(workload);
      }
    }
    return cold;
  }

  /** Returns the compilers' working time over the time taken, which shows if warm-up was enough. */
  private double playRounds() throws InterruptedException {
    long started = System.nanoTime();
    long compiledMillis = Meters.compileMillis();
    playPasses(plan.rounds(), planned(true), plan.round());
    return (Meters.compileMillis() - compiledMillis) * 1e6 / (System.nanoTime() - started);
  }

  private void playPasses(int passes, List<Workload> workloads, Duration turn)
      throws InterruptedException {
    List<Entrant> order = new ArrayList<>(entrants);
    for (int pass = 0; pass < passes; pass++) {
      for (Workload workload : workloads) {
        for (Entrant entrant : order) {
          if (entrant.runs(workload)) {
            entrant.play(workload, routeOf(workload), turn);
          }
        }
      }
      Collections.rotate(order, 1);
    }
  }

  /**
   * These come last, since the grants that they leave retained would burden the other workloads.
   */
  private void playRetaining() throws InterruptedException {
    for (Workload workload : planned(false)) {
      for (Entrant entrant : entrants) {
        if (workload == Workload.AFFINE && entrant.runs(workload)) {
          entrant.takeOwnNames(workload, routeOf(workload), plan.warmUp());
        }
        // The others' code is warm already.
        if (entrant.isLatchkey() && entrant.runs(workload)) {
          entrant.play(workload, routeOf(workload), plan.warmUp().dividedBy(6).plusMillis(1));
          entrant.forgetRounds(workload);
        }
      }
      playPasses(plan.rounds(), List.of(workload), plan.round());
    }
  }

  private List<Workload> planned(boolean atDefaults) {
    return plan.workloads().stream()
        .filter(each -> Workload.DEFAULTS.contains(each) == atDefaults)
        .toList();
  }

  private List<Integer> routeOf(Workload workload) {
    return workload.isDelayed() ? delayed : direct;
  }
}
