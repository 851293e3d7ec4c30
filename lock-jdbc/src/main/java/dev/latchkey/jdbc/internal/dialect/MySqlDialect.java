package dev.latchkey.jdbc.internal.dialect;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.latchkey.internal.support.Versions;
import dev.latchkey.spi.StoreRefusedException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.TimeUnit;

/** MySQL 8.0.29 and later, and MariaDB. */
public final class MySqlDialect implements Dialect {
  /** The tables and routines that each version adds. */
  private static final List<List<String>> OBJECTS =
      List.of(
          List.of(
              "latchkey_bucket",
              "latchkey_request",
              "latchkey_claim",
              "latchkey_fence",
              "latchkey_transaction",
              "latchkey_schema",
              "latchkey_head",
              "latchkey_apply",
              "latchkey_run",
              "latchkey_transaction_lock"),
          List.of("latchkey_apply_v2", "latchkey_run_v2"));

  /** A user who has every privilege can write to a replica, so the server would not refuse. */
  private static final String IS_PRIMARY = "CAST(@@read_only AS CHAR) IN ('0', 'OFF')";

  /** With MariaDB's EMPTY_STRING_IS_NULL, an empty parameter arrives as a null. */
  private static final String MAYBE_EMPTY = "COALESCE(?, X'')";

  /** A routine keeps the mode in which it was created, whoever calls it. */
  private static final String ROUTINE_MODE = "STRICT_TRANS_TABLES,NO_ENGINE_SUBSTITUTION";

  /** A replica is given no commands, and so gives no answers. */
  private static final String ARGUMENTS =
      "(" + MAYBE_EMPTY + ", ?, IF(" + IS_PRIMARY + ", ?, NULL))";

  private final boolean ownsSessions;
  private volatile int version = 1;

  private record Session(boolean isPrimary, long rowWaitSeconds) {}

  public MySqlDialect(boolean ownsSessions) {
    this.ownsSessions = ownsSessions;
  }

  // The version in the handshake may be a proxy's, or MariaDB's disguise as MySQL 5.5.
  static void checkVersions(Connection connection) throws SQLException {
    String server = Sql.one(connection, "SELECT VERSION()", row -> row.getString(1));
    if (server.contains("MariaDB")) {
      Versions.require("MariaDB", server, "10.3");
    } else {
      Versions.require("MySQL", server, "8.0.29");
    }
  }

  /** Returns whether a server takes writes. Aurora's readers have only the second setting. */
  public static boolean isWritable(Connection connection) throws SQLException {
    return Sql.isTrue(connection, "SELECT " + IS_PRIMARY + " AND @@innodb_read_only = 0");
  }

  /**
   * Sets how long a session waits for a table that a backup or a migration has locked. By default
   * MySQL waits for a year, even if the client has gone, and then runs the statement.
   */
  public static void setTableWait(Connection connection, long seconds) throws SQLException {
    Sql.execute(connection, "SET SESSION lock_wait_timeout = " + seconds);
  }

  /**
   * Returns whether a failed batch has certainly been rolled back, and the session's settings
   * restored. The procedure first sets this timeout to 1, and its handler puts it back last.
   */
  public static boolean hasCleanedUp(Connection connection) throws SQLException {
    return Sql.isTrue(connection, "SELECT @@SESSION.innodb_lock_wait_timeout <> 1");
  }

  @SuppressWarnings("try") // A resource, so that a failure to restore hides no other failure.
  private static <T> T withTableWait(Connection connection, long seconds, Sql.Work<T> work)
      throws SQLException {
    long found = Sql.one(connection, "SELECT @@SESSION.lock_wait_timeout", row -> row.getLong(1));
    setTableWait(connection, seconds);
    try (Sql.Cleanup restore = () -> setTableWait(connection, found)) {
      return work.apply(connection);
    }
  }

  @Override
  public String folder() {
    return "dev/latchkey/jdbc/mysql/";
  }

  // Each statement does nothing if its object exists, so installers need not take turns.
  @Override
  @SuppressWarnings("try") // As in withTableWait.
  public void install(Connection connection, String script, boolean onlyIfMissing)
      throws SQLException {
    long seconds = Math.max(1, TimeUnit.MILLISECONDS.toSeconds(connection.getNetworkTimeout() / 2));
    String mode = Sql.one(connection, "SELECT @@SESSION.sql_mode", row -> row.getString(1));
    Sql.update(connection, "SET SESSION sql_mode = ?", ROUTINE_MODE);
    try (Sql.Cleanup restore = () -> Sql.update(connection, "SET SESSION sql_mode = ?", mode)) {
      withTableWait(connection, seconds, session -> runScript(session, script));
    }
  }

  private static boolean runScript(Connection connection, String script) throws SQLException {
    for (String statement : script.replaceAll("(?m)^(--|DELIMITER ).*$", "").split("//", -1)) {
      if (!statement.isBlank()) {
        Sql.execute(connection, statement.strip());
      }
    }
    return true;
  }

  // By default, mysqldump leaves routines out. A user sees only what it has a right to.
  @Override
  public List<String> missing(Connection connection, int version) throws SQLException {
    List<String> found =
        Sql.all(
            connection,
            """
            SELECT CAST(routine_name AS BINARY) FROM information_schema.routines
            WHERE routine_schema = DATABASE() AND routine_name LIKE 'latchkey%'
            UNION ALL SELECT CAST(table_name AS BINARY) FROM information_schema.tables
            WHERE table_schema = DATABASE() AND table_name LIKE 'latchkey%'
            """,
            row -> new String(row.getBytes(1), UTF_8));
    return OBJECTS.get(version - 1).stream().filter(name -> !found.contains(name)).toList();
  }

  @Override
  public void useVersion(Connection connection, int version) {
    this.version = version;
  }

  // Each server obeys one of the two comments and skips the other.
  @Override
  public String withShortWait(String statement) {
    return "/*M! SET STATEMENT lock_wait_timeout = 1 FOR */ "
        + statement.replaceFirst(" ", " /*+ SET_VAR(lock_wait_timeout = 1) */ ");
  }

  @Override
  public String maybeEmpty() {
    return MAYBE_EMPTY;
  }

  @Override
  public String unlessIdExists() {
    return " ON DUPLICATE KEY UPDATE id = id";
  }

  @Override
  public String clock() {
    return "TIMESTAMPDIFF(MICROSECOND, '1970-01-01', UTC_TIMESTAMP(6))";
  }

  // Recovery rolls back a transaction that is missing from the binary log.
  @Override
  public boolean isDurable(Connection connection) throws SQLException {
    return Sql.isTrue(
        connection,
        "SELECT @@innodb_flush_log_at_trx_commit IN (1, 3) AND (@@log_bin = 0 OR @@sync_binlog = 1)");
  }

  @Override
  public boolean canListen(Connection connection) {
    return false;
  }

  @Override
  public Batch.Reply run(Connection connection, Batch batch) throws SQLException {
    if (version > 1) {
      return call(connection, "latchkey_run_v2", batch);
    }
    return ownsSessions
        ? call(connection, "latchkey_run", batch)
        : withTableWait(connection, 1, session -> call(session, "latchkey_run", batch));
  }

  private static Batch.Reply call(Connection connection, String procedure, Batch batch)
      throws SQLException {
    StringBuilder commands = new StringBuilder();
    for (Command command : batch.commands()) {
      commands
          .append(
              String.format(
                  Locale.ROOT,
                  "%-8s%05d%-64s%d%020d%04d%04d",
                  command.kind().word,
                  command.bucket(),
                  command.id(),
                  command.shared() ? 1 : 0,
                  command.number(),
                  command.nameBytes().length,
                  command.description().length()))
          .append(command.name())
          .append(command.description());
    }
    Optional<String> answers =
        Sql.one(
            connection,
            "CALL " + procedure + ARGUMENTS,
            row -> Optional.ofNullable(row.getString(1)),
            batch.namespace(),
            batch.leaseMicros(),
            commands.toString().getBytes(UTF_8));
    if (answers.isEmpty()) {
      throw new StoreRefusedException(
          procedure
              + " was created with sql_mode=EMPTY_STRING_IS_NULL. Drop Latchkey's procedures, and apply latchkey.sql",
          null);
    }
    if (answers.get().isEmpty()) {
      throw SqlErrors.replica();
    }
    return Batch.Reply.parse(answers.get(), "");
  }

  @Override
  @SuppressWarnings("try") // As in withTableWait.
  public boolean lockForTransaction(Connection connection, byte[] name, int waitMillis)
      throws SQLException {
    Session found =
        Sql.one(
            connection,
            "SELECT " + IS_PRIMARY + ", @@SESSION.innodb_lock_wait_timeout",
            row -> new Session(row.getBoolean(1), row.getLong(2)));
    if (!found.isPrimary()) {
      throw SqlErrors.replica();
    }
    try {
      return Sql.isTrue(connection, "CALL latchkey_transaction_lock(?, ?)", name, waitMillis);
    } catch (SQLException e) {
      // A killed procedure runs no handler, and this connection is not ours to abort.
      String restore = "SET SESSION innodb_lock_wait_timeout = " + found.rowWaitSeconds();
      try (Sql.Cleanup step = () -> Sql.execute(connection, restore)) {
        throw e;
      }
    }
  }
}
