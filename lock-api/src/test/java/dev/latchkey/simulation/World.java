package dev.latchkey.simulation;

import static dev.latchkey.simulation.Timeline.SECOND;

import dev.latchkey.spi.Failures;
import dev.latchkey.spi.StoreRefusedException;
import java.io.IOException;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.TimeoutException;

/** What all parts of one run share: its time, its dice, its trace and its verdict. */
final class World {
  final Scenario scenario;
  final Timeline timeline = new Timeline();
  final Dice dice;
  final Deadlocks deadlocks = new Deadlocks(this);

  private final Trace trace;
  private final long[] counts = new long[Count.values().length];
  private final Map<String, LockHistory> histories = new LinkedHashMap<>();
  private Violation violation;
  private long namesMade;

  World(Scenario scenario, Trace trace) {
    this.trace = trace;
    this.scenario = scenario;
    this.dice = new Dice(scenario.seed());
  }

  long now() {
    return timeline.now();
  }

  /** Returns whether new work and new faults may still begin. */
  boolean isActive() {
    return now() < scenario.duration();
  }

  /** Returns a name that nobody else will use. */
  String oneOffName() {
    return "once-" + ++namesMade;
  }

  LockHistory history(String name) {
    return histories.computeIfAbsent(name, key -> new LockHistory(this, key));
  }

  Collection<LockHistory> histories() {
    return histories.values();
  }

  void count(Count what) {
    counts[what.ordinal()]++;
  }

  void note(ClientProcess client, String what, String name, long number) {
    trace.add(now(), client.number, what, name, number);
  }

  /** Ends the run after this step. It does not throw, since a future would swallow the error. */
  void fail(Property broken, String name, String how) {
    if (violation == null) {
      violation =
          new Violation(
              name,
              String.format(
                  Locale.ROOT,
                  "%s is broken at %.6f s: %s%nSeed %d: %s%nReplay: scripts/simulate --seed %4$d%n%s",
                  broken,
                  now() / 1e9,
                  how,
                  scenario.seed(),
                  scenario,
                  trace));
    }
  }

  void failBy(Throwable unexpected) {
    if (violation == null) {
      fail(Property.NO_ERROR, Trace.ANY_NAME, unexpected.toString());
      violation.initCause(unexpected);
    }
  }

  /** Fails the run unless a call's failure is one that a faulty network or a limit explains. */
  void checkExpected(Throwable failure) {
    Throwable cause = Failures.unwrap(failure);
    if (!(cause instanceof IOException
        || cause instanceof TimeoutException
        || cause instanceof StoreRefusedException
        || String.valueOf(cause.getMessage()).contains("no session"))) {
      failBy(cause);
    }
  }

  /** Runs all events up to a time, and throws as soon as one has broken a property. */
  void runUntil(long time) {
    try {
      boolean hasMore = true;
      while (hasMore && violation == null) {
        hasMore = timeline.step(time);
      }
    } catch (RuntimeException | AssertionError e) {
      failBy(e);
    }
    if (violation != null) {
      throw violation;
    }
  }

  Result result() {
    counts[Count.RUNS.ordinal()] = 1;
    counts[Count.VIRTUAL_SECONDS.ordinal()] = now() / SECOND;
    return new Result(trace.digest(), counts);
  }
}
