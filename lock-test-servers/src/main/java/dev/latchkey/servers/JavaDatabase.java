package dev.latchkey.servers;

import java.net.URISyntaxException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** A database engine that is a jar on this JVM's class path, which is also its driver. */
record JavaDatabase(String artifact, String mainClass) {
  /** Returns the options of a child JVM that can run the engine, followed by some more. */
  List<String> jvmOptions(String... more) {
    List<String> options =
        new ArrayList<>(
            List.of(
                "-Xmx256m",
                "-XX:+UseSerialGC",
                "-XX:TieredStopAtLevel=1",
                "-XX:-UsePerfData",
                "-cp",
                jar().toString()));
    options.addAll(List.of(more));
    return options;
  }

  /** Returns the version in the jar's name. */
  String version() {
    return jar().getFileName().toString().replaceAll("^[^-]*-|\\.jar$", "");
  }

  private Path jar() {
    try {
      return Path.of(
          Class.forName(mainClass).getProtectionDomain().getCodeSource().getLocation().toURI());
    } catch (ClassNotFoundException | URISyntaxException e) {
      throw new IllegalStateException("Put " + artifact + " on the class path", e);
    }
  }
}
