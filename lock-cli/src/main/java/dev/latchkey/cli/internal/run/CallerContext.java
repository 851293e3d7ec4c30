package dev.latchkey.cli.internal.run;

import dev.latchkey.cli.internal.common.Shell;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Undoes what the launcher and the JVM changed, so that a command starts as its caller would start
 * it.
 */
final class CallerContext {
  /** Where the launcher keeps the caller's LC_ALL, if it had to give this JVM another. */
  private static final String CALLER_LOCALE = "LATCHKEY_CALLER_LC_ALL";

  private static final List<String> UNBLOCK = List.of("/usr/bin/env", "--default-signal=QUIT");

  /** The first Java whose child processes do not inherit a blocked SIGQUIT. */
  private static final int JAVA_WITH_CLEAN_MASK = 20;

  private CallerContext() {}

  /** Returns a builder for the command, with the caller's environment and standard streams. */
  static ProcessBuilder builderFor(List<String> command) {
    var builder = new ProcessBuilder(withQuitUnblocked(command)).inheritIO();
    Map<String, String> environment = builder.environment();
    String copy = System.getProperty("latchkey.environment", "");
    String callerLocale = environment.remove(CALLER_LOCALE);
    if (!copy.isEmpty()) {
      Map<String, String> original = read(Path.of(copy));
      environment.keySet().retainAll(original.keySet());
      // A value that is left alone keeps its bytes, even if they are no text in this locale.
      original
          .entrySet()
          .removeIf(entry -> entry.getValue().equals(environment.get(entry.getKey())));
      environment.putAll(original);
    } else if (callerLocale != null) {
      environment.compute("LC_ALL", (name, ours) -> callerLocale.isEmpty() ? null : callerLocale);
    }
    return builder;
  }

  private static Map<String, String> read(Path base64) {
    try {
      byte[] bytes = Base64.getMimeDecoder().decode(Files.readAllBytes(base64));
      Map<String, String> variables = new HashMap<>();
      Stream.of(
              new String(bytes, Charset.forName(System.getProperty("sun.jnu.encoding")))
                  .split("\0"))
          .map(pair -> pair.split("=", 2))
          .filter(pair -> pair.length == 2)
          .forEach(pair -> variables.putIfAbsent(pair[0], pair[1]));
      return variables;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /**
   * GNU's env can unblock a signal. But if env cannot start the command, that looks like the
   * command's own exit, so one that is bound to fail is left for Java to start.
   */
  private static List<String> withQuitUnblocked(List<String> command) {
    String program = command.get(0);
    return Runtime.version().feature() < JAVA_WITH_CLEAN_MASK
            && !program.contains("=")
            && Program.find(program).filter(Program::canStart).isPresent()
            && Shell.succeeds(String.join(" ", UNBLOCK) + " true")
        ? Stream.of(UNBLOCK, List.of("--"), command).flatMap(List::stream).toList()
        : command;
  }
}
