package dev.latchkey.servers;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.zookeeper.Version;

/**
 * ZooKeeper in a child JVM, from this JVM's class path. It grants sessions of 0.4 s to 60 s.
 *
 * <p>With a password it demands SASL (DIGEST-MD5), and with TLS a client certificate. Extra
 * arguments are options of its JVM, such as {@code -Dzookeeper.maxCnxns=10}.
 */
public final class ZooKeeperServer extends SingleServer<ZooKeeperServer> {
  /** Sessions expire on tick boundaries, so a short tick makes expiry prompt. */
  static final int TICK_MILLIS = 200;

  static final int MAX_SESSION_MILLIS = 60_000;
  static final int CONTAINER_CHECK_MILLIS = 500;

  private static final Duration REPLY_TIMEOUT = Duration.ofSeconds(5);
  private static final String CONFIGURATION = "zoo.cfg";

  private int id = 1;
  private List<String> ensembleSettings = List.of();

  /** Reserves a port for a server that is not yet started. */
  public ZooKeeperServer() {
    super(LocalLauncher.ofJdk("java"), "latchkey");
  }

  /** Sends a four-letter word, such as {@code mntr} or {@code wchs}, and returns the reply. */
  public String command(String word) {
    try (Socket socket = connect(REPLY_TIMEOUT)) {
      socket.getOutputStream().write(word.getBytes(UTF_8));
      return new String(socket.getInputStream().readAllBytes(), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(this + " did not reply", e);
    }
  }

  @Override
  public String urlAt(int port) {
    return "zookeeper://" + userInfo() + Port.HOST + ":" + port;
  }

  @Override
  public String version() {
    return Version.getVersion().replaceFirst("-.*", "");
  }

  /** Ends a server that is serving as {@code zkServer.sh stop} does, with SIGTERM. */
  void terminate() {
    long pid = Long.parseLong(Io.get(() -> Files.readString(file(ZooKeeperProcess.PID_FILE))));
    ProcessHandle.of(pid).ifPresent(ProcessHandle::destroy);
    Wait.until(this + " to stop", () -> !isRunning());
  }

  void joinEnsemble(int id, List<String> settings) {
    this.id = id;
    this.ensembleSettings = settings;
  }

  @Override
  List<String> prepare() throws IOException {
    Files.writeString(Files.createDirectories(data()).resolve("myid"), Integer.toString(id));
    List<String> settings =
        new ArrayList<>(
            List.of(
                "dataDir=" + data(),
                "tickTime=" + TICK_MILLIS,
                "maxSessionTimeout=" + MAX_SESSION_MILLIS,
                "maxClientCnxns=0",
                "admin.enableServer=false",
                "4lw.commands.whitelist=*"));
    List<String> options =
        new ArrayList<>(
            List.of(
                "-Xmx512m",
                "-XX:+UseSerialGC",
                "-XX:TieredStopAtLevel=1",
                "-XX:-UsePerfData",
                "-Dzookeeper.jmx.log4j.disable=true",
                "-Dznode.container.checkIntervalMs=" + CONTAINER_CHECK_MILLIS,
                "-cp",
                classPath()));
    if (usesTls()) {
      Path keyStore =
          Files.writeString(
              file("server.pem"),
              Files.readString(file(TestCertificates.SERVER_KEY))
                  + Files.readString(file(TestCertificates.SERVER_CERTIFICATE)));
      settings.addAll(
          List.of(
              "secureClientPortAddress=" + Port.HOST,
              "secureClientPort=" + port(),
              "serverCnxnFactory=org.apache.zookeeper.server.NettyServerCnxnFactory",
              "ssl.keyStore.location=" + keyStore,
              "ssl.keyStore.type=PEM",
              "ssl.trustStore.location=" + file(TestCertificates.CA),
              "ssl.trustStore.type=PEM"));
    } else {
      settings.addAll(List.of("clientPortAddress=" + Port.HOST, "clientPort=" + port()));
    }
    if (hasPassword()) {
      Path jaas =
          Files.writeString(
              file("jaas.conf"),
              "Server { org.apache.zookeeper.server.auth.DigestLoginModule required %s=%s; };"
                  .formatted(Text.quoted("user_" + user()), Text.quoted(password())));
      options.add("-Djava.security.auth.login.config=" + jaas);
      // FIPS mode forbids DIGEST-MD5.
      settings.addAll(
          List.of(
              "authProvider.1=org.apache.zookeeper.server.auth.SASLAuthenticationProvider",
              "sessionRequireClientSASLAuth=true",
              "fips-mode=false"));
    }
    settings.addAll(ensembleSettings);
    Files.write(file(CONFIGURATION), settings);
    return options;
  }

  @Override
  List<String> lastArguments() {
    return List.of(ZooKeeperProcess.class.getName(), file(CONFIGURATION).toString());
  }

  @Override
  boolean isReady() {
    return command("srvr").contains("Mode: ");
  }

  /** Returns absolute entries, since the child runs in another folder. */
  private static String classPath() {
    return Stream.of("java.class.path", "jdk.module.path")
        .flatMap(
            property -> Arrays.stream(System.getProperty(property, "").split(File.pathSeparator)))
        .filter(entry -> !entry.isEmpty())
        .map(entry -> Path.of(entry).toAbsolutePath().toString())
        .collect(Collectors.joining(File.pathSeparator));
  }
}
