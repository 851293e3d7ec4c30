package dev.latchkey.jdbc.internal.dialect;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.latchkey.spi.StoreRefusedException;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Objects;

/** Creates, repairs and upgrades the tables and routines, or says what to apply by hand. */
public final class Schema {
  private static final System.Logger LOG = System.getLogger("dev.latchkey");

  /** Makes the latest version from any state. The build joins it from the files of the versions. */
  private static final String WHOLE = "latchkey.sql";

  private static final String UPGRADE = "V2__latchkey.sql";

  /** What each feature needs. A user may have no right to the rest, and so not see it. */
  public enum Part {
    LOCKS,
    FENCE,
    TRANSACTION_LOCKS;

    private static Part of(String object) {
      if (object.startsWith("latchkey_transaction")) {
        return TRANSACTION_LOCKS;
      }
      return object.equals("latchkey_fence") ? FENCE : LOCKS;
    }
  }

  private final Dialect dialect;
  private final boolean mayCreate;

  /** Changes nothing in the database unless {@code mayCreate}. */
  public Schema(Dialect dialect, boolean mayCreate) {
    this.dialect = dialect;
    this.mayCreate = mayCreate;
  }

  /**
   * Creates what is missing of a part. Only version 1 is required.
   *
   * @throws StoreRefusedException naming what is missing and the file to apply
   */
  public void ensure(Connection connection, Part part) throws SQLException {
    List<String> missing =
        dialect.missing(connection, 1).stream().filter(name -> Part.of(name) == part).toList();
    if (!missing.isEmpty()) {
      create(connection, String.join(", ", missing));
    }
    if (part == Part.LOCKS) {
      dialect.useVersion(connection, isUpToDate(connection) || tryUpgrade(connection) ? 2 : 1);
    }
  }

  /** Returns the error for a call that fails although all of the schema is there. */
  public StoreRefusedException unusable(SQLException cause) {
    return SqlErrors.refusal(
        SqlErrors.concernsRights(cause)
            ? "This user may not use Latchkey's schema: grant SELECT, INSERT, UPDATE and DELETE on"
                + " the tables and EXECUTE on the routines"
            : "Latchkey's tables or routines have been altered: compare them with "
                + jarFile(WHOLE),
        cause);
  }

  /** Applies one of the dialect's files. */
  public void apply(Connection connection, String file) throws SQLException {
    String path = "/" + dialect.folder() + file;
    try (InputStream script =
        Objects.requireNonNull(Schema.class.getResourceAsStream(path), path)) {
      dialect.install(connection, new String(script.readAllBytes(), UTF_8), file.equals(WHOLE));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void create(Connection connection, String missing) throws SQLException {
    String problem = "This user does not find " + missing;
    String advice = ". Apply " + jarFile(WHOLE) + ", and grant this user its rights";
    if (!mayCreate) {
      throw new StoreRefusedException(problem + ", and create=false is set" + advice, null);
    }
    try {
      apply(connection, WHOLE);
    } catch (SQLException e) {
      if (SqlErrors.concernsRights(e)) {
        throw SqlErrors.refusal(problem + ", and may not create them" + advice, e);
      }
      if (SqlErrors.concernsSchema(e)) {
        throw unusable(e);
      }
      throw e;
    }
  }

  private boolean tryUpgrade(Connection connection) throws SQLException {
    String obstacle = "create=false is set";
    if (mayCreate) {
      try {
        apply(connection, UPGRADE);
        return true;
      } catch (SQLException e) {
        if (connection.isClosed()) {
          throw e;
        }
        obstacle = SqlErrors.firstLine(e);
      }
    }
    LOG.log(
        System.Logger.Level.INFO,
        "Latchkey stays on version 1 of its schema ({0}). For version 2, apply {1}",
        obstacle,
        jarFile(UPGRADE));
    return false;
  }

  private boolean isUpToDate(Connection connection) throws SQLException {
    String query = "SELECT count(*) > 0 FROM latchkey_schema WHERE version = 2";
    try {
      return Sql.isTrue(connection, dialect.withShortWait(query))
          && dialect.missing(connection, 2).isEmpty();
    } catch (SQLException e) {
      if (SqlErrors.concernsSchema(e)) {
        return false;
      }
      throw e;
    }
  }

  private String jarFile(String file) {
    return dialect.folder() + file + " from the lock-jdbc jar";
  }
}
