package dev.latchkey.cli.internal.run;

import dev.latchkey.DistributedLock;
import dev.latchkey.LockClient;
import dev.latchkey.LockHandle;
import dev.latchkey.Locks;
import dev.latchkey.cli.internal.common.CommandFailure;
import dev.latchkey.cli.internal.common.DurationConverter;
import dev.latchkey.cli.internal.common.ExitCode;
import dev.latchkey.cli.internal.common.StoreOptions;
import dev.latchkey.spi.Names;
import dev.latchkey.spi.Printable;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ParentCommand;
import picocli.CommandLine.Spec;

/** {@code latchkey run}: flock(1) across machines. */
@Command(
    name = "run",
    header = "Runs a command under a lock.",
    customSynopsis = "latchkey run NAME [OPTION...] -- COMMAND [ARGUMENT...]",
    description = {
      "The command gets this process's input, output and signals, and the fencing token in"
          + " LATCHKEY_TOKEN. If the lock is lost, it is stopped with all that it started."
    },
    sortOptions = false,
    footer = {
      "",
      "Examples:",
      "  latchkey run migrate --wait 10m -- ./migrate.sh",
      "  latchkey run report --once-per 23h -- python3 report.py",
      "  latchkey run index --shared -- sh -c 'query --token \"$LATCHKEY_TOKEN\"'",
      "",
      "Exit codes: the command's own, or 2 usage, 69 store unavailable, 70 lock lost,",
      "75 busy or already claimed, 127 command could not be started."
    })
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
public final class RunCommand implements Callable<Integer> {
  private static final String END_OF_OPTIONS = "--";

  @ParentCommand private StoreOptions latchkey;
  @Spec private CommandSpec spec;

  @Parameters(index = "0", paramLabel = "NAME", description = "The lock.")
  private String name;

  @Parameters(index = "1..*", hidden = true)
  private List<String> words = List.of();

  @Option(
      names = "--wait",
      paramLabel = "D",
      converter = WaitConverter.class,
      description = "How long to wait for the lock: 30s, 5m, forever. Default: one attempt.")
  private Duration wait = Duration.ZERO;

  @Option(names = "--fair", description = "Wait in order of arrival.")
  private boolean fair;

  @Option(names = "--shared", description = "Run beside other --shared holders only.")
  private boolean shared;

  @Option(
      names = "--once-per",
      paramLabel = "D",
      description = "Do not run if anyone has started this name within the period.")
  private @Nullable Duration oncePer;

  @Option(
      names = "--max-hold",
      paramLabel = "D",
      description = "Give up the lock and stop the command after this long.")
  private @Nullable Duration maxHold;

  @Option(
      names = "--kill-after",
      paramLabel = "D",
      description = "The time from SIGTERM to SIGKILL when stopping the command. Default: 2s.")
  private Duration killAfter = Duration.ofSeconds(2);

  @Option(
      names = "--owner",
      paramLabel = "TEXT",
      description = "A label that list and inspect show.")
  private @Nullable String owner;

  @Override
  public Integer call() {
    List<String> command = command();
    Names.check(name);
    Locks.Builder client = latchkey.store().client();
    if (owner != null) {
      client.owner(owner);
    }
    try (LockClient locks = client.build()) {
      SignalRelay signals = SignalRelay.install();
      try (LockHandle held = signals.await(lock(locks).acquireAsync(wait))) {
        // Claiming under the lock means that a caller who finds it busy does not use up the period.
        claim(locks);
        held.ensureHeld();
        return signals
            .start(() -> new Job(command, held.fencingToken(), killAfter))
            .awaitUnder(held);
      }
    }
  }

  /** Insists on the separator, without which a forgotten name would make a lock of the program. */
  private List<String> command() {
    // A name that starts with a dash follows a first separator, and then the second is a word.
    List<String> command =
        words.indexOf(END_OF_OPTIONS) == 0 ? words.subList(1, words.size()) : words;
    List<String> typed = spec.root().commandLine().getParseResult().originalArgs();
    if (command.isEmpty() || !typed.get(typed.size() - command.size() - 1).equals(END_OF_OPTIONS)) {
      throw new CommandFailure(
          ExitCode.USAGE, "Give the lock, then --, then the command: latchkey run NAME -- COMMAND");
    }
    return command;
  }

  private DistributedLock lock(LockClient locks) {
    DistributedLock exclusive = fair ? locks.fairLock(name) : locks.lock(name);
    DistributedLock lock = shared ? locks.readWriteLock(name).readLock() : exclusive;
    return maxHold == null ? lock : lock.withMaxHold(maxHold);
  }

  private void claim(LockClient locks) {
    if (oncePer != null && !locks.tryClaim(name, oncePer)) {
      throw new CommandFailure(
          ExitCode.BUSY, Printable.quote(name) + " has already been claimed for this period");
    }
  }

  static final class WaitConverter extends DurationConverter {
    @Override
    public Duration convert(String text) {
      return text.strip().equalsIgnoreCase("forever")
          ? ChronoUnit.FOREVER.getDuration()
          : super.convert(text);
    }
  }
}
