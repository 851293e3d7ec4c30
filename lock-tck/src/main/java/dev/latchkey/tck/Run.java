package dev.latchkey.tck;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.latchkey.Guarantee;
import dev.latchkey.LockClient;
import dev.latchkey.LockUnavailableException;
import dev.latchkey.spi.Failures;
import dev.latchkey.tck.fault.FaultProxy;
import dev.latchkey.tck.internal.run.Check;
import dev.latchkey.tck.internal.run.Inconclusive;
import dev.latchkey.tck.internal.run.Phase;
import dev.latchkey.tck.internal.run.PhaseState;
import dev.latchkey.tck.internal.run.RemoteClient;
import dev.latchkey.tck.internal.run.RunSettings;
import dev.latchkey.tck.internal.run.StallMeter;
import dev.latchkey.tck.internal.run.Threads;
import dev.latchkey.tck.internal.run.Trial;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One pass over some checks, phase by phase. */
final class Run {
  /** A check that takes this many times the patience is stuck in a call that should be bounded. */
  private static final int PATIENCES_PER_CHECK = 10;

  private final RunSettings setup;
  private final Consumer<CheckResult> progress;
  private final StallMeter stalls = new StallMeter();
  private final Semaphore slots;
  private final Map<Check, CheckResult> results = new HashMap<>();
  private final Thread caller = Thread.currentThread();
  private @Nullable RemoteClient child;

  Run(RunSettings setup, Consumer<CheckResult> progress) {
    this.setup = setup;
    this.progress = progress;
    slots = new Semaphore(setup.fixture().parallelism());
  }

  List<CheckResult> perform(List<Check> checks) {
    try (stalls) {
      List<Check> runnable = setAsideTheRest(checks);
      try {
        performSideBySide(runnable);
      } finally {
        if (child != null) {
          child.close();
        }
      }
      in(Phase.ALONE, runnable).forEach(check -> perform(Phase.ALONE, List.of(check)));
      EnumSet.range(Phase.OVERLOAD, Phase.DATA_LOSS).forEach(phase -> perform(phase, runnable));
    }
    if (results.size() < checks.size()) {
      throw new CancellationException("The run was interrupted");
    }
    return checks.stream().map(check -> requireNonNull(results.get(check))).toList();
  }

  private void performSideBySide(List<Check> checks) {
    if (checks.stream().anyMatch(check -> check.needs().contains(Capability.CHILD_JVM))) {
      child = new RemoteClient(setup);
    }
    CompletableFuture<?> idle = Threads.run("idle", () -> perform(Phase.IDLE, checks));
    CompletableFuture<?> freeze =
        Threads.run(
            "freeze",
            () -> {
              if (child != null) {
                child.awaitStart(setup.patience().multipliedBy(3));
              }
              perform(Phase.FREEZE, checks);
            });
    perform(Phase.BUSY, checks);
    CompletableFuture<?> kill =
        Threads.run(
            "kill",
            () -> {
              freeze.join();
              perform(Phase.KILL, checks);
            });
    perform(Phase.TIMED, checks);
    Threads.joinAll(List.of(idle, kill));
  }

  /** Reports the checks that are waived or cannot be run, and returns the others. */
  private List<Check> setAsideTheRest(List<Check> checks) {
    Set<Guarantee> declared;
    try (LockClient client = setup.builder(setup.fixture().url()).build()) {
      declared = client.guarantees();
    }
    if (checks.stream().anyMatch(check -> check.needs().contains(Capability.PROXY))) {
      tryTheProxy();
    }
    List<Check> runnable = new ArrayList<>();
    for (Check check : checks) {
      Optional<Guarantee> missing = check.guarantee().filter(needed -> !declared.contains(needed));
      Optional<String> excuse =
          check.needs().stream().flatMap(need -> setup.fixture().whyNot(need).stream()).findFirst();
      if (missing.isPresent()) {
        String reason = "the store does not declare " + missing.get();
        report(check, Verdict.WAIVED, reason, Duration.ZERO, null);
      } else if (excuse.isPresent()) {
        report(check, Verdict.NOT_RUN, excuse.get(), Duration.ZERO, null);
      } else {
        runnable.add(check);
      }
    }
    return runnable;
  }

  /** A TLS certificate, for one, may not be valid for the proxy's address. */
  private void tryTheProxy() {
    if (setup.fixture().whyNot(Capability.PROXY).isEmpty()) {
      try (var proxy = FaultProxy.inFrontOf(setup.fixture().url())) {
        setup.builder(proxy.url()).build().close();
      } catch (LockUnavailableException e) {
        String reason = "no client connects through a proxy: " + Failures.describe(e);
        setup.fixture().without(Capability.PROXY, reason);
      }
    }
  }

  private void perform(Phase phase, List<Check> all) {
    List<Check> checks = in(phase, all);
    if (checks.isEmpty() || caller.isInterrupted()) {
      return;
    }
    try (var stage = new PhaseState(setup, stalls, () -> requireNonNull(child))) {
      stage.plan(phase, checks.size());
      List<CompletableFuture<?>> running = new ArrayList<>();
      checks.stream()
          .filter(check -> !takesSlot(check))
          .forEach(check -> running.add(start(check, stage)));
      for (Check check : checks.stream().filter(Run::takesSlot).toList()) {
        slots.acquireUninterruptibly();
        if (caller.isInterrupted()) {
          slots.release();
          break;
        }
        running.add(start(check, stage).whenComplete((done, failure) -> slots.release()));
      }
      Threads.joinAll(running);
    }
  }

  /**
   * Slots bound the load on the processor and the number of clients. Checks in lockstep wait for
   * each other, so they must all start. Timed ones without a proxy mostly sleep, on shared clients.
   */
  private static boolean takesSlot(Check check) {
    return check.phase() == Phase.BUSY
        || (check.phase() == Phase.TIMED && check.needs().contains(Capability.PROXY));
  }

  private CompletableFuture<?> start(Check check, PhaseState stage) {
    long started = System.nanoTime();
    String id = check.id();
    return Threads.run(id, () -> Trial.perform(check, stage))
        .orTimeout(setup.patience().toMillis() * PATIENCES_PER_CHECK, MILLISECONDS)
        .handle(
            (done, thrown) -> {
              Duration elapsed = Duration.ofNanos(System.nanoTime() - started);
              if (thrown == null) {
                report(check, Verdict.PASSED, "", elapsed, null);
              } else if (Failures.unwrap(thrown) instanceof Inconclusive) {
                report(check, Verdict.NOT_RUN, Failures.describe(thrown), elapsed, null);
              } else {
                Throwable failure = Failures.unwrap(thrown);
                report(check, Verdict.FAILED, explain(failure), elapsed, failure);
              }
              return true;
            });
  }

  private String explain(Throwable failure) {
    String kind =
        failure instanceof AssertionError ? "" : failure.getClass().getSimpleName() + ": ";
    return kind + Failures.describe(failure) + " [seed " + setup.seed() + "]";
  }

  private synchronized void report(
      Check check, Verdict verdict, String detail, Duration elapsed, @Nullable Throwable failure) {
    var result = new CheckResult(check, verdict, setup.redact(detail), elapsed, failure);
    results.put(check, result);
    progress.accept(result);
  }

  private static List<Check> in(Phase phase, List<Check> checks) {
    return checks.stream().filter(check -> check.phase() == phase).toList();
  }
}
