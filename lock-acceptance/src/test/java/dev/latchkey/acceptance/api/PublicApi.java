package dev.latchkey.acceptance.api;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.spi.ToolProvider;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The public and protected declarations of a module: one line for each type, and one per member.
 */
record PublicApi(SortedSet<String> lines) {
  private static final String MEMBER = " :: ";
  private static final Pattern TYPE_NAME = Pattern.compile("(?:class|interface) ([\\w.$]+)");

  static PublicApi of(Path classes) throws IOException {
    List<String> arguments = new ArrayList<>(List.of("-protected", "-constants"));
    try (Stream<Path> files = Files.walk(classes.resolve("dev"))) {
      files
          .map(Path::toString)
          .filter(file -> file.endsWith(".class") && !file.contains("/internal/"))
          .forEach(arguments::add);
    }
    var output = new StringWriter();
    var writer = new PrintWriter(output);
    assertThat(
            ToolProvider.findFirst("javap")
                .orElseThrow()
                .run(writer, writer, arguments.toArray(String[]::new)))
        .isZero();

    Map<String, List<String>> types = new HashMap<>();
    String type = null;
    for (String line : output.toString().lines().toList()) {
      // A caller cannot tell whether a method is synchronized.
      String declaration = line.strip().replace(" synchronized ", " ").replaceAll(" \\{$|;$", "");
      if (line.startsWith("public ")) {
        type = typeOf(line);
        types.put(type, new ArrayList<>(List.of(type + " = " + declaration)));
      } else if (!line.startsWith(" ")) {
        type = null;
      } else if (type != null) {
        types.get(type).add(type + MEMBER + declaration);
      }
    }
    SortedSet<String> lines = new TreeSet<>();
    // A public type inside a hidden one is hidden.
    types.forEach(
        (name, own) ->
            lines.addAll(types.containsKey(name.replaceFirst("\\$.*", "")) ? own : List.of()));
    return new PublicApi(lines);
  }

  /** Returns what would break a program written against {@code released}. */
  List<String> breaksOf(PublicApi released) {
    Set<String> releasedTypes =
        released.lines.stream().map(PublicApi::owner).collect(Collectors.toSet());
    return Stream.concat(
            released.lines.stream()
                // A class may stop being final.
                .filter(
                    line ->
                        !lines.contains(line)
                            && !lines.contains(line.replace(" = public final ", " = public ")))
                .map(line -> "removed or changed: " + line),
            lines.stream()
                .filter(
                    line -> !released.lines.contains(line) && releasedTypes.contains(owner(line)))
                .filter(
                    line ->
                        line.contains(MEMBER)
                            && line.contains(" abstract ")
                            && !hasDefaultValue(line))
                .map(line -> "implementers must now write: " + line))
        .toList();
  }

  /** An annotation's element is abstract even if it has a default. */
  private static boolean hasDefaultValue(String line) {
    try {
      Class<?> type = Class.forName(owner(line));
      return type.isAnnotation()
          && type.getMethod(line.replaceAll(".* |\\(.*", "")).getDefaultValue() != null;
    } catch (ReflectiveOperationException madeUp) {
      return false;
    }
  }

  private static String owner(String line) {
    return line.substring(0, line.indexOf(' '));
  }

  private static String typeOf(String header) {
    return TYPE_NAME.matcher(header).results().findFirst().orElseThrow().group(1);
  }
}
