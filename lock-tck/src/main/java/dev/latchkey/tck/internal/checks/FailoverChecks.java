package dev.latchkey.tck.internal.checks;

import static dev.latchkey.tck.internal.run.Check.check;

import dev.latchkey.DistributedLock;
import dev.latchkey.Guarantee;
import dev.latchkey.LockClient;
import dev.latchkey.LockHandle;
import dev.latchkey.LockLostException;
import dev.latchkey.LockUnavailableException;
import dev.latchkey.tck.Rule;
import dev.latchkey.tck.internal.run.Check;
import dev.latchkey.tck.internal.run.Inconclusive;
import dev.latchkey.tck.internal.run.Phase;
import dev.latchkey.tck.internal.run.RunSettings;
import dev.latchkey.tck.internal.run.Threads;
import dev.latchkey.tck.internal.run.Trial;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;

/** A store whose lead passes to another node while the old leader lives on. */
final class FailoverChecks {
  /** Several, since a store may spread its names over nodes of which only one is struck. */
  private static final int NAMES = 8;

  /** How long a release that a failover undid may go on blocking its name. */
  private static final Duration RELEASED_AGAIN = Duration.ofSeconds(6);

  static final List<Check> ALL =
      List.of(
          check(
                  Rule.EXCLUSION,
                  'f',
                  Phase.LEADER_STALL,
                  "a leader that stalls past a lease and returns makes no second holder",
                  FailoverChecks::leaderReturns)
              .given(Guarantee.SURVIVES_FAILOVER),
          check(
                  Rule.DURABLE_TOKENS,
                  'f',
                  Phase.PLANNED_FAILOVER,
                  "tokens rise after a planned failover",
                  StoreFaultChecks::tokensRise)
              .given(Guarantee.SURVIVES_FAILOVER),
          check(
                  Rule.RENEWAL,
                  'f',
                  Phase.PLANNED_FAILOVER,
                  "a hold outlasts a planned failover",
                  StoreFaultChecks::outlastsRestart)
              .given(Guarantee.SURVIVES_FAILOVER),
          check(
              Rule.RECOVERY,
              'f',
              Phase.LEADER_STALL,
              "a client works without a stalled leader, and after its return",
              trial ->
                  StoreFaultChecks.recovers(trial, client -> StoreFaultChecks.use(trial, client))),
          check(
              Rule.BRIEF_OVERLAP,
              'a',
              Phase.PARTITION,
              "a holder that reaches both sides of a partition follows the majority",
              FailoverChecks::followsTheMajority),
          check(
              Rule.NOTHING_STRANDED,
              'a',
              Phase.PLANNED_FAILOVER,
              "names that are released during a planned failover come free",
              FailoverChecks::strandsNothing));

  private FailoverChecks() {}

  /** The old leader has heard no renewal for more than a lease when it wakes. */
  private static void leaderReturns(Trial trial) throws Exception {
    // The hold must outlast the election, or there would be nothing left for the old leader to end.
    Duration lease = trial.lease().multipliedBy(2);
    String others = trial.partition().majorityUrl();
    LockHandle held = trial.hold(trial.open(others, lease).lock(trial.name()));
    LockClient rival = trial.open(others, RunSettings.LONG_LEASE);
    var waiter = trial.enqueue(rival.lock(trial.name()), 1);
    var overlap = waiter.thenApply(next -> held.isHeld());
    trial.strike();
    trial.pause(lease.plus(trial.expiry()));
    boolean outlastedElection = held.isHeld();
    trial.repair();
    trial.happensWithin(lease.dividedBy(3), overlap::isDone);
    trial.expect(!overlap.getNow(false), "A second holder was granted beside the first");
    if (!outlastedElection) {
      throw new Inconclusive("the hold ran out during the election");
    }
  }

  private static void followsTheMajority(Trial trial) throws Exception {
    List<String> names = trial.names("held", NAMES);
    LockClient holder = trial.open(trial.fixture().url(), trial.lease());
    LockClient rival = trial.open(trial.partition().majorityUrl(), RunSettings.LONG_LEASE);
    List<LockHandle> holds = trial.holdAll(holder, names);
    trial.strike();
    // Grants of other names show that the majority has taken over.
    trial.holdAll(rival, trial.names("probe", NAMES));
    var rivals = names.stream().map(name -> trial.ask(rival.lock(name))).toList();
    trial.happensWithin(trial.expiry(), () -> rivals.stream().allMatch(Future::isDone));
    List<LockHandle> doubled =
        IntStream.range(0, NAMES).filter(i -> rivals.get(i).isDone()).mapToObj(holds::get).toList();
    var watch = trial.stopwatch();
    trial.expect(
        trial.happensWithin(
            trial.lease().multipliedBy(3), () -> doubled.stream().noneMatch(LockHandle::isHeld)),
        "A lock had two holders for as long as the partition lasted");
    watch.expectAtMost(trial.lease(), "The overlap of two holders");
  }

  private static void strandsNothing(Trial trial) throws Exception {
    List<String> names = trial.names("own", NAMES);
    LockClient client = trial.open(trial.fixture().url(), RunSettings.LONG_LEASE);
    var stop = new AtomicBoolean();
    var loops =
        names.stream()
            .map(name -> Threads.run(name, () -> takeUntil(stop, client.lock(name), trial)))
            .toList();
    try {
      trial.strike();
      trial.pause(Duration.ofMillis(300));
      trial.repair();
    } finally {
      stop.set(true);
    }
    Threads.joinAll(loops);
    LockClient rival =
        trial.answer(() -> trial.open(trial.fixture().url(), RunSettings.LONG_LEASE));
    var watch = trial.stopwatch();
    var rivals = names.stream().map(name -> trial.ask(rival.lock(name))).toList();
    trial.expect(
        trial.happensWithin(
                RELEASED_AGAIN.multipliedBy(2), () -> rivals.stream().allMatch(Future::isDone))
            && rivals.stream().noneMatch(CompletableFuture::isCompletedExceptionally),
        "A name stayed busy after its only user had released it");
    watch.expectAtMost(RELEASED_AGAIN, "Freeing the names");
  }

  private static void takeUntil(AtomicBoolean stop, DistributedLock lock, Trial trial) {
    while (!stop.get()) {
      try {
        // A name is held for most of the time, so that a failover is likely to copy a hold.
        Optional<LockHandle> held = lock.tryAcquire(Duration.ZERO);
        trial.pause(Duration.ofMillis(10));
        held.ifPresent(LockHandle::close);
      } catch (LockUnavailableException | LockLostException e) {
        trial.pause(Duration.ofMillis(10));
      }
    }
  }
}
