package dev.latchkey.jdbc.internal.dialect;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.latchkey.spi.Failures;
import dev.latchkey.spi.StoreRefusedException;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Objects;

/** Creates the tables and routines on first use, and brings them up to date where it may. */
public final class Schema {
  private static final System.Logger LOG = System.getLogger(Schema.class.getName());

  private Schema() {}

  /** Prepares a database for the transaction tools, and returns its dialect. */
  public static Dialect prepare(Connection connection) throws SQLException {
    Dialect dialect = Dialect.of(connection, false);
    ensure(connection, dialect);
    return dialect;
  }

  /**
   * Applies the files that have not been applied. Only version 1 is required.
   *
   * @throws StoreRefusedException naming the files, if this user may not apply that one
   */
  public static void ensure(Connection connection, Dialect dialect) throws SQLException {
    if (!has(connection, dialect, 1)) {
      create(connection, dialect);
    }
    dialect.useVersion(
        connection, has(connection, dialect, 2) || tryUpgrade(connection, dialect) ? 2 : 1);
  }

  public static void install(Connection connection, Dialect dialect, int version)
      throws SQLException {
    dialect.install(connection, version, script(dialect.schemaFile(version)));
  }

  private static void create(Connection connection, Dialect dialect) throws SQLException {
    try {
      install(connection, dialect, 1);
    } catch (SQLException e) {
      // PostgreSQL says 3F000 to a user who has no schema to create anything in.
      if (SqlErrors.concernsSchema(e) || "3F000".equals(e.getSQLState())) {
        throw refusal(dialect, e);
      }
      throw e;
    }
  }

  private static boolean tryUpgrade(Connection connection, Dialect dialect) throws SQLException {
    try {
      install(connection, dialect, 2);
      return true;
    } catch (SQLException e) {
      if (connection.isClosed()) {
        throw e;
      }
      LOG.log(
          System.Logger.Level.INFO,
          "Latchkey stays on version 1 of its schema. For version 2, apply {0} from the lock-jdbc jar. The database said: {1}",
          dialect.schemaFile(2),
          firstLine(e));
      return false;
    }
  }

  public static StoreRefusedException refusal(Dialect dialect, SQLException cause) {
    return new StoreRefusedException(
        "This user can neither use nor create Latchkey's tables. Apply "
            + dialect.schemaFile(1)
            + " and "
            + dialect.schemaFile(2)
            + " from the lock-jdbc jar, then grant SELECT, INSERT, UPDATE and DELETE on the tables"
            + " and EXECUTE on the routines. The database said: "
            + firstLine(cause),
        null);
  }

  private static String firstLine(SQLException failure) {
    return Failures.describe(failure).lines().findFirst().orElse("");
  }

  private static boolean has(Connection connection, Dialect dialect, int version)
      throws SQLException {
    String query = "SELECT count(*) > 0 FROM latchkey_schema WHERE version = ?";
    try {
      return Sql.isTrue(connection, dialect.withShortWait(query), version)
          && dialect.hasRoutines(connection, version);
    } catch (SQLException e) {
      if (SqlErrors.concernsSchema(e)) {
        return false;
      }
      throw e;
    }
  }

  private static String script(String path) {
    try (InputStream file = Schema.class.getResourceAsStream("/" + path)) {
      return new String(Objects.requireNonNull(file, path).readAllBytes(), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
