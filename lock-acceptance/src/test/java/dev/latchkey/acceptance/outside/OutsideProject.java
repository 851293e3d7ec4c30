package dev.latchkey.acceptance.outside;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** A Maven project that knows Latchkey only as installed artifacts, as a user's would. */
record OutsideProject(Path folder) {
  private static final Duration LIMIT = Duration.ofMinutes(5);

  /** Writes a project whose POM has these {@code dependencyManagement} and {@code dependencies}. */
  static OutsideProject create(Path folder, String dependencies) throws IOException {
    var project = new OutsideProject(folder);
    project.write(
        "pom.xml",
        resource("pom.xml")
            .replace("NAME", folder.getFileName().toString())
            .replace("CACHE", Path.of(System.getProperty("outside.cache")).toUri().toString())
            .replace("<!-- DEPENDENCIES -->", dependencies));
    return project;
  }

  static String resource(String name) throws IOException {
    try (InputStream in = OutsideProject.class.getResourceAsStream(name)) {
      return new String(in.readAllBytes(), UTF_8);
    }
  }

  void write(String path, String content) throws IOException {
    Path file = folder.resolve(path);
    Files.createDirectories(file.getParent());
    Files.writeString(file, content);
  }

  void addPlugins(String plugins) throws IOException {
    write(
        "pom.xml",
        Files.readString(folder.resolve("pom.xml")).replace("</plugins>", plugins + "</plugins>"));
  }

  /** Runs Maven, which must succeed, and returns its output. */
  String maven(String... arguments) throws Exception {
    var command = new ArrayList<>(List.of(System.getProperty("outside.maven"), "-B", "-ntp"));
    command.add("-Dmaven.repo.local=" + System.getProperty("outside.repository"));
    command.addAll(List.of(arguments));
    return run(command);
  }

  /** Returns the classes and the jars that Maven chose, as a class or module path. */
  String path() throws IOException {
    return folder.resolve("target/classes")
        + File.pathSeparator
        + Files.readString(folder.resolve("target/path.txt"));
  }

  /** Runs a command, which must succeed, and returns its output. */
  String run(List<String> command) throws Exception {
    Path log = Files.createTempFile(folder, "output", ".log");
    var builder =
        new ProcessBuilder(command)
            .directory(folder.toFile())
            .redirectErrorStream(true)
            .redirectOutput(log.toFile());
    builder.environment().put("MAVEN_OPTS", "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC");
    builder
        .environment()
        .keySet()
        .removeAll(List.of("MAVEN_PROJECTBASEDIR", "MAVEN_CMD_LINE_ARGS"));
    Process process = builder.start();
    try {
      boolean ended = process.waitFor(LIMIT.toSeconds(), SECONDS);
      String output = Files.readString(log);
      assertThat(ended && process.exitValue() == 0)
          .withFailMessage("%s failed:%n%s", command.get(0), output)
          .isTrue();
      return output;
    } finally {
      process.descendants().forEach(ProcessHandle::destroyForcibly);
      process.destroyForcibly();
    }
  }
}
