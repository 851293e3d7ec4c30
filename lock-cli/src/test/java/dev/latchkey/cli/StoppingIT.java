package dev.latchkey.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.latchkey.LockHandle;
import dev.latchkey.cli.internal.common.Signal;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import org.junit.jupiter.api.Test;

/** How {@code run} treats signals, and that no process of a command outlives its lock. */
class StoppingIT extends OnRedis {
  /** Starts a child, an orphan, a child with no environment and one that ignores SIGTERM. */
  private static final String FAMILY =
      """
      sleep 600 & echo $! >>pids
      (sleep 600 & echo $! >>pids)
      env -i sleep 600 & echo $! >>pids
      (trap '' TERM; sleep 600 & echo $! >>pids)
      echo $$ >>pids; echo ready; wait
      """;

  @Test
  void aRevokeStopsTheWholeFamily() throws Exception {
    Cli run = startFamily();
    locks.admin().revoke("job", inspect("job").holders().get(0).id());

    assertThat(run.errorAtExit(70)).contains("revoked", "stopped the command");
    assertThat(survivors()).isEmpty();
  }

  @Test
  void aStoreThatFallsSilentStopsTheWholeFamily() throws Exception {
    Cli run = startFamily();
    redis.freeze();

    assertThat(run.errorAtExit(70)).contains("could not be renewed", "stopped the command");
    assertThat(survivors()).isEmpty();
    redis.thaw();
  }

  @Test
  void sigtermLeavesNothingRunningOnceTheLockIsFree() throws Exception {
    Cli run = startFamily();
    Signal.TERM.send(run.process().toHandle());

    try (LockHandle next = locks.lock("job").acquire(Cli.PATIENCE)) {
      assertThat(survivors()).isEmpty();
    }
    run.outputAtExit(128 + 15);
  }

  @Test
  void theFamilyIsStoppedEvenIfLatchkeyIsKilled() throws Exception {
    startFamily().process().destroyForcibly();
    Cli.eventually("no survivor", () -> survivors().isEmpty());
  }

  @Test
  void maxHoldStopsTheCommand() throws Exception {
    assertThat(latchkey("run", "job", "--max-hold", "1s", "--", "sleep", "600").errorAtExit(70))
        .contains("'job'");
    assertThat(inspect("job").holders()).isEmpty();
  }

  @Test
  void signalsReachTheCommandWhichKeepsTheLockUntilItEnds() throws Exception {
    String script =
        """
        for s in HUP INT TERM USR1 USR2; do trap "echo got $s" $s; done
        echo ready; until [ -e end ]; do sleep 0.1; done; exit 3
        """;
    // Whatever started the build may have a terminal, or may ignore signals as nohup does.
    String detached = "exec setsid env --default-signal \"$0\" run job -- sh script";
    Files.writeString(folder.resolve("script"), script);
    Cli run = script(detached).awaitOutput("ready");
    for (Signal signal : List.of(Signal.HUP, Signal.INT, Signal.TERM, Signal.USR1, Signal.USR2)) {
      signal.send(run.process().toHandle());
      run.awaitOutput("got " + signal);
      assertThat(inspect("job").holders()).hasSize(1);
    }
    Files.createFile(folder.resolve("end"));
    run.outputAtExit(3);
  }

  @Test
  void aWaiterShowsNoArgumentAndASignalWithdrawsIt() throws Exception {
    try (LockHandle held = locks.lock("job").acquire(Cli.PATIENCE)) {
      Cli run = latchkey("run", "job", "--wait", "forever", "--", "login -p hunter2");
      Cli.eventually("a waiter", () -> inspect("job").waiterCount() == 1);
      assertThat(inspect("job").waiters().get(0).thread()).contains("main");
      Signal.TERM.send(run.process().toHandle());

      assertThat(run.errorAtExit(128 + 15)).contains("before the command started");
      assertThat(inspect("job").waiterCount()).isZero();
    }
  }

  private Cli startFamily() throws IOException {
    String store = "--url=" + url + "?lease=6s";
    Cli run = latchkey(store, "run", "job", "--kill-after=500ms", "--", "sh", "-c", FAMILY);
    run.awaitOutput("ready");
    Cli.eventually("five processes", () -> survivors().size() == 5);
    return run;
  }

  /** A zombie has no command line. */
  private List<ProcessHandle> survivors() throws IOException {
    return Files.readAllLines(folder.resolve("pids")).stream()
        .flatMap(pid -> ProcessHandle.of(Long.parseLong(pid)).stream())
        .filter(process -> process.info().commandLine().isPresent())
        .toList();
  }
}
