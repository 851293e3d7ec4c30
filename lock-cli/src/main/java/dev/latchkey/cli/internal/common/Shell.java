package dev.latchkey.cli.internal.common;

import java.io.IOException;
import java.io.UncheckedIOException;

/** Asks the shell for what Java has no API. */
public final class Shell {
  private Shell() {}

  /** Runs a script, which must have no text of a user, and returns whether it exits with 0. */
  public static boolean succeeds(String script) {
    try {
      var shell =
          new ProcessBuilder("/bin/sh", "-c", script)
              .redirectError(ProcessBuilder.Redirect.DISCARD);
      return shell.start().onExit().join().exitValue() == 0;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
