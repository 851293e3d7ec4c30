package dev.latchkey.jdbc.internal.dialect;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.TimeUnit;

/** MySQL 8.0.29 and later, and MariaDB. */
public final class MySqlDialect implements Dialect {
  /** The routines that each version adds. */
  private static final List<List<String>> ROUTINES =
      List.of(
          List.of("latchkey_head", "latchkey_apply", "latchkey_run", "latchkey_transaction_lock"),
          List.of("latchkey_apply_v2", "latchkey_run_v2"));

  /** A user who has every privilege can write to a replica, so the server would not refuse. */
  private static final String IS_PRIMARY = "CAST(@@read_only AS CHAR) IN ('0', 'OFF')";

  /** A replica is given no commands, and so gives no answers. */
  private static final String ARGUMENTS = "(?, ?, IF(" + IS_PRIMARY + ", ?, NULL))";

  private final boolean ownsSessions;
  private volatile int version = 1;

  private record Session(boolean isPrimary, long rowWaitSeconds) {}

  public MySqlDialect(boolean ownsSessions) {
    this.ownsSessions = ownsSessions;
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
  public String schemaFile(int version) {
    return "dev/latchkey/jdbc/mysql/V" + version + "__latchkey.sql";
  }

  // Each statement does nothing if its object exists, so installers need not take turns.
  @Override
  public void install(Connection connection, int version, String script) throws SQLException {
    long seconds = Math.max(1, TimeUnit.MILLISECONDS.toSeconds(connection.getNetworkTimeout() / 2));
    withTableWait(
        connection,
        seconds,
        session -> {
          for (String statement :
              script.replaceAll("(?m)^(--|DELIMITER ).*$", "").split("//", -1)) {
            if (!statement.isBlank()) {
              Sql.execute(session, statement.strip());
            }
          }
          return true;
        });
  }

  // By default, mysqldump leaves them out. A user sees only those that it has a right to.
  @Override
  public boolean hasRoutines(Connection connection, int version) throws SQLException {
    return Sql.all(
            connection,
            """
            SELECT routine_name FROM information_schema.routines
            WHERE routine_schema = DATABASE() AND routine_name LIKE 'latchkey%'
            """,
            row -> row.getString(1))
        .containsAll(ROUTINES.get(version - 1));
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
    Batch.Reply reply =
        Sql.one(
            connection,
            "CALL " + procedure + ARGUMENTS,
            row -> Batch.Reply.parse(row.getString(1), ""),
            batch.namespace(),
            batch.leaseMicros(),
            commands.toString().getBytes(UTF_8));
    if (reply.answers().isEmpty()) {
      throw SqlErrors.replica();
    }
    return reply;
  }

  @Override
  public boolean raiseFence(Connection connection, byte[] resource, long token)
      throws SQLException {
    Sql.update(
        connection,
        "INSERT INTO latchkey_fence VALUES (?, ?) ON DUPLICATE KEY UPDATE token = GREATEST(token, ?)",
        resource,
        token,
        token);
    // A plain read could answer from the transaction's older snapshot.
    return Sql.isTrue(
        connection,
        "SELECT token = ? FROM latchkey_fence WHERE resource = ? FOR UPDATE",
        token,
        resource);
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
