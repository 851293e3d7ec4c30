package dev.latchkey.tck.internal.checks;

import static dev.latchkey.tck.internal.run.Check.check;
import static dev.latchkey.tck.internal.run.Phase.ALONE;
import static dev.latchkey.tck.internal.run.Phase.BUSY;
import static dev.latchkey.tck.internal.run.Phase.TIMED;

import dev.latchkey.DistributedLock;
import dev.latchkey.LockClient;
import dev.latchkey.LockHandle;
import dev.latchkey.LossReason;
import dev.latchkey.tck.Capability;
import dev.latchkey.tck.Rule;
import dev.latchkey.tck.fault.FaultProxy;
import dev.latchkey.tck.internal.run.Check;
import dev.latchkey.tck.internal.run.Threads;
import dev.latchkey.tck.internal.run.Trial;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Rule 7.4. */
final class ShutdownChecks {
  /** The threads of the kit and of the JDK's own pools, which belong to no client. */
  private static final Pattern NOT_A_CLIENTS =
      Pattern.compile(
          Threads.PREFIX + "|ForkJoinPool|CompletableFuture|process reaper|Attach Listener");

  static final List<Check> ALL =
      List.of(
          check(
              Rule.SHUTDOWN,
              'b',
              BUSY,
              "closing fails waiters, refuses acquires and lets a holder finish",
              ShutdownChecks::orderly),
          check(
              Rule.SHUTDOWN,
              'c',
              TIMED,
              "a holder that outstays the grace is told, and its lock is freed",
              ShutdownChecks::graceRunsOut),
          check(
                  Rule.SHUTDOWN,
                  'd',
                  TIMED,
                  "closing is bounded on a silent link",
                  ShutdownChecks::silentLink)
              .needing(Capability.PROXY),
          check(
              Rule.SHUTDOWN,
              'e',
              ALONE,
              "closing leaves no thread",
              trial -> leavesNoThread(trial, trial.fixture().url(), () -> {})),
          check(
                  Rule.SHUTDOWN,
                  'f',
                  ALONE,
                  "closing on a cut link leaves no thread",
                  ShutdownChecks::cutLink)
              .needing(Capability.PROXY));

  private ShutdownChecks() {}

  static Set<Thread> clientThreads() {
    return Thread.getAllStackTraces().keySet().stream()
        .filter(thread -> !NOT_A_CLIENTS.matcher(thread.getName()).lookingAt())
        .collect(Collectors.toSet());
  }

  static void closesWithoutStore(Trial trial, String url, Runnable fault) throws Exception {
    LockClient client = trial.open(url, trial.lease());
    LockHandle held = trial.hold(client.lock(trial.name()));
    var waiter = trial.ask(client.fairLock(trial.name()));
    fault.run();
    var watch = trial.stopwatch();
    trial.await(Threads.run("close", client::close), "close() to return");
    // One timeout for the releases, and two for the driver to give up its connections and threads.
    watch.expectAtMost(Trial.SHORT_TIMEOUT.multipliedBy(3), "Closing");
    trial.await(held.whenLost(), "the holder to be told");
    trial.expectThrown(
        IllegalStateException.class, "A wait", () -> trial.await(waiter, "the waiter to fail"));
  }

  private static void orderly(Trial trial) throws Exception {
    LockClient client = trial.open(trial.builder().closeGrace(trial.patience().multipliedBy(2)));
    trial.hold(trial.a().lock(trial.name()));
    var waiter = trial.enqueue(client.lock(trial.name()), 1);
    LockHandle held = trial.hold(client.lock(trial.name("held")));
    DistributedLock fresh = client.lock(trial.name("fresh"));

    CompletableFuture<?> closing = Threads.run("close", client::close);
    trial.expectThrown(
        IllegalStateException.class, "A wait", () -> trial.await(waiter, "the waiter to fail"));
    trial.expectThrown(
        IllegalStateException.class,
        "An acquire while closing",
        () -> fresh.acquire(trial.patience()));
    trial.expect(held.isHeld() && !closing.isDone(), "The holder was given no grace");
    held.close();
    trial.await(closing, "close() to return once the holder had finished");
    client.close();
    trial.expectEqual(0, trial.inspect(trial.name()).waiterCount(), "The number of waiters left");
    trial.expectFree(trial.b().lock(trial.name("held")), "The closed client's lock was busy");
  }

  private static void graceRunsOut(Trial trial) throws Exception {
    Duration grace = Duration.ofMillis(500);
    LockClient client = trial.open(trial.builder().closeGrace(grace));
    LockHandle held = trial.hold(client.lock(trial.name()));
    var watch = trial.stopwatch();
    CompletableFuture<?> closing = Threads.run("close", client::close);
    trial.expectLost(held, LossReason.CLIENT_CLOSED);
    watch.expectAtLeast(grace, "The grace");
    watch.expectAtMost(grace, "The grace");
    trial.await(closing, "close() to return");
    trial.expectFree(trial.b().lock(trial.name()), "The closed client's lock was busy");
  }

  private static void silentLink(Trial trial) throws Exception {
    FaultProxy proxy = trial.proxy();
    closesWithoutStore(trial, proxy.url(), proxy::silence);
  }

  private static void cutLink(Trial trial) throws Exception {
    FaultProxy proxy = trial.proxy();
    leavesNoThread(trial, proxy.url(), proxy::cut);
  }

  private static void leavesNoThread(Trial trial, String url, Runnable fault) throws Exception {
    // A first client starts the threads that a driver keeps for the whole JVM.
    LockClient first = trial.open(trial.builder());
    trial.pass(first.lock(trial.name("first")));
    first.close();
    Set<Thread> before = clientThreads();

    LockClient client = trial.open(url, trial.lease());
    trial.hold(client.lock(trial.name()));
    trial.ask(client.fairLock(trial.name()));
    fault.run();
    client.close();
    Supplier<List<String>> left =
        () ->
            clientThreads().stream()
                .filter(thread -> !before.contains(thread))
                .map(Thread::getName)
                .toList();
    boolean gone = trial.happensWithin(trial.patience(), () -> left.get().isEmpty());
    trial.expect(gone, "Closing left the threads " + left.get());
  }
}
