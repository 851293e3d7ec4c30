package dev.latchkey.cli.internal.run;

import static java.util.Objects.requireNonNullElse;

import dev.latchkey.LockHandle;
import dev.latchkey.LossReason;
import dev.latchkey.cli.internal.common.CommandFailure;
import dev.latchkey.cli.internal.common.ExitCode;
import dev.latchkey.cli.internal.common.Signal;
import dev.latchkey.spi.Printable;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** The command that runs under a lock, on this process's standard streams. */
final class Job {
  private final Duration grace;
  private final Watchdog watchdog;
  private final Process process;
  private final ProcessFamily family;
  private volatile boolean signalled;

  /**
   * Starts the command, or throws with none of it started.
   *
   * @param withhold removes variables from the caller's environment
   * @param grace the time from SIGTERM to SIGKILL, when the command must be stopped
   */
  Job(List<String> command, Consumer<Map<String, String>> withhold, long token, Duration grace) {
    this.grace = grace;
    String mark = ProcessFamily.newMark();
    var builder = CallerContext.builderFor(command);
    Map<String, String> environment = builder.environment();
    withhold.accept(environment);
    environment.put("LATCHKEY_TOKEN", Long.toString(token));
    environment.put(mark, "1");
    watchdog = new Watchdog(mark, grace);
    try {
      process = builder.start();
    } catch (IOException e) {
      watchdog.dismiss();
      String why = String.valueOf(requireNonNullElse(e.getCause(), e).getMessage());
      throw new CommandFailure(
          ExitCode.CANNOT_RUN,
          "Cannot run "
              + Printable.quote(command.get(0))
              + ": "
              + why.replaceFirst("^.*\\d+,? ", "").strip());
    }
    watchdog.watch(process.pid());
    family = new ProcessFamily(mark, Optional.of(process.toHandle()));
  }

  void signal(Signal signal) {
    if (signal != Signal.USR1 && signal != Signal.USR2) {
      signalled = true;
      // A shell that dies of this leaves orphans, which are easier to find now.
      family.running();
    }
    // A terminal has sent Ctrl-C to the command too, and many take a second one as "quit at once".
    if (signal != Signal.INT || !Signal.terminalReaches(process.toHandle())) {
      signal.send(process.toHandle());
    }
  }

  /**
   * Waits for the command and returns its exit code.
   *
   * @throws CommandFailure if the lock was lost first, once the command has been stopped
   */
  int awaitUnder(LockHandle held) {
    CompletableFuture<LossReason> lost = held.whenLost().toCompletableFuture();
    CompletableFuture.anyOf(process.onExit(), lost).join();
    boolean interrupted = process.isAlive();
    boolean stopped = (held.isHeld() && !signalled) || family.stop(grace);
    watchdog.dismiss();
    if (interrupted) {
      throw new CommandFailure(
          ExitCode.LOST,
          "Lost the lock "
              + Printable.quote(held.names().get(0))
              + " ("
              + explain(lost.join())
              + ")"
              + (stopped
                  ? " and stopped the command"
                  : ", and could not stop all of the command's processes"));
    }
    return process.exitValue();
  }

  private static String explain(LossReason reason) {
    return switch (reason) {
      case EXPIRED -> "its lease could not be renewed in time";
      case REMOVED -> "it was revoked, or the store dropped it";
      case MAX_HOLD -> "--max-hold was reached";
      case OWNER_DIED, CLIENT_CLOSED -> reason.toString();
    };
  }
}
