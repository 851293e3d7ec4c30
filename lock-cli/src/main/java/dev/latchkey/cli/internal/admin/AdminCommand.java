package dev.latchkey.cli.internal.admin;

import dev.latchkey.LockAdmin;
import dev.latchkey.LockClient;
import dev.latchkey.cli.internal.common.ExitCode;
import dev.latchkey.cli.internal.common.StoreOptions;
import java.io.PrintWriter;
import java.util.concurrent.Callable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.ParentCommand;
import picocli.CommandLine.Spec;

/** A command for whoever is on call: it connects, asks the store and prints. */
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
abstract class AdminCommand implements Callable<Integer> {
  private static final int SIGPIPE = 13;

  @ParentCommand private StoreOptions latchkey;
  @Spec private CommandSpec spec;

  abstract void run(LockAdmin admin, PrintWriter out);

  @Override
  public final Integer call() {
    PrintWriter out = spec.commandLine().getOut();
    try (LockClient locks = latchkey.store().client().build()) {
      run(locks.admin(), out);
    }
    return out.checkError() ? ExitCode.SIGNALLED + SIGPIPE : ExitCode.OK;
  }
}
