package dev.latchkey.tck.internal.checks;

import static dev.latchkey.tck.internal.run.Check.check;
import static dev.latchkey.tck.internal.run.Phase.IDLE;
import static dev.latchkey.tck.internal.run.Phase.TIMED;

import dev.latchkey.Deadlock;
import dev.latchkey.DeadlockPolicy;
import dev.latchkey.DistributedLock;
import dev.latchkey.Guarantee;
import dev.latchkey.LockClient;
import dev.latchkey.LockDeadlockException;
import dev.latchkey.LockHandle;
import dev.latchkey.Participant;
import dev.latchkey.tck.Rule;
import dev.latchkey.tck.internal.run.Check;
import dev.latchkey.tck.internal.run.Expectations.Stopwatch;
import dev.latchkey.tck.internal.run.Threads;
import dev.latchkey.tck.internal.run.Trial;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;

/** Rules 9.1 to 9.4. */
final class DeadlockChecks {
  static final List<Check> ALL =
      List.of(
          check(
              Rule.DEADLOCK_FOUND,
              'a',
              TIMED,
              "a third client sees a cycle through a reader that waits behind a writer",
              DeadlockChecks::reported),
          check(
              Rule.NO_FALSE_DEADLOCK,
              'a',
              TIMED,
              "a wait that has timed out is taken back, and closes no cycle",
              DeadlockChecks::notAfterTimeout),
          check(
              Rule.DEADLOCK_BROKEN,
              'a',
              TIMED,
              "of two clients that take two locks in opposite orders, one fails",
              DeadlockChecks::broken),
          check(
              Rule.WAITERS_COUNTED,
              'a',
              IDLE,
              "calls behind a holder and a waiter are counted, and the waiter keeps its place",
              DeadlockChecks::counted));

  private static final Duration DETECTION = Duration.ofSeconds(3);

  private DeadlockChecks() {}

  private static void reported(Trial trial) throws Exception {
    String shared = trial.name();
    // The longest name makes the longest description.
    String plain = trial.name("b").concat("x".repeat(512)).substring(0, 512);
    var go = new CompletableFuture<Void>();
    var first = nest(trial, LockKind.READ.of(trial.a(), shared), trial.a().lock(plain), go);
    var second = nest(trial, trial.b().lock(plain), LockKind.READ.of(trial.b(), shared), go);
    var writer = trial.enqueue(LockKind.WRITE.of(trial.c(), shared), 1);
    go.complete(null);
    trial.eventually("the deadlock shows", () -> deadlockOn(trial, shared).isPresent());
    trial.expectEqual(
        Set.of("client-a waits for " + plain, "client-b waits for " + shared),
        trial.answer(() -> deadlockOn(trial, shared)).orElseThrow().members().stream()
            .map(DeadlockChecks::summarize)
            .collect(Collectors.toSet()),
        "The deadlock");
    writer.cancel(false);
    trial.await(first.thenCombine(second, Boolean::logicalAnd), "both threads");
  }

  private static void notAfterTimeout(Trial trial) throws Exception {
    DistributedLock ofA = trial.a().lock(trial.name());
    var timedOut = new CompletableFuture<Boolean>();
    var other =
        nest(trial, trial.b().lock(trial.name("b")), trial.b().lock(trial.name()), timedOut);
    ofA.call(
        trial.patience(),
        held -> {
          trial.a().lock(trial.name("b")).tryAcquire(Duration.ofMillis(1500));
          timedOut.complete(true);
          trial.eventually(
              "only the second wait shows",
              () -> !holderWaits(trial, trial.name()) && holderWaits(trial, trial.name("b")));
          trial.pause(Duration.ofSeconds(1));
          trial.expect(
              trial.answer(() -> deadlockOn(trial, trial.name())).isEmpty(),
              "Two waits that never overlapped were shown as a deadlock");
          return held;
        });
    trial.await(other, "the second thread");
  }

  private static void broken(Trial trial) throws Exception {
    LockClient one = trial.open(trial.builder().deadlocks(DeadlockPolicy.BREAK));
    LockClient two = trial.open(trial.builder().deadlocks(DeadlockPolicy.BREAK));
    var go = new CompletableFuture<Void>();
    var first = nest(trial, one.lock(trial.name()), one.lock(trial.name("b")), go);
    var second = nest(trial, two.fairLock(trial.name("b")), two.fairLock(trial.name()), go);
    Stopwatch watch = trial.stopwatch();
    go.complete(null);
    trial.await(CompletableFuture.anyOf(first, second), "the end of either wait");
    if (one.guarantees().contains(Guarantee.WAKES_WAITERS)) {
      watch.expectAtMost(DETECTION, "Breaking the deadlock");
    }
    trial.expect(
        trial.await(first.thenCombine(second, Boolean::logicalXor), "both threads"),
        "Not exactly one wait failed");
  }

  private static void counted(Trial trial) throws Exception {
    LockHandle held = trial.hold(trial.a().lock(trial.name()));
    var behindHolder = trial.ask(trial.a().lock(trial.name()));
    var next = trial.enqueue(trial.b().lock(trial.name()), 1);
    trial.enqueue(trial.c().fairLock(trial.name()), 2);
    for (int i = 0; i < 20; i++) {
      trial.ask(trial.b().lock(trial.name()));
    }
    trial.eventually("23 calls wait", () -> trial.inspect(trial.name()).waitingCalls() == 23);
    behindHolder.cancel(false);
    trial.eventually("22 calls wait", () -> trial.inspect(trial.name()).waitingCalls() == 22);
    held.close();
    trial.await(next, "the turn of the first waiter");
  }

  /**
   * Has a new thread take one lock now, and later the other within it. The result is false if that
   * wait was failed to break a deadlock.
   */
  private static CompletableFuture<Boolean> nest(
      Trial trial, DistributedLock outer, DistributedLock inner, CompletableFuture<?> when)
      throws Exception {
    var holding = new CompletableFuture<Boolean>();
    CompletableFuture<Boolean> done =
        Threads.call(
            "nested",
            () -> {
              try {
                return outer.call(
                    trial.patience(),
                    held -> {
                      holding.complete(true);
                      trial.await(when, "the turn to take the second lock");
                      return inner.call(trial.patience(), both -> true);
                    });
              } catch (LockDeadlockException broken) {
                return false;
              }
            });
    trial.await(CompletableFuture.anyOf(holding, done), "the first lock");
    return done;
  }

  private static Optional<Deadlock> deadlockOn(Trial trial, String name) {
    return trial.c().admin().deadlocks().stream()
        .filter(found -> found.members().stream().anyMatch(one -> one.holds().containsKey(name)))
        .findFirst();
  }

  private static boolean holderWaits(Trial trial, String name) {
    return trial.inspect(name).holders().stream().anyMatch(one -> !one.waitsFor().isEmpty());
  }

  private static String summarize(Deadlock.Member member) {
    Participant holder = member.holds().values().iterator().next();
    return holder.owner().orElse("?") + " waits for " + member.waitsFor().get(0);
  }
}
