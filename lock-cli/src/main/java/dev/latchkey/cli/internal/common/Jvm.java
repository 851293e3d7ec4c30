package dev.latchkey.cli.internal.common;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Makes the command line of a short-lived JVM with this one's classes. */
public final class Jvm {
  private Jvm() {}

  public static List<String> command(Class<?> main, String... args) {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    // The JVM's own log goes to standard output, which may be a pipe with a protocol.
    command.addAll(List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Xlog:disable"));
    // The manifest says this too, but counts only with -jar.
    command.add("--enable-native-access=ALL-UNNAMED");
    command.addAll(List.of("-cp", System.getProperty("java.class.path")));
    command.add(main.getName());
    command.addAll(List.of(args));
    return command;
  }
}
