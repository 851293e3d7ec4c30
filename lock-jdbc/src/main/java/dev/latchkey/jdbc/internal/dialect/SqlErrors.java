package dev.latchkey.jdbc.internal.dialect;

import dev.latchkey.spi.Failures;
import dev.latchkey.spi.StoreRefusedException;
import java.sql.SQLException;
import java.util.Arrays;

/** Sorts errors by their SQLSTATE. */
public final class SqlErrors {
  private SqlErrors() {}

  /** Returns whether a table or routine is missing, or closed to this user. */
  public static boolean concernsSchema(Throwable failure) {
    // SQL Server's driver makes up its states from a byte that many errors share.
    boolean sqlServer = hasState(failure, "S0") && hasCode(failure, 208, 229, 230, 262);
    // 42P05 is a clash of prepared statements behind a pooler, which no DDL would cure.
    return sqlServer || (hasState(failure, "42") && !hasState(failure, "42P05"));
  }

  /** Returns whether PostgreSQL or the MySQL family says that this user lacks a right. */
  static boolean concernsRights(Throwable failure) {
    // PostgreSQL says 3F000 to a user who has no schema to create anything in.
    return hasState(failure, "42501", "3F000") || hasCode(failure, 1044, 1142, 1143, 1227, 1370);
  }

  /** Returns whether a write broke a constraint, such as a primary key. */
  public static boolean violatesConstraint(Throwable failure) {
    boolean sqlServerWithXopenStates = hasState(failure, "42000") && hasCode(failure, 2601, 2627);
    return hasState(failure, "23") || sqlServerWithXopenStates;
  }

  /** Returns whether the server refuses the credentials. */
  public static boolean concernsCredentials(Throwable failure) {
    boolean oracle = hasState(failure, "72000") && hasCode(failure, 1017);
    boolean sqlServer = hasCode(failure, 18_456);
    return hasState(failure, "28") || oracle || sqlServer;
  }

  /** Returns a failure as the engine should see it: as a refusal, if trying again cannot help. */
  public static Throwable sorted(Throwable failure) {
    Throwable cause = Failures.unwrap(failure);
    if (cause instanceof StoreRefusedException) {
      return cause;
    }
    if (concernsCredentials(cause)) {
      return new StoreRefusedException(
          "The database refused the credentials: " + Failures.describe(cause), cause);
    }
    boolean noSuchDatabase = hasState(cause, "3D");
    return noSuchDatabase || concernsSchema(cause)
        ? new StoreRefusedException(Failures.describe(cause), cause)
        : cause;
  }

  /** Returns a refusal with some advice and the database's own words. */
  public static StoreRefusedException refusal(String advice, SQLException cause) {
    return new StoreRefusedException(advice + ". The database said: " + firstLine(cause), null);
  }

  static String firstLine(SQLException failure) {
    return Failures.describe(failure).lines().findFirst().orElse("");
  }

  /**
   * Returns whether one command may have caused the failure of a batch, which was rolled back: by
   * its data, by a constraint or trigger, or by waiting for a row that somebody keeps locked.
   */
  public static boolean mayConcernOneName(Throwable failure) {
    return hasState(failure, "22", "23", "40", "45", "P0") || isLockTimeout(failure);
  }

  /** Returns whether a wait for a row or table ran out, as it often does on a slow server. */
  public static boolean isLockTimeout(Throwable failure) {
    return hasState(failure, "55P03") || hasCode(failure, 1205);
  }

  /** Returns the error for a server that would grant a lock although it is not the primary. */
  public static SQLException replica() {
    return new SQLException(
        "This server is a read-only replica, where a lock would exclude nobody on the primary",
        "25006");
  }

  private static boolean hasState(Throwable failure, String... prefixes) {
    String state =
        Failures.find(failure, SQLException.class).map(SQLException::getSQLState).orElse("");
    return Arrays.stream(prefixes).anyMatch(state::startsWith);
  }

  private static boolean hasCode(Throwable failure, int... codes) {
    return Failures.find(failure, SQLException.class)
        .filter(e -> Arrays.stream(codes).anyMatch(code -> code == e.getErrorCode()))
        .isPresent();
  }
}
