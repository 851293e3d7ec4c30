package dev.latchkey.cli.internal.admin;

import dev.latchkey.LockAdmin;
import dev.latchkey.cli.internal.common.CommandFailure;
import dev.latchkey.cli.internal.common.ExitCode;
import dev.latchkey.cli.internal.common.StoreOptions;
import dev.latchkey.spi.Printable;
import java.io.PrintWriter;
import java.util.Iterator;
import java.util.concurrent.Callable;
import java.util.function.Supplier;
import java.util.stream.Stream;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParentCommand;
import picocli.CommandLine.Spec;

/** A command for whoever is on call: it connects, asks the store and prints. It creates nothing. */
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
abstract class AdminCommand implements Callable<Integer> {
  private static final int SIGPIPE = 13;

  @Option(names = "--json", description = "Prints JSON.")
  boolean json;

  @ParentCommand private StoreOptions latchkey;
  @Spec private CommandSpec spec;

  /** Does the work, and returns the exit code. The store is connected to when it is asked for. */
  abstract int run(Supplier<LockAdmin> store, PrintWriter out);

  @Override
  public final Integer call() {
    PrintWriter out = spec.commandLine().getOut();
    int code;
    try (Connection store = new Connection(latchkey.store(), this::warn)) {
      code = run(store::admin, out);
    } catch (UnsupportedOperationException e) {
      throw new CommandFailure(ExitCode.USAGE, String.valueOf(e.getMessage()));
    }
    return out.checkError() ? ExitCode.SIGNALLED + SIGPIPE : code;
  }

  /** Prints a line on standard error, so that the output stays what a script expects. */
  final void warn(String message) {
    spec.commandLine().getErr().println("latchkey: " + Printable.escape(message));
  }

  /** When the reader has gone, as head(1) soon does, the rest is not fetched. */
  static <T> Iterator<T> whileRead(Stream<T> listing, PrintWriter out) {
    return listing.takeWhile(next -> !out.checkError()).iterator();
  }
}
