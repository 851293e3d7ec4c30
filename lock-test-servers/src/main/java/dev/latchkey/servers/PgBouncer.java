package dev.latchkey.servers;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * PgBouncer in transaction mode, in front of a {@link PostgresServer} whose credentials it shares.
 * Its URL turns off server-side prepared statements, which PgBouncer before 1.21 cannot follow.
 */
public final class PgBouncer extends SingleServer<PgBouncer> {
  private static final Program PROGRAM =
      new Program(
          List.of("pgbouncer"), "apt-get install pgbouncer", "edoburu/pgbouncer:v1.24.1-p1", true);

  private final PostgresServer postgres;
  private final List<String> extraSettings = new ArrayList<>();

  /**
   * Reserves a port for a pooler that is not yet started. Closing it leaves the database running.
   */
  public PgBouncer(PostgresServer postgres) {
    super(PROGRAM.launcher(), postgres.user());
    this.postgres = postgres;
    if (postgres.hasPassword()) {
      withPassword(postgres.password());
    }
  }

  /** Sets a value of the {@code [pgbouncer]} section, such as {@code default_pool_size}. */
  public PgBouncer withSetting(String name, String value) {
    extraSettings.add(name + " = " + value);
    return this;
  }

  @Override
  public String urlAt(int port) {
    return PostgresServer.jdbcUrl(this, port) + "&prepareThreshold=0";
  }

  @Override
  List<String> prepare() throws IOException {
    Path users =
        Files.writeString(file("users.txt"), quoted(user()) + " " + quoted(password()) + "\n");
    List<String> lines =
        new ArrayList<>(
            List.of(
                "[databases]",
                "* = host=" + Port.HOST + " port=" + postgres.port(),
                "[pgbouncer]",
                "listen_addr = " + Port.HOST,
                "listen_port = " + port(),
                "unix_socket_dir =",
                "pool_mode = transaction",
                "max_client_conn = 500",
                "server_login_retry = 1",
                "ignore_startup_parameters = extra_float_digits",
                "auth_file = " + users,
                "auth_type = " + (hasPassword() ? "scram-sha-256" : "trust"),
                "server_tls_sslmode = " + (postgres.usesTls() ? "require" : "disable")));
    if (usesTls()) {
      lines.addAll(
          List.of(
              "client_tls_sslmode = require",
              "client_tls_cert_file = " + file(TestCertificates.SERVER_CERTIFICATE),
              "client_tls_key_file = " + file(TestCertificates.SERVER_KEY)));
    }
    lines.addAll(extraSettings);
    return List.of(Files.write(file("pgbouncer.ini"), lines).toString());
  }

  @Override
  boolean isReady() {
    return log().contains("process up");
  }

  private static String quoted(String value) {
    return '"' + value.replace("\"", "\"\"") + '"';
  }
}
