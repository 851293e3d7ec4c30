package dev.latchkey.cli.internal.run;

import dev.latchkey.DistributedLock;
import dev.latchkey.LockClient;
import dev.latchkey.LockHandle;
import dev.latchkey.Locks;
import dev.latchkey.cli.internal.common.CommandFailure;
import dev.latchkey.cli.internal.common.DurationConverter;
import dev.latchkey.cli.internal.common.ExitCode;
import dev.latchkey.cli.internal.common.Store;
import dev.latchkey.cli.internal.common.StoreOptions;
import dev.latchkey.spi.Names;
import dev.latchkey.spi.Printable;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ParentCommand;
import picocli.CommandLine.Spec;
import picocli.CommandLine.TypeConversionException;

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
      "  latchkey run report --once-per 23h -q -E 0 -- python3 report.py",
      "  latchkey run index --shared -- sh -c 'query --token \"$LATCHKEY_TOKEN\"'",
      "",
      "Exit codes: the command's own, or 2 usage, 69 store unavailable, 70 lock lost,",
      "75 busy or already claimed, 127 command could not be started."
    })
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
public final class RunCommand implements Callable<Integer> {
  private static final String END_OF_OPTIONS = "--";

  /** What a start, however slow, leaves of a wait: enough for a second attempt to connect. */
  private static final Duration LEAST_WAIT_LEFT = Duration.ofSeconds(2);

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
      description =
          "How long to wait for the lock, or for a store that is down: 30s, 5m, forever. Default: one attempt.")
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

  @Option(names = "--owner", paramLabel = "TEXT", description = "A label that inspect shows.")
  private @Nullable String owner;

  @Option(
      names = {"-E", "--conflict-exit-code"},
      paramLabel = "N",
      converter = ExitCodeConverter.class,
      description = "The exit code if the lock is busy or the period claimed. Default: 75.")
  private int conflictExitCode = ExitCode.BUSY;

  @Option(
      names = {"-q", "--quiet"},
      description =
          "Say nothing if the lock is busy or the period claimed. Errors are still shown.")
  private boolean quiet;

  @Option(
      names = "--hide-password",
      description = "Keep the store's URL and password out of the command's environment.")
  private boolean hidePassword;

  @Override
  public Integer call() {
    List<String> command = command();
    Names.check(name);
    // Inspection shows the thread that took a lock. A first word that names no program is not
    // shown, since it may be a whole command line in quotes, with a secret among its arguments.
    Program.find(command.get(0)).map(Program::name).ifPresent(Thread.currentThread()::setName);
    try {
      return run(command, latchkey.store());
    } catch (RuntimeException e) {
      CommandFailure failure = CommandFailure.of(e);
      if (failure.exitCode() != ExitCode.BUSY) {
        throw failure;
      }
      tell(failure.getMessage());
      return conflictExitCode;
    }
  }

  private int run(List<String> command, Store store) {
    long startNanos = System.nanoTime();
    try (LockClient locks = connect(store)) {
      SignalRelay signals = SignalRelay.install();
      try (LockHandle held = signals.await(lock(locks).acquireAsync(waitLeft(startNanos)))) {
        Consumer<Map<String, String>> withhold =
            hidePassword ? environment -> Passwords.removeFrom(environment, store) : all -> {};
        Supplier<Job> starter =
            () -> {
              held.ensureHeld();
              return signals.start(
                  () -> new Job(command, withhold, held.fencingToken(), killAfter));
            };
        // Claiming under the lock means that a caller who finds it busy does not use up the period.
        Job job =
            oncePer == null ? starter.get() : new Period(locks, name, oncePer).startOnce(starter);
        return job.awaitUnder(held);
      }
    }
  }

  private LockClient connect(Store store) {
    Locks.Builder client = store.client();
    if (owner != null) {
      client.owner(owner);
    }
    if (wait.compareTo(Duration.ZERO) <= 0) {
      return client.build();
    }
    LockClient locks = client.connectLazily(true).build();
    // A lazy client has none until it has connected.
    if (locks.guarantees().isEmpty()) {
      tell("Cannot reach " + Printable.escape(store.toString()) + " yet; waiting for it");
    }
    return locks;
  }

  private Duration waitLeft(long startNanos) {
    Duration left = wait.minusNanos(System.nanoTime() - startNanos);
    return Collections.max(List.of(left, Collections.min(List.of(wait, LEAST_WAIT_LEFT))));
  }

  private void tell(@Nullable String news) {
    if (!quiet) {
      spec.commandLine().getErr().println("latchkey: " + news);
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

  static final class WaitConverter extends DurationConverter {
    @Override
    public Duration convert(String text) {
      return text.strip().equalsIgnoreCase("forever")
          ? ChronoUnit.FOREVER.getDuration()
          : super.convert(text);
    }
  }

  static final class ExitCodeConverter implements ITypeConverter<Integer> {
    private static final int LARGEST = 255;

    @Override
    public Integer convert(String text) {
      if (!text.strip().matches("[0-9]{1,3}") || Integer.parseInt(text.strip()) > LARGEST) {
        throw new TypeConversionException(
            Printable.quote(text) + " is not an exit code; give a number from 0 to " + LARGEST);
      }
      return Integer.parseInt(text.strip());
    }
  }
}
