package dev.latchkey.simulation;

import static dev.latchkey.simulation.Timeline.SECOND;

import dev.latchkey.internal.time.Nanos;
import dev.latchkey.spi.Durations;
import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.Locale;
import java.util.SplittableRandom;

/** The command behind {@code scripts/simulate}. */
public final class Simulate {
  private static final String USAGE =
      """
      Usage: scripts/simulate [--for 10m] [--operations N] [--runs N] [--seed N] [--only deadlocks]
      Runs one seed after another until a limit is reached or a run fails.
      --seed gives the first seed, which is otherwise random. Alone, it replays that one run.
      --only deadlocks skips the seeds whose workers cannot deadlock.
      With no option, it runs for a minute.""";
  private static final long REPORT_EVERY = 60 * SECOND;

  private long firstSeed = new SplittableRandom().nextLong(1_000_000_000_000L);
  private long nanos = Long.MAX_VALUE;
  private long operations = Long.MAX_VALUE;
  private long runs = Long.MAX_VALUE;
  private boolean onlyDeadlocks;

  private Simulate(String[] args) {
    for (int i = 0; i < args.length; i += 2) {
      String value = i + 1 < args.length ? args[i + 1] : "";
      switch (args[i]) {
        case "--for" -> nanos = Nanos.of(Durations.parse(value));
        case "--operations" -> operations = number(value);
        case "--runs" -> runs = number(value);
        case "--seed" -> firstSeed = number(value);
        case "--only" -> only(value);
        default -> throw new IllegalArgumentException("Unknown option " + args[i]);
      }
    }
    if (args.length == 0) {
      nanos = 60 * SECOND;
    } else if (args.length == 2 && args[0].equals("--seed")) {
      runs = 1;
    }
  }

  /** Exits with 1 if a run fails, and with 2 if the arguments are wrong. */
  public static void main(String[] args) {
    if (List.of(args).contains("--help")) {
      System.out.println(USAGE);
      return;
    }
    Simulate command;
    try {
      command = new Simulate(args);
    } catch (IllegalArgumentException e) {
      System.err.println(e.getMessage() + "\n" + USAGE);
      System.exit(2);
      return;
    }
    System.exit(command.run() ? 0 : 1);
  }

  private void only(String what) {
    if (!what.strip().equalsIgnoreCase("deadlocks")) {
      throw new IllegalArgumentException("Expected --only deadlocks, not '" + what + "'");
    }
    onlyDeadlocks = true;
  }

  private boolean run() {
    long start = System.nanoTime();
    long nextReport = REPORT_EVERY;
    Result total = Result.NONE;
    try {
      for (long run = 0;
          run < runs && total.operations() < operations && System.nanoTime() - start < nanos;
          run++) {
        if (!onlyDeadlocks || Scenario.of(firstSeed + run).nests()) {
          total = total.plus(Simulation.run(firstSeed + run));
        }
        if (System.nanoTime() - start > nextReport) {
          nextReport += REPORT_EVERY;
          report(total);
        }
      }
      return true;
    } catch (AssertionError violation) {
      System.out.println(violation.getMessage());
      if (violation.getCause() != null) {
        violation.getCause().printStackTrace(System.out);
      }
      return false;
    } finally {
      report(total);
      System.out.println(total);
    }
  }

  private void report(Result total) {
    double cpuSeconds = ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime() / 1e9;
    System.out.printf(
        Locale.ROOT,
        "%,d runs from seed %d passed: %,d operations in %.1f s of CPU time, %,.0f a minute%n",
        total.count(Count.RUNS),
        firstSeed,
        total.operations(),
        cpuSeconds,
        total.operations() * 60 / cpuSeconds);
  }

  private static long number(String text) {
    String digits = text.replaceAll("[,_](?=\\d{3}(?!\\d))", "");
    if (!digits.matches("\\d{1,18}")) {
      throw new IllegalArgumentException("Expected a whole number, not '" + text + "'");
    }
    return Long.parseLong(digits);
  }
}
