package dev.latchkey.tck.internal.checks;

import static dev.latchkey.tck.internal.run.Check.check;
import static dev.latchkey.tck.internal.run.Phase.BUSY;

import dev.latchkey.DistributedLock;
import dev.latchkey.LockBusyException;
import dev.latchkey.LockClient;
import dev.latchkey.LockHandle;
import dev.latchkey.LockInfo;
import dev.latchkey.spi.Printable;
import dev.latchkey.tck.Capability;
import dev.latchkey.tck.Rule;
import dev.latchkey.tck.internal.run.Check;
import dev.latchkey.tck.internal.run.RunSettings;
import dev.latchkey.tck.internal.run.Threads;
import dev.latchkey.tck.internal.run.Trial;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.stream.Collectors;

/** CriticalSection 6. Its names have no prefix, since their first characters matter. */
final class LimitChecks {
  private static final List<String> UNUSUAL =
      List.of(
          "x",
          "X",
          "x ",
          " x",
          " ",
          "\u00e9",
          "e\u0301",
          "e",
          "\u00df",
          "ss",
          "\u5e93\u5b58",
          "\ud83d\udd11",
          "\ud83d\udd12",
          "\0",
          "x\0",
          "x\0y",
          "\n",
          "\t",
          "\u007f",
          "\ufffd",
          "\uffff",
          "\ufeffx",
          "n".repeat(512),
          "n".repeat(511) + "m",
          "\ud83d\udd11".repeat(128),
          "\u5e93".repeat(170));

  private static final List<String> SYNTAX =
      List.of(
          "a",
          "a/b",
          "a/",
          "/a",
          "a//b",
          "a%2Fb",
          "a%2fb",
          "/",
          ".",
          "..",
          "../a",
          "zookeeper",
          "a:b",
          ":",
          "a-lock-0000000001",
          "*",
          "a*",
          "?",
          "[a]",
          "%",
          "_",
          "\\",
          "{a}",
          "a}b",
          "a{}b",
          "{",
          "'",
          "\"",
          "a' OR '1'='1",
          "a'; --",
          "$1",
          "]] return 1 --",
          "a\r\nPING",
          "<b>a</b>",
          "${a}",
          "a+b",
          "a b");

  static final List<Check> ALL =
      List.of(
          check(
              Rule.LEGAL_NAMES,
              'a',
              BUSY,
              "long, unprintable and look-alike names are separate locks",
              trial -> separateLocks(trial, UNUSUAL)),
          check(
              Rule.LEGAL_NAMES,
              'b',
              BUSY,
              "empty, overlong and malformed names are refused",
              LimitChecks::illegalNames),
          check(
              Rule.NAMES_ARE_DATA,
              'a',
              BUSY,
              "names that look like paths, globs or code are separate locks",
              trial -> separateLocks(trial, SYNTAX)),
          check(
              Rule.DURATIONS,
              'a',
              BUSY,
              "waits from the most negative to the longest work",
              LimitChecks::waits),
          check(
              Rule.DURATIONS,
              'b',
              BUSY,
              "leases, hold limits and claim periods work or are refused",
              LimitChecks::periods));

  private LimitChecks() {}

  private static void separateLocks(Trial trial, List<String> names) throws Exception {
    trial.inParallel(names.size(), i -> takeAndClaim(trial, names.get(i)));
    trial.inParallel(names.size(), i -> expectOneHolder(trial, names.get(i)));
    Set<String> listed = trial.c().admin().list("").map(LockInfo::name).collect(Collectors.toSet());
    for (String name : names) {
      trial.expect(listed.contains(name), "The listing lacked " + Printable.quote(name));
    }
    trial.pass(trial.a().semaphore(names.get(names.size() - 2), 2));
  }

  private static void takeAndClaim(Trial trial, String name) throws Exception {
    String taken = Printable.quote(name) + " was taken for another";
    try {
      trial.await(trial.ask(trial.a().lock(name), Duration.ZERO), "a grant");
    } catch (ExecutionException e) {
      trial.expect(!(e.getCause() instanceof LockBusyException), "The name " + taken);
      throw e;
    }
    trial.expect(trial.b().tryClaim(name, RunSettings.LONG_LEASE), "The claim " + taken);
  }

  private static void expectOneHolder(Trial trial, String name) {
    String shown = Printable.quote(name);
    trial.expectBusy(trial.b().lock(name), "The lock " + shown + " excluded nobody");
    trial.expectEqual(1, trial.inspect(name).holders().size(), "The holder count of " + shown);
  }

  private static void illegalNames(Trial trial) {
    LockClient client = trial.a();
    for (String name : List.of("", "n".repeat(513), "\u5e93".repeat(171), "\ud83d", "x\udd11")) {
      for (LockKind kind : LockKind.values()) {
        refused(trial, "An illegal name", () -> kind.of(client, name));
      }
      refused(trial, "An illegal name", () -> client.semaphore(name, 2));
      refused(trial, "An illegal name", () -> client.tryClaim(name, trial.lease()));
    }
  }

  private static void waits(Trial trial) throws Exception {
    DistributedLock lock = trial.b().lock(trial.name());
    for (Duration once :
        List.of(Duration.ZERO, Duration.ofNanos(-1), Duration.ofSeconds(Long.MIN_VALUE))) {
      lock.acquire(once).close();
      LockHandle held = trial.hold(trial.a().lock(trial.name()));
      trial.expect(lock.tryAcquire(once).isEmpty(), "A wait of " + once + " took a held lock");
      held.close();
    }
    for (Duration forever :
        List.of(Duration.ofNanos(Long.MAX_VALUE), ChronoUnit.FOREVER.getDuration())) {
      LockHandle held = trial.hold(trial.a().lock(trial.name()));
      var waiter = trial.ask(lock, forever);
      trial.awaitWaiters(trial.name(), 1);
      held.close();
      trial.await(waiter, "the end of a wait of " + forever).close();
    }
  }

  private static void periods(Trial trial) throws Exception {
    Duration forever = ChronoUnit.FOREVER.getDuration();
    DistributedLock lock = trial.a().lock(trial.name());
    for (Duration none : List.of(Duration.ZERO, Duration.ofSeconds(-1))) {
      refused(trial, "A hold limit of " + none, () -> lock.withMaxHold(none));
    }
    for (Duration bad :
        List.of(Duration.ZERO, Duration.ofSeconds(-1), Duration.ofNanos(1), forever)) {
      refused(trial, "A claim period of " + bad, () -> trial.a().tryClaim(trial.name(), bad));
      refused(trial, "A lease of " + bad, () -> trial.open(trial.builder().lease(bad)));
    }
    trial.pass(lock.withMaxHold(forever));
    trial.expect(
        trial.a().tryClaim(trial.name("shortest"), Duration.ofMillis(1)),
        "A claim of 1 ms was refused");
    // The longest claim would stay for a year in a store that is not the fixture's to delete from.
    boolean disposable = trial.fixture().whyNot(Capability.DELETION).isEmpty();
    Duration keep = disposable ? trial.fixture().longestClaim() : RunSettings.LONG_LEASE;
    trial.expect(trial.a().tryClaim(trial.name(), keep), "A claim of " + keep + " was refused");
    trial.expect(!trial.b().tryClaim(trial.name(), keep), "A claim of " + keep + " ended at once");
  }

  private static void refused(Trial trial, String what, Threads.Step step) {
    trial.expectThrown(IllegalArgumentException.class, what, step);
  }
}
