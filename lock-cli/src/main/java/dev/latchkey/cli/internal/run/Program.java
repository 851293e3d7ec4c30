package dev.latchkey.cli.internal.run;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The file that a command's first word names. */
record Program(File file) {
  private static final int HEADER_BYTES = 4096;

  /** Linux follows a script's interpreter, which may be a script too, about this far. */
  private static final int MAX_INTERPRETERS = 5;

  /** The rest of a script's first line counts, a carriage return included. */
  private static final Pattern SCRIPT = Pattern.compile("\\A#![ \\t]*([^ \\t\\n]+)");

  private static final Pattern LOADER =
      Pattern.compile("(?s)\\A\\x7fELF.*?\\x00(/[!-~]*/ld[-.][!-~]*)\\x00");

  /** Searches as the system does: on the PATH, unless the word has a slash. */
  static Optional<Program> find(String word) {
    String folders = word.contains("/") ? "" : System.getenv().getOrDefault("PATH", "");
    return Stream.of(folders.split(":", -1))
        .map(folder -> folder.isEmpty() ? new File(word) : new File(folder, word))
        .filter(Program::isExecutable)
        .findFirst()
        .map(Program::new);
  }

  String name() {
    return file.getName();
  }

  /** Returns whether the interpreter or loader that it asks for is there too. */
  boolean canStart() {
    return canStart(file, MAX_INTERPRETERS);
  }

  private static boolean canStart(File file, int interpretersLeft) {
    return interpretersLeft >= 0
        && isExecutable(file)
        && interpreterOf(file).map(next -> canStart(next, interpretersLeft - 1)).orElse(true);
  }

  private static boolean isExecutable(File file) {
    return file.isFile() && file.canExecute();
  }

  private static Optional<File> interpreterOf(File file) {
    try (InputStream in = new FileInputStream(file)) {
      String header = new String(in.readNBytes(HEADER_BYTES), ISO_8859_1);
      return Stream.of(SCRIPT, LOADER)
          .map(pattern -> pattern.matcher(header))
          .filter(Matcher::find)
          .findFirst()
          .map(found -> new File(found.group(1)));
    } catch (IOException mayRunButNotRead) {
      return Optional.empty();
    }
  }
}
