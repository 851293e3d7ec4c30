package dev.latchkey.cli;

import dev.latchkey.cli.internal.common.CommandFailure;
import dev.latchkey.cli.internal.common.ExitCode;
import java.net.URL;
import java.util.Comparator;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import picocli.CommandLine.ParameterException;

/** Finds and words the mistakes in a command line. */
final class UsageErrors {
  private static final Pattern URL =
      Pattern.compile(
          "(?<scheme>[a-z]:)(?=//|.*[@=]).+", Pattern.CASE_INSENSITIVE | Pattern.DOTALL);

  private UsageErrors() {}

  /**
   * The JVM puts U+FFFD for each byte that it cannot decode. Going on would mean taking a different
   * lock from a caller with another locale, or mangling the arguments of a command.
   */
  static Optional<CommandFailure> findUndecodable(String[] args) {
    return Stream.of(args)
        .filter(arg -> arg.contains("\uFFFD"))
        .findAny()
        .map(
            arg ->
                new CommandFailure(
                    ExitCode.USAGE,
                    "An argument is not valid text in this locale ("
                        + System.getProperty("native.encoding")
                        + "); write it in UTF-8 and set LC_ALL=C.UTF-8"));
  }

  /** The parser quotes the arguments that it cannot place, and one may be a URL with a password. */
  static CommandFailure describe(ParameterException mistake, String[] args) {
    String message = String.valueOf(mistake.getMessage());
    // The longest first, since one argument may be the start of another.
    for (String arg :
        Stream.of(args).sorted(Comparator.comparing(String::length).reversed()).toList()) {
      Matcher url = URL.matcher(arg);
      if (url.find()) {
        message = message.replace(url.group(), url.group("scheme") + "...");
      }
    }
    String command = mistake.getCommandLine().getCommandSpec().qualifiedName();
    return new CommandFailure(ExitCode.USAGE, message + "; see '" + command + " --help'");
  }
}
