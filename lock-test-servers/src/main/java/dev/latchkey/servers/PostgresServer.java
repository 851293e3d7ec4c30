package dev.latchkey.servers;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * PostgreSQL with the database {@code latchkey}, owned by a superuser of the same name. A password
 * is checked with SCRAM. Extra arguments are those of {@code postgres}, such as {@code -c a=b}.
 */
public final class PostgresServer extends SingleServer<PostgresServer> {
  static final String DATABASE = "latchkey";

  private static final Program PROGRAM =
      new Program(List.of("postgres"), "apt-get install postgresql", "postgres:17", true);
  private static final int SEGMENT_LINE = 6;

  /**
   * Takes a segment's key and id. A container numbers its own segments, so on this machine the id
   * alone may be a stranger's.
   */
  private static final String REMOVE_SEGMENT =
      "ipcs -m | grep -i \"$(printf 0x%08x \"$1\")\" | grep -qw \"$2\" && ipcrm -m \"$2\"";

  private @Nullable Upstream upstream;

  /** The server that a standby copies, and the port at which it then follows that server. */
  private record Upstream(PostgresServer primary, int port) {}

  /** Reserves a port for a server that is not yet started. */
  public PostgresServer() {
    super(PROGRAM.launcher(), "latchkey");
  }

  @Override
  public String urlAt(int port) {
    return jdbcUrl(this, port);
  }

  static String jdbcUrl(SingleServer<?> server, int port) {
    return "jdbc:postgresql://"
        + Port.HOST
        + ":"
        + port
        + "/"
        + DATABASE
        + "?user="
        + Text.urlEncoded(server.user())
        + (server.hasPassword() ? "&password=" + Text.urlEncoded(server.password()) : "")
        + (server.usesTls()
            ? "&sslmode=verify-full&sslrootcert="
                + Text.urlEncoded(TestCertificates.get().ca().toString())
            : "");
  }

  @Override
  List<String> prepare() throws IOException {
    if (!Files.exists(data())) {
      if (upstream == null) {
        initialise();
      } else {
        copy(upstream);
      }
    }
    String rule =
        (usesTls() ? "hostssl" : "host")
            + " %s all 127.0.0.1/32 "
            + (hasPassword() ? "scram-sha-256" : "trust");
    Path rules =
        Files.write(
            file("pg_hba.conf"), List.of(rule.formatted("all"), rule.formatted("replication")));
    List<String> arguments =
        new ArrayList<>(
            List.of(
                "-D",
                data().toString(),
                "-h",
                Port.HOST,
                "-p",
                Integer.toString(port()),
                "--hba_file=" + rules,
                "--unix_socket_directories=",
                "--max_connections=300",
                "--shared_buffers=32MB",
                // The default kind would outlive a kill, outside the folder.
                "--dynamic_shared_memory_type=mmap"));
    if (usesTls()) {
      arguments.addAll(
          List.of(
              "--ssl=on",
              "--ssl_ca_file=" + file(TestCertificates.CA),
              "--ssl_cert_file=" + file(TestCertificates.SERVER_CERTIFICATE),
              "--ssl_key_file=" + file(TestCertificates.SERVER_KEY)));
    }
    return arguments;
  }

  @Override
  boolean isReady() {
    // A standby says "read-only connections".
    return log().contains("database system is ready to accept");
  }

  /** Makes this server, when it next starts with no data, a standby that dials a port. */
  void follow(PostgresServer primary, int port) {
    upstream = new Upstream(primary, port);
  }

  /** Makes this server, when it next starts with no data, a primary. */
  void followNobody() {
    upstream = null;
  }

  /** Runs statements, each as a transaction, and returns the values of their rows. */
  String sql(String... statements) {
    List<String> command = new ArrayList<>(List.of("psql", "-XAtq", "--dbname=" + uriAt(port())));
    for (String statement : statements) {
      command.add("--command=" + statement);
    }
    return runTool(command.toArray(String[]::new)).strip();
  }

  /** Frees the System V segment that the lock file names, and then the lock file. */
  @Override
  void afterKill() throws IOException {
    Path lock = data().resolve("postmaster.pid");
    if (Files.exists(lock)) {
      List<String> lines = Files.readAllLines(lock);
      if (lines.size() > SEGMENT_LINE) {
        List<String> command = new ArrayList<>(List.of("sh", "-c", REMOVE_SEGMENT, "sh"));
        command.addAll(List.of(lines.get(SEGMENT_LINE).strip().split("\\s+", -1)));
        new ProcessBuilder(command).start().onExit().join();
      }
      Files.delete(lock);
    }
  }

  private String uriAt(int port) {
    return "postgresql://%s@%s:%d/%s?password=%s"
        .formatted(Text.urlEncoded(user()), Port.HOST, port, DATABASE, Text.urlEncoded(password()));
  }

  private void copy(Upstream source) {
    source.primary().start().awaitReady();
    runTool(
        "pg_basebackup",
        "--dbname=" + uriAt(source.port()),
        "--pgdata=" + data(),
        "--write-recovery-conf",
        "--checkpoint=fast",
        "--no-manifest",
        "--no-sync");
  }

  private void initialise() throws IOException {
    Path password = Files.writeString(file("password"), hasPassword() ? password() : "unused");
    runTool(
        "initdb",
        "--pgdata=" + data(),
        "--username=" + user(),
        "--pwfile=" + password,
        "--auth=scram-sha-256",
        "--encoding=UTF8",
        "--locale=C",
        "--no-sync");
    // Renaming the default database saves copying a template.
    runTool(
        "sh",
        "-c",
        "echo 'ALTER DATABASE postgres RENAME TO "
            + DATABASE
            + "' | \"$0\" --single -F -D data template1",
        locate("postgres"));
  }
}
