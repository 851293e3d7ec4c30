package dev.latchkey.jdbc.internal.dialect;

import dev.latchkey.spi.Failures;
import java.sql.SQLException;
import java.util.Arrays;

/** Sorts errors by their SQLSTATE. */
public final class SqlErrors {
  private SqlErrors() {}

  /** Returns whether a table or routine is missing, or closed to this user. */
  public static boolean concernsSchema(Throwable failure) {
    // 42P05 is a clash of prepared statements behind a pooler, which no DDL would cure.
    return hasState(failure, "42") && !hasState(failure, "42P05");
  }

  /** Returns whether the server refuses the credentials. */
  public static boolean concernsCredentials(Throwable failure) {
    return hasState(failure, "28");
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
    return hasState(failure, "55P03") || hasMySqlCode(failure, 1205);
  }

  /** Returns the error for a server that would grant a lock although it is not the primary. */
  static SQLException replica() {
    return new SQLException(
        "This server is a read-only replica, where a lock would exclude nobody on the primary",
        "25006");
  }

  private static boolean hasState(Throwable failure, String... prefixes) {
    String state =
        Failures.find(failure, SQLException.class).map(SQLException::getSQLState).orElse("");
    return Arrays.stream(prefixes).anyMatch(state::startsWith);
  }

  private static boolean hasMySqlCode(Throwable failure, int code) {
    return Failures.find(failure, SQLException.class)
        .filter(e -> e.getErrorCode() == code)
        .isPresent();
  }
}
