package dev.latchkey.servers;

import java.util.List;

/**
 * HSQLDB's server in a child JVM, with the database {@code latchkey} and an administrator of the
 * same name. It syncs each commit. Needs {@code org.hsqldb:hsqldb} on the class path. Extra
 * arguments are options of its JVM. Its URL has the password as HSQLDB reads it, so that must have
 * no {@code ; ? @}.
 */
public final class HsqlServer extends SingleServer<HsqlServer> {
  private static final JavaDatabase ENGINE =
      new JavaDatabase("org.hsqldb:hsqldb", "org.hsqldb.server.Server");

  /** Without its lock file, a killed server can start again at once. */
  private static final String SETTINGS =
      "hsqldb.write_delay=false;hsqldb.lock_file=false;hsqldb.tx=mvcc";

  /** Reserves a port for a server that is not yet started. */
  public HsqlServer() {
    super(LocalLauncher.ofJdk("java"), "latchkey");
  }

  @Override
  public String urlAt(int port) {
    return "jdbc:hsqldb:hsql://%s:%s/latchkey;%s".formatted(Port.HOST, port, credentials());
  }

  @Override
  public String version() {
    return ENGINE.version();
  }

  @Override
  List<String> prepare() {
    return ENGINE.jvmOptions();
  }

  @Override
  List<String> lastArguments() {
    return List.of(
        ENGINE.mainClass(),
        "--address",
        Port.HOST,
        "--port",
        Integer.toString(port()),
        "--dbname.0",
        "latchkey",
        "--database.0",
        "file:" + data().resolve("latchkey") + ";" + SETTINGS + ";" + credentials());
  }

  @Override
  boolean isReady() {
    return log().contains("is online");
  }

  private String credentials() {
    return "user=" + user() + (hasPassword() ? ";password=" + password() : "");
  }
}
