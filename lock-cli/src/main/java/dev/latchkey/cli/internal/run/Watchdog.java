package dev.latchkey.cli.internal.run;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.latchkey.cli.internal.common.Jvm;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Stops a job whose {@code latchkey} process was killed, since nothing renews its lock any more.
 *
 * <p>It is a shell that reads a pipe from that process: first the job's id, then a dismissal. If
 * the pipe ends before the dismissal, the shell becomes a JVM that runs {@link #main}.
 */
final class Watchdog {
  private static final String SCRIPT =
      "trap '' HUP INT QUIT TERM USR1 USR2; read -r pid; read -r dismissal || exec \"$@\" $pid";

  private final PrintWriter pipe;

  Watchdog(String mark, Duration grace) {
    List<String> command = new ArrayList<>(List.of("/bin/sh", "-c", SCRIPT, "latchkey-watchdog"));
    command.addAll(Jvm.command(Watchdog.class, mark, grace.toString()));
    try {
      Process shell =
          new ProcessBuilder(command)
              .redirectErrorStream(true)
              .redirectOutput(ProcessBuilder.Redirect.DISCARD)
              .start();
      pipe = new PrintWriter(shell.getOutputStream(), true, UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Takes the job's mark, its grace period and, if that became known, its process id. */
  public static void main(String[] args) {
    Optional<ProcessHandle> root =
        args.length > 2 ? ProcessHandle.of(Long.parseLong(args[2])) : Optional.empty();
    new ProcessFamily(args[0], root).stop(Duration.parse(args[1]));
  }

  void watch(long pid) {
    pipe.println(pid);
  }

  void dismiss() {
    // Two lines, in case no id was sent.
    pipe.print("\n\n");
    pipe.close();
  }
}
