package dev.latchkey.servers;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * MariaDB or MySQL, whichever is found first, with the database {@code latchkey} and a user of the
 * same name who has every privilege.
 */
public final class MySqlServer extends SingleServer<MySqlServer> {
  private static final Program PROGRAM =
      new Program(
          List.of("mariadbd", "mysqld"), "apt-get install mariadb-server", "mariadb:11.4", false);

  /** Reserves a port for a server that is not yet started. */
  public MySqlServer() {
    super(PROGRAM.launcher(), "latchkey");
  }

  /** Returns whether the binary is MariaDB's rather than MySQL's. */
  public boolean isMariaDb() {
    return banner().contains("MariaDB");
  }

  /** Returns a {@code jdbc:mariadb:} URL, whichever the server is. */
  @Override
  public String urlAt(int port) {
    // This driver does not decode its URL.
    return "jdbc:mariadb:"
        + location(port, user(), password())
        + (usesTls() ? "&sslMode=verify-full&serverSslCert=" + TestCertificates.get().ca() : "");
  }

  /** Returns a {@code jdbc:mysql:} URL, whichever the server is. */
  public String mysqlUrl() {
    return mysqlUrlAt(port());
  }

  /** Returns {@link #mysqlUrl()} with another loopback port, such as that of a proxy. */
  public String mysqlUrlAt(int port) {
    return "jdbc:mysql:"
        + location(port, Text.urlEncoded(user()), Text.urlEncoded(password()))
        + (usesTls() ? "&sslMode=REQUIRED" : "&sslMode=DISABLED");
  }

  @Override
  List<String> prepare() throws IOException {
    if (!Files.exists(data())) {
      initialise();
    }
    String account = Text.quoted(user()) + "@'%'";
    Path setup =
        Files.write(
            file("setup.sql"),
            List.of(
                "CREATE DATABASE IF NOT EXISTS latchkey;",
                "CREATE USER IF NOT EXISTS "
                    + account
                    + " IDENTIFIED BY "
                    + Text.quoted(password())
                    + ";",
                "GRANT ALL ON *.* TO " + account + " WITH GRANT OPTION;"));
    List<String> arguments = commonArguments();
    arguments.addAll(
        List.of(
            "--bind-address=" + Port.HOST,
            "--port=" + port(),
            "--socket=mysql.sock",
            "--pid-file=mysql.pid",
            "--init-file=" + setup,
            "--max-connections=500",
            "--skip-name-resolve",
            "--character-set-server=utf8mb4",
            "--secure-file-priv=" + data(),
            "--loose-mysqlx=OFF"));
    if (Workspace.userId() == 0) {
      arguments.add("--user=root");
    }
    if (usesTls()) {
      arguments.addAll(
          List.of(
              "--require-secure-transport=ON",
              "--ssl-ca=" + file(TestCertificates.CA),
              "--ssl-cert=" + file(TestCertificates.SERVER_CERTIFICATE),
              "--ssl-key=" + file(TestCertificates.SERVER_KEY)));
    }
    return arguments;
  }

  @Override
  boolean isReady() {
    return log().contains(": ready for connections");
  }

  private void initialise() {
    List<String> command = commonArguments();
    if (isMariaDb()) {
      command.add(0, "mariadb-install-db");
      // Only the throw-away first run goes without syncing.
      command.addAll(
          List.of(
              "--skip-test-db",
              "--skip-name-resolve",
              "--auth-root-authentication-method=socket",
              "--debug-no-sync",
              "--innodb-flush-log-at-trx-commit=0"));
    } else {
      command.add(0, "mysqld");
      command.add("--initialize");
    }
    runTool(command.toArray(String[]::new));
  }

  private List<String> commonArguments() {
    // Servers that share a tmpdir delete each other's temporary tables as they start.
    return new ArrayList<>(
        List.of(
            "--no-defaults",
            "--datadir=" + data(),
            "--tmpdir=" + file(""),
            "--innodb-buffer-pool-size=64M",
            "--innodb-use-native-aio=0",
            isMariaDb() ? "--innodb-log-file-size=16M" : "--loose-innodb-redo-log-capacity=16M"));
  }

  private String location(int port, String user, String password) {
    return "//"
        + Port.HOST
        + ":"
        + port
        + "/latchkey?user="
        + user
        // MySQL's default authentication needs the server's key to send a password without TLS.
        + (hasPassword() ? "&password=" + password + "&allowPublicKeyRetrieval=true" : "");
  }
}
