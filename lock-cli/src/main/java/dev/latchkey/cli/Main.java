package dev.latchkey.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.latchkey.cli.internal.common.CommandFailure;
import dev.latchkey.cli.internal.common.DriverOutput;
import dev.latchkey.cli.internal.common.DurationConverter;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.Optional;
import picocli.CommandLine;

/** The entry point of {@code latchkey.jar}. */
public final class Main {
  private Main() {}

  /** Runs one command and exits with its code. */
  public static void main(String[] args) {
    DriverOutput.silence();
    System.exit(execute(args, writer(FileDescriptor.out), writer(FileDescriptor.err)));
  }

  static int execute(String[] args, PrintWriter out, PrintWriter err) {
    Optional<CommandFailure> undecodable = UsageErrors.findUndecodable(args);
    if (undecodable.isPresent()) {
      return report(undecodable.get(), err);
    }
    return new CommandLine(new LatchkeyCommand())
        .setOut(out)
        .setErr(err)
        .setExpandAtFiles(false)
        .setCaseInsensitiveEnumValuesAllowed(true)
        .setSubcommandsCaseInsensitive(true)
        .setOverwrittenOptionsAllowed(true)
        .registerConverter(Duration.class, new DurationConverter())
        .setParameterExceptionHandler(
            (mistake, typed) -> report(UsageErrors.describe(mistake, typed), err))
        .setExecutionExceptionHandler(
            (thrown, command, parsed) -> report(CommandFailure.of(thrown), err))
        .execute(args);
  }

  private static int report(CommandFailure failure, PrintWriter err) {
    err.println("latchkey: " + failure.getMessage());
    return failure.exitCode();
  }

  private static PrintWriter writer(FileDescriptor stream) {
    return new PrintWriter(new FileOutputStream(stream), true, UTF_8);
  }
}
