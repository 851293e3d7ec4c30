package dev.latchkey.cli.internal.run;

import dev.latchkey.ClaimInfo;
import dev.latchkey.LockClient;
import dev.latchkey.cli.internal.common.CommandFailure;
import dev.latchkey.cli.internal.common.ExitCode;
import dev.latchkey.spi.Printable;
import java.time.Duration;
import java.util.function.Supplier;

/** What {@code --once-per} does: of all runs of a name, one starts its command in each period. */
record Period(LockClient locks, String name, Duration length) {
  /**
   * Claims the period and starts the job. If that fails, the period is free again.
   *
   * @param starter throws only if no process of the command has started
   */
  Job startOnce(Supplier<Job> starter) {
    ClaimInfo claim = locks.claimIfFree(name, length).orElseThrow(this::alreadyClaimed);
    try {
      return starter.get();
    } catch (RuntimeException e) {
      throw giveBack(claim, CommandFailure.of(e));
    }
  }

  private CommandFailure alreadyClaimed() {
    return new CommandFailure(
        ExitCode.BUSY, Printable.quote(name) + " has already been claimed for this period");
  }

  private CommandFailure giveBack(ClaimInfo claim, CommandFailure notStarted) {
    try {
      locks.admin().clearClaim(name, claim.id());
      return notStarted;
    } catch (RuntimeException e) {
      return new CommandFailure(
          notStarted.exitCode(),
          notStarted.getMessage()
              + ". The period may still be claimed: "
              + CommandFailure.of(e).getMessage());
    }
  }
}
