package dev.latchkey.servers;

import java.nio.file.Files;
import java.util.List;

/**
 * H2's TCP server in a child JVM, with the database {@code latchkey} and an administrator of the
 * same name. Needs {@code com.h2database:h2} on the class path. Extra arguments are options of its
 * JVM. Its URL has the password as H2 reads it, so that must have no {@code ; ? @ \}.
 */
public final class H2Server extends SingleServer<H2Server> {
  private static final JavaDatabase ENGINE =
      new JavaDatabase("com.h2database:h2", "org.h2.tools.Server");

  /** Reserves a port for a server that is not yet started. */
  public H2Server() {
    super(LocalLauncher.ofJdk("java"), "latchkey");
  }

  @Override
  public String urlAt(int port) {
    return "jdbc:h2:tcp://%s:%s/latchkey;WRITE_DELAY=0;USER=%s;PASSWORD=%s"
        .formatted(Port.HOST, port, user(), password());
  }

  @Override
  public String version() {
    return ENGINE.version();
  }

  @Override
  List<String> prepare() {
    // A server that created databases on demand would run any local user's code.
    if (!Files.exists(data())) {
      List<String> shell =
          ENGINE.jvmOptions(
              "org.h2.tools.Shell",
              "-url",
              "jdbc:h2:" + data().resolve("latchkey"),
              "-user",
              user(),
              "-password",
              password(),
              "-sql",
              "SET DB_CLOSE_DELAY -1");
      shell.add(0, "java");
      runTool(shell.toArray(String[]::new));
    }
    return ENGINE.jvmOptions("-Dh2.bindAddress=" + Port.HOST);
  }

  @Override
  List<String> lastArguments() {
    return List.of(
        ENGINE.mainClass(),
        "-tcp",
        "-tcpPort",
        Integer.toString(port()),
        "-baseDir",
        data().toString());
  }

  @Override
  boolean isReady() {
    return log().contains("TCP server running");
  }
}
