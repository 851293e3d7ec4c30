package dev.latchkey.tck.internal.checks;

import static dev.latchkey.tck.internal.run.Check.check;
import static dev.latchkey.tck.internal.run.Phase.BUSY;
import static dev.latchkey.tck.internal.run.Phase.TIMED;

import dev.latchkey.DistributedLock;
import dev.latchkey.Guarantee;
import dev.latchkey.LockClient;
import dev.latchkey.LockHandle;
import dev.latchkey.tck.Capability;
import dev.latchkey.tck.Rule;
import dev.latchkey.tck.fault.FaultProxy;
import dev.latchkey.tck.internal.run.Check;
import dev.latchkey.tck.internal.run.Threads;
import dev.latchkey.tck.internal.run.Trial;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;

/** Rules 2.1, 2.2, 2.5 and 2.6: who goes next, and when. */
final class QueueChecks {
  /** Well under the second at which the engine polls when it is not woken. */
  private static final Duration WOKEN_WITHIN = Duration.ofMillis(500);

  static final List<Check> ALL =
      List.of(
          check(
              Rule.FAIRNESS,
              'a',
              BUSY,
              "waiters of three clients go in order of arrival",
              QueueChecks::inOrder),
          check(
              Rule.FAIRNESS,
              'b',
              BUSY,
              "a holder that asks again goes behind the waiters",
              QueueChecks::noBarging),
          check(
              Rule.NO_STARVATION,
              'a',
              BUSY,
              "waiters get past a client that re-acquires in a loop",
              QueueChecks::noStarvation),
          check(Rule.WAKE_UPS, 'a', TIMED, "a release wakes the next waiter", QueueChecks::woken)
              .given(Guarantee.WAKES_WAITERS),
          check(Rule.WAKE_UPS, 'b', TIMED, "a waiter does not poll the store", QueueChecks::quiet)
              .given(Guarantee.WAKES_WAITERS)
              .needing(Capability.PROXY),
          check(
              Rule.QUEUE_PLACES,
              'a',
              TIMED,
              "a waiter keeps its place for two leases",
              QueueChecks::keepsPlace));

  private QueueChecks() {}

  private static void inOrder(Trial trial) throws Exception {
    LockHandle held = trial.hold(trial.a().fairLock(trial.name()));
    List<Integer> arrivals = IntStream.rangeClosed(1, 8).boxed().toList();
    List<Integer> grants = new CopyOnWriteArrayList<>();
    for (int place : arrivals) {
      LockKind kind = place % 4 == 0 ? LockKind.WRITE : LockKind.FAIR;
      trial
          .enqueue(kind.of(trial.client(place * 2 / 3), trial.name()), place)
          .thenAccept(
              turn -> {
                grants.add(place);
                turn.releaseAsync();
              });
    }
    held.close();
    trial.eventually("every waiter has had its turn", () -> grants.size() == arrivals.size());
    trial.expectEqual(arrivals, grants, "The order of grants");
  }

  private static void noBarging(Trial trial) throws Exception {
    LockHandle held = trial.hold(trial.a().fairLock(trial.name()));
    for (int round = 0; round < 6; round++) {
      var waiter = trial.enqueue(trial.client(round + 1).fairLock(trial.name()), 1);
      held.close();
      trial.expectBusy(trial.client(round).fairLock(trial.name()), "A newcomer overtook a waiter");
      held = trial.await(waiter, "the waiter's turn");
    }
  }

  private static void noStarvation(Trial trial) throws Exception {
    var done = new AtomicBoolean();
    var running = new CompletableFuture<Boolean>();
    DistributedLock hogged = trial.a().lock(trial.name());
    Trial.Worker hog =
        worker -> {
          while (!done.get()) {
            LockHandle held = hogged.acquire(trial.patience());
            running.complete(true);
            trial.pause(Duration.ofMillis(1));
            held.close();
          }
        };
    CompletableFuture<?> hogs = Threads.run("hogs", () -> trial.inParallel(3, hog));
    try {
      trial.await(running, "the loop to start");
      for (LockKind kind : List.of(LockKind.PLAIN, LockKind.FAIR, LockKind.READ)) {
        trial.pass(kind.of(trial.b(), trial.name()));
        trial.pass(kind.of(trial.a(), trial.name()));
      }
    } finally {
      done.set(true);
    }
    trial.await(hogs, "the loop to end");
  }

  private static void woken(Trial trial) throws Exception {
    List<Duration> handOffs = new ArrayList<>();
    LockHandle held = trial.hold(trial.a().lock(trial.name()));
    for (int round = 0; round < 7; round++) {
      var waiter =
          trial.enqueue(LockKind.inTurn(round).of(trial.client(round + 1), trial.name()), 1);
      held.close();
      var watch = trial.stopwatch();
      held = trial.await(waiter, "the waiter's turn");
      handOffs.add(watch.running());
    }
    Collections.sort(handOffs);
    Duration median = handOffs.get(handOffs.size() / 2);
    trial.expect(
        median.compareTo(WOKEN_WITHIN) < 0,
        "The median hand-off took " + median.toMillis() + " ms");
  }

  private static void quiet(Trial trial) throws Exception {
    FaultProxy proxy = trial.proxy();
    // Apart from the other checks: on MongoDB, each change in a namespace costs its waiters a
    // request.
    String namespace = trial.setup().namespaces().get(1);
    LockClient holder = trial.open(trial.builder().namespace(namespace));
    LockClient waiter = trial.open(trial.setup().builder(proxy.url()).namespace(namespace));
    trial.pass(waiter.lock(trial.name()));
    long atStart = proxy.requestBytes();
    trial.pass(waiter.lock(trial.name()));
    long toLock = proxy.requestBytes() - atStart;

    trial.hold(holder.lock(trial.name()));
    trial.ask(waiter.lock(trial.name()), trial.patience().multipliedBy(3));
    trial.awaitWaiters(holder, trial.name(), 1);
    // Housekeeping, such as a sweep of claims, may fall in one window. Polling shows in both.
    long toWait = Math.min(sentInTwoSeconds(trial, proxy), sentInTwoSeconds(trial, proxy));
    // The engine asks once a second in case a wake-up was lost.
    trial.expect(
        toWait <= toLock * 8,
        "A lock and its release sent " + toLock + " bytes, and two seconds' wait sent " + toWait);
  }

  private static long sentInTwoSeconds(Trial trial, FaultProxy proxy) {
    var watch = trial.stopwatch();
    long before = proxy.requestBytes();
    trial.pause(Duration.ofSeconds(2));
    return (proxy.requestBytes() - before) * 2 / watch.elapsed().toSeconds();
  }

  private static void keepsPlace(Trial trial) throws Exception {
    LockHandle held = trial.hold(trial.a().fairLock(trial.name()));
    var first = trial.enqueue(trial.brief().fairLock(trial.name()), 1);
    var second = trial.enqueue(trial.b().fairLock(trial.name()), 2);
    trial.pause(trial.lease().multipliedBy(2));
    held.close();
    trial.await(CompletableFuture.anyOf(first, second), "the next grant");
    trial.expect(!second.isDone(), "A live waiter lost its place");
  }
}
