package dev.latchkey.cli.internal.common;

import dev.latchkey.LockBusyException;
import dev.latchkey.LockLostException;
import dev.latchkey.LockUnavailableException;
import dev.latchkey.spi.Failures;
import dev.latchkey.spi.Printable;

/** Ends a command with one line on standard error and an exit code. */
public final class CommandFailure extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private final int exitCode;

  public CommandFailure(int exitCode, String message) {
    super(Printable.escape(message.strip().replaceAll("\\s*\\n\\s*", " ")));
    this.exitCode = exitCode;
  }

  /** Returns the line and the code for whatever a command threw. */
  public static CommandFailure of(Exception thrown) {
    Throwable failure = Failures.unwrap(thrown);
    if (failure instanceof CommandFailure stated) {
      return stated;
    }
    int code = codeFor(failure);
    // Latchkey's own messages name their cause, and are free of passwords as a driver's may not be.
    String message = code == ExitCode.FAILED ? null : failure.getMessage();
    return new CommandFailure(code, message == null ? Failures.describe(failure) : message);
  }

  public int exitCode() {
    return exitCode;
  }

  private static int codeFor(Throwable failure) {
    if (failure instanceof IllegalArgumentException) {
      return ExitCode.USAGE;
    } else if (failure instanceof LockUnavailableException) {
      return ExitCode.UNAVAILABLE;
    } else if (failure instanceof LockLostException) {
      return ExitCode.LOST;
    }
    return failure instanceof LockBusyException ? ExitCode.BUSY : ExitCode.FAILED;
  }
}
