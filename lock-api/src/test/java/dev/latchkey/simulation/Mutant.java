package dev.latchkey.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.latchkey.LockClient;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.spi.ToolProvider;
import java.util.stream.Collectors;
import java.util.stream.LongStream;

/** The simulator and all that it runs, loaded anew with a few changes to their source. */
final class Mutant {
  static final String CLASS_PATH = System.getProperty("java.class.path");

  private final Path directory;
  private final Map<Path, String> sources = new LinkedHashMap<>();

  Mutant(Path directory) {
    this.directory = directory;
  }

  /**
   * Replaces the one place in a file that has some code, however it is spaced.
   *
   * @param type the class's path below {@code dev/latchkey}
   */
  Mutant change(String type, String code, String replacement) {
    Path file =
        Path.of(
            "src",
            type.startsWith("simulation") ? "test" : "main",
            "java/dev/latchkey",
            type + ".java");
    String source = sources.computeIfAbsent(file, Mutant::read);
    Pattern pattern =
        Pattern.compile(
            code.replace(" ", "")
                .chars()
                .mapToObj(c -> Pattern.quote(Character.toString(c)))
                .collect(Collectors.joining("\\s*")));
    assertThat(pattern.matcher(source).results()).as("places in %s with %s", file, code).hasSize(1);
    sources.put(file, pattern.matcher(source).replaceFirst(Matcher.quoteReplacement(replacement)));
    return this;
  }

  /** Runs seeds until one fails, and returns its message. */
  Optional<String> firstFailure(LongStream seeds) throws Exception {
    compile();
    URL[] path = {directory.toUri().toURL(), homeOf(Simulation.class), homeOf(LockClient.class)};
    try (URLClassLoader loader = new URLClassLoader(path, ClassLoader.getPlatformClassLoader())) {
      Method run = loader.loadClass(Simulation.class.getName()).getMethod("run", long.class);
      for (long seed : seeds.toArray()) {
        try {
          run.invoke(null, seed);
        } catch (InvocationTargetException e) {
          return Optional.of(e.getCause().getMessage());
        }
      }
      return Optional.empty();
    }
  }

  private void compile() throws IOException {
    List<String> arguments =
        new ArrayList<>(List.of("-proc:none", "-cp", CLASS_PATH, "-d", directory.toString()));
    for (Map.Entry<Path, String> source : sources.entrySet()) {
      arguments.add(
          Files.writeString(directory.resolve(source.getKey().getFileName()), source.getValue())
              .toString());
    }
    int status =
        ToolProvider.findFirst("javac")
            .orElseThrow()
            .run(System.out, System.err, arguments.toArray(String[]::new));
    assertThat(status).as("the compiler's exit code").isZero();
  }

  private static URL homeOf(Class<?> type) {
    return type.getProtectionDomain().getCodeSource().getLocation();
  }

  private static String read(Path file) {
    try {
      return Files.readString(file);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
