package dev.latchkey.simulation;

import static dev.latchkey.simulation.Timeline.MILLISECOND;
import static dev.latchkey.simulation.Timeline.SECOND;

import java.util.List;
import java.util.Locale;
import java.util.stream.LongStream;

/**
 * The set-up of one run, which follows from its seed. Times are in nanoseconds.
 *
 * @param stores one store, or the old and the new store of a bridge
 * @param workers how many calls each client has under way at most
 * @param names how many names the workers compete for
 * @param latency the longest that a healthy message takes, one way
 * @param pace the longest that a worker usually holds a lock, or waits between calls
 * @param faultOdds one message in this many meets a fault, in rough conditions
 * @param nests whether the workers are threads that take locks within locks, and so deadlock
 */
record Scenario(
    long seed,
    Conditions conditions,
    List<StoreKind> stores,
    long lease,
    long storeTimeout,
    int clients,
    int workers,
    int names,
    int maxWaiters,
    long latency,
    long pace,
    int faultOdds,
    long duration,
    boolean nests) {

  /** What goes wrong in a run, and so what may be asked of the clients. */
  enum Conditions {
    /** Messages overtake each other, hints are lost and clocks drift. No call may fail. */
    CALM,
    /** As calm, with outages of up to a quarter of the lease. No hold may be lost. */
    SHORT_OUTAGES,
    /** Thousands of holds, bursts and short outages on a narrow link. No hold may be lost. */
    OVERLOAD,
    /** Every fault at once. Calls may fail, and holds may be lost. */
    ROUGH
  }

  enum StoreKind {
    QUEUE,
    RECORD,
    SESSION
  }

  static final int FEW_WAITERS = 8;
  private static final int MANY_WAITERS = 50_000;
  private static final int SMALL_RUN_WORKERS = 12;

  static Scenario of(long seed) {
    Dice dice = new Dice(~seed);
    // The engine alone is the cheapest to run, and serves every store.
    List<StoreKind> kinds =
        List.of(
            StoreKind.QUEUE, StoreKind.QUEUE, StoreKind.QUEUE, StoreKind.RECORD, StoreKind.SESSION);
    List<StoreKind> stores =
        dice.oneIn(8) ? List.of(dice.pick(kinds), dice.pick(kinds)) : List.of(dice.pick(kinds));
    if (dice.oneIn(100)) {
      long lease = dice.pick(3, 10, 30) * SECOND;
      return new Scenario(
          seed,
          Conditions.OVERLOAD,
          stores,
          lease,
          usualTimeout(lease),
          1,
          0,
          1,
          MANY_WAITERS,
          lease / 150,
          0,
          0,
          5 * lease,
          false);
    }
    Conditions conditions =
        dice.pick(
            List.of(
                Conditions.CALM,
                Conditions.SHORT_OUTAGES,
                Conditions.ROUGH,
                Conditions.ROUGH,
                Conditions.ROUGH));
    boolean rough = conditions == Conditions.ROUGH;
    long lease = dice.pick(1, 3, 3, 10) * SECOND;
    if (dice.oneIn(3)) {
      return new Scenario(
          seed,
          dice.oneIn(3) ? Conditions.CALM : conditions,
          stores,
          lease,
          usualTimeout(lease),
          dice.pick(1, 2, 3, 5),
          dice.pick(1, 2, 4),
          dice.pick(2, 3, 5, 8),
          MANY_WAITERS,
          lease / dice.pick(1_000, 3_000, 10_000),
          lease / 3,
          dice.pick(5, 10, 50, 300),
          dice.between(20, 60) * SECOND,
          true);
    }
    return new Scenario(
        seed,
        conditions,
        stores,
        lease,
        rough && dice.oneIn(3) ? lease / 5 : usualTimeout(lease),
        dice.pick(2, 3, 5),
        dice.oneIn(20) ? 24 : dice.pick(1, 2, 4, 6),
        dice.pick(1, 3, 8, 20),
        rough && dice.oneIn(4) ? FEW_WAITERS : MANY_WAITERS,
        lease / (rough ? dice.pick(30, 300, 3_000, 10_000) : dice.pick(1_000, 3_000, 10_000)),
        lease / dice.pick(3, 10, 50),
        dice.pick(10, 50, 300, 3_000),
        dice.between(4, 12) * lease,
        false);
  }

  /** Returns the seeds of the small runs of one kind with async workers, from the lowest. */
  static LongStream seeds(Conditions conditions, StoreKind... stores) {
    return seeds(false, conditions, stores);
  }

  /** Like {@link #seeds}, for the runs whose threads deadlock. */
  static LongStream nestingSeeds(Conditions conditions, StoreKind... stores) {
    return seeds(true, conditions, stores);
  }

  private static LongStream seeds(boolean nests, Conditions conditions, StoreKind... stores) {
    return LongStream.iterate(1, seed -> seed + 1)
        .mapToObj(Scenario::of)
        .filter(run -> run.conditions == conditions && run.stores.equals(List.of(stores)))
        .filter(run -> run.nests == nests && run.clients * run.workers <= SMALL_RUN_WORKERS)
        .mapToLong(Scenario::seed);
  }

  boolean isCalm() {
    return conditions == Conditions.CALM;
  }

  /** On a store of records, a client can lose the race to write a busy name again and again. */
  boolean answersEveryCall() {
    return isCalm() && !stores.contains(StoreKind.RECORD);
  }

  /** In one run in three, most clients retain their grants, each for a time of its own. */
  long retain(int client) {
    Dice dice = new Dice(seed * 31 + client);
    return seed % 3 != 0 || conditions == Conditions.OVERLOAD || dice.oneIn(4)
        ? 0
        : dice.between(1, lease);
  }

  boolean isRough() {
    return conditions == Conditions.ROUGH;
  }

  @Override
  public String toString() {
    return String.format(
        Locale.ROOT,
        "%s on %s, %d clients of %d %s, %d names, lease %d ms, store timeout %d ms",
        conditions,
        stores,
        clients,
        workers,
        nests ? "threads" : "workers",
        names,
        lease / MILLISECOND,
        storeTimeout / MILLISECOND);
  }

  private static long usualTimeout(long lease) {
    return Math.max(2 * SECOND, Math.min(5 * SECOND, lease / 3));
  }
}
