package dev.latchkey.jdbc.internal.dialect;

import dev.latchkey.internal.support.Versions;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.util.List;
import java.util.Optional;
import org.postgresql.PGConnection;
import org.postgresql.util.PSQLWarning;
import org.postgresql.util.ServerErrorMessage;

/** PostgreSQL 12 and later. */
public final class PostgresDialect implements Dialect {
  /** The advisory lock of installers: "latchkey" in ASCII. */
  private static final long INSTALL_LOCK = 0x6c617463686b6579L;

  /** Lists the tables and routines on the search path, each with its schema. */
  private static final String FOUND =
      """
      (SELECT name, nspname FROM (
          SELECT relname, relnamespace FROM pg_class WHERE relname LIKE 'latchkey%'
          UNION ALL SELECT proname, pronamespace FROM pg_proc WHERE proname LIKE 'latchkey%')
        AS object (name, home) JOIN pg_namespace ON pg_namespace.oid = home
        WHERE nspname = ANY (current_schemas(false))) AS found
      """;

  private static final String OBJECTS =
      """
      ARRAY['latchkey_bucket', 'latchkey_request', 'latchkey_claim', 'latchkey_fence', 'latchkey_schema',
        'latchkey_advance', 'latchkey_apply_in_bulk', 'latchkey_apply', 'latchkey_apply_one', 'latchkey_run',
        'latchkey_transaction_lock']::name[]
      """;

  private static final String MISSING =
      "SELECT wanted FROM unnest(%s) AS wanted WHERE wanted NOT IN (SELECT name FROM %s)"
          .formatted(OBJECTS, FOUND);

  /**
   * An expression that makes its transaction's commit wait for a synchronous standby, and lets the
   * warning through if that wait is cut short.
   */
  private static final String AWAIT_STANDBY =
      """
      concat(
        CASE current_setting('synchronous_commit') WHEN 'local' THEN set_config('synchronous_commit', 'on', true) END,
        CASE current_setting('client_min_messages') WHEN 'error' THEN set_config('client_min_messages', 'warning', true) END)
      """;

  private static final String APPLY_ONE =
      "SELECT answers, woken, %s FROM latchkey_apply_one(?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"
          .formatted(AWAIT_STANDBY);

  /** The procedure ignores what its last two arguments bring in. */
  private static final String RUN =
      "CALL latchkey_run(?, ?, ?, ?, ?, ?, ?, ?, ?, ?, %s, NULL)".formatted(AWAIT_STANDBY);

  /** A row lock is written to the log, so this commit waits for the standby to have all before. */
  private static final String CONFIRM =
      "SELECT %s FROM latchkey_schema FOR KEY SHARE".formatted(AWAIT_STANDBY);

  /**
   * To leave a stricter isolation level, the procedure starts a new transaction, which drops the
   * effect of {@link #AWAIT_STANDBY}. Version 2 sets it again. On version 1, sessions that need it
   * follow each batch with {@link #CONFIRM}.
   */
  private volatile boolean confirmsApart;

  /** Only the procedure can lower the isolation level to READ COMMITTED. */
  private volatile boolean hasMetStricterIsolation;

  static void checkVersions(Connection connection) throws SQLException {
    DatabaseMetaData about = connection.getMetaData();
    Versions.require("PostgreSQL", about.getDatabaseProductVersion(), "12");
    if (about.getDriverName().equals("PostgreSQL JDBC Driver")) {
      Versions.require("PostgreSQL's driver", about.getDriverVersion(), PgjdbcInternals.OLDEST);
    }
  }

  @Override
  public String folder() {
    return "dev/latchkey/jdbc/postgresql/";
  }

  @Override
  public void install(Connection connection, String script, boolean onlyIfMissing)
      throws SQLException {
    // One statement, so that an installer that freezes cannot keep the others waiting. A repair or
    // an upgrade goes where the rest is, which need not be the first schema of the search path.
    String installOnce =
        """
        DO $install$ BEGIN
          COMMIT;
          SET TRANSACTION ISOLATION LEVEL READ COMMITTED;
          PERFORM pg_advisory_xact_lock(%s);
          IF NOT %s OR EXISTS (%s) THEN
            PERFORM set_config('search_path', quote_ident(nspname), true) FROM (
              SELECT nspname FROM %s WHERE name = ANY (%s)
              ORDER BY array_position(current_schemas(false), nspname) LIMIT 1) AS first;
            EXECUTE $script$%s$script$;
          END IF;
          COMMIT;
        END $install$
        """;
    Sql.execute(
        connection,
        installOnce.formatted(INSTALL_LOCK, onlyIfMissing, MISSING, FOUND, OBJECTS, script));
  }

  // Version 2 only replaces a function, in one transaction with the version's row.
  @Override
  public List<String> missing(Connection connection, int version) throws SQLException {
    return version == 1 ? Sql.all(connection, MISSING, row -> row.getString(1)) : List.of();
  }

  @Override
  public void useVersion(Connection connection, int version) throws SQLException {
    confirmsApart =
        version == 1
            && Sql.isTrue(
                connection,
                """
                SELECT current_setting('transaction_isolation') <> 'read committed'
                  AND (current_setting('synchronous_commit') = 'local'
                    OR current_setting('client_min_messages') = 'error')
                """);
  }

  // A statement has no way to set its own timeout, so the client cancels it.
  @Override
  public String withShortWait(String statement) {
    return statement;
  }

  @Override
  public String maybeEmpty() {
    return "?";
  }

  @Override
  public String unlessIdExists() {
    return " ON CONFLICT DO NOTHING";
  }

  @Override
  public String clock() {
    return "(date_part('epoch', statement_timestamp()) * 1000000)::bigint";
  }

  @Override
  public boolean isDurable(Connection connection) throws SQLException {
    return Sql.isTrue(connection, "SELECT current_setting('fsync')::boolean");
  }

  // A pooler makes up the process id that it gives a client. Behind one, LISTEN would subscribe a
  // server connection that then goes to somebody else.
  @Override
  public boolean canListen(Connection connection) throws SQLException {
    return connection.isWrapperFor(PGConnection.class)
        && Sql.isTrue(
            connection,
            "SELECT pg_backend_pid() = ?",
            connection.unwrap(PGConnection.class).getBackendPID());
  }

  @Override
  public Batch.Reply run(Connection connection, Batch batch) throws SQLException {
    if (batch.commands().size() == 1 && !hasMetStricterIsolation) {
      Optional<Batch.Reply> lone = applyOne(connection, batch);
      if (lone.isPresent()) {
        return lone.get();
      }
      hasMetStricterIsolation = true;
    }
    Batch.Reply reply = callProcedure(connection, batch);
    if (confirmsApart) {
      Sql.one(connection, CONFIRM, PostgresDialect::ifReplicated);
    }
    return reply;
  }

  // The statement is short enough to leave in one write, with the message that commits it. So here
  // too a frozen client holds no bucket.
  private static Optional<Batch.Reply> applyOne(Connection connection, Batch batch)
      throws SQLException {
    Command command = batch.commands().get(0);
    return Sql.one(
        connection,
        APPLY_ONE,
        row -> row.getString(1) == null ? Optional.empty() : Optional.of(readReply(row)),
        batch.namespace(),
        batch.clientId(),
        batch.leaseMicros(),
        command.kind().word,
        command.bucket(),
        command.nameBytes(),
        command.id(),
        command.shared(),
        command.number(),
        command.description());
  }

  private static Batch.Reply callProcedure(Connection connection, Batch batch) throws SQLException {
    List<Command> commands = batch.commands();
    return Sql.one(
        connection,
        RUN,
        PostgresDialect::readReply,
        batch.namespace(),
        batch.clientId(),
        batch.leaseMicros(),
        commands.stream().map(command -> command.kind().word).toArray(String[]::new),
        commands.stream().mapToInt(Command::bucket).toArray(),
        commands.stream().map(Command::nameBytes).toArray(byte[][]::new),
        commands.stream().map(Command::id).toArray(String[]::new),
        commands.stream().map(Command::shared).toArray(Boolean[]::new),
        commands.stream().mapToLong(Command::number).toArray(),
        commands.stream().map(Command::description).toArray(String[]::new));
  }

  private static Batch.Reply readReply(ResultSet row) throws SQLException {
    return Batch.Reply.parse(ifReplicated(row).getString(1), row.getString(2));
  }

  /**
   * Throws if the statement's commit stopped waiting for a standby. A cancel or a timeout cannot
   * undo a commit, so the server reports success, with a warning. That has no code of its own and
   * its text is translated, so it is known by its source file.
   */
  private static ResultSet ifReplicated(ResultSet row) throws SQLException {
    for (SQLWarning warning = row.getStatement().getWarnings();
        warning != null;
        warning = warning.getNextWarning()) {
      ServerErrorMessage message =
          warning instanceof PSQLWarning known ? known.getServerErrorMessage() : null;
      if (message == null || "syncrep.c".equals(message.getFile())) {
        throw new SQLException(
            "The synchronous standby has not confirmed the commit: " + warning.getMessage(),
            "08007");
      }
    }
    return row;
  }

  // A standby grants advisory locks too, and knows nothing of the primary's.
  @Override
  public boolean lockForTransaction(Connection connection, byte[] name, int waitMillis)
      throws SQLException {
    return Sql.one(
        connection,
        "SELECT CASE WHEN NOT pg_is_in_recovery() THEN latchkey_transaction_lock(?, ?) END",
        row -> {
          if (row.getObject(1) == null) {
            throw SqlErrors.replica();
          }
          return row.getBoolean(1);
        },
        name,
        waitMillis);
  }
}
