package dev.latchkey.jdbc.internal.portable;

import dev.latchkey.jdbc.internal.dialect.Sql;
import dev.latchkey.jdbc.internal.dialect.SqlErrors;
import dev.latchkey.spi.StoreRefusedException;
import java.sql.Connection;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/**
 * A table that is created on first use, and tested for what exclusion rests on.
 *
 * @param key the column of the primary key
 * @param columns the definitions of all columns
 * @param testRow an INSERT's columns and values, for a row with the key 'test'. It stays.
 */
record Table(String name, String key, String columns, String testRow) {
  /**
   * Creates the table if it is missing and that is allowed. Any number of clients may do so at
   * once.
   *
   * @throws StoreRefusedException saying what to create or to change
   */
  void ensure(Connection connection, boolean mayCreate) throws SQLException {
    SQLException missing = failureToRead(connection);
    if (missing != null && !mayCreate) {
      throw SqlErrors.refusal("create=false forbids creating " + name + ". " + advice(), missing);
    }
    if (missing != null || (mayCreate && mayBeUnfinished(connection))) {
      create(connection);
    }
    try {
      test(connection);
    } catch (SQLException e) {
      if (SqlErrors.concernsSchema(e)) {
        throw SqlErrors.refusal("Cannot write to " + name + ". " + advice(), e);
      }
      throw e;
    }
  }

  /** Checks that the table is there, and writes nothing. */
  void requireReadable(Connection connection) throws SQLException {
    if (failureToRead(connection) != null) {
      throw StoreRefusedException.notSetUp("the table " + name);
    }
  }

  /** Runs an INSERT, and returns false if the key is taken. */
  static boolean insert(Connection connection, Sql.Work<Integer> insert) throws SQLException {
    try {
      insert.apply(connection);
      return true;
    } catch (SQLException e) {
      if (SqlErrors.violatesConstraint(e)) {
        return false;
      }
      throw e;
    }
  }

  private void create(Connection connection) throws SQLException {
    try {
      Sql.execute(connection, definition());
    } catch (SQLException e) {
      // Another client may have been first, for which each database has its own error.
      if (failureToRead(connection) != null) {
        throw SqlErrors.refusal("Can neither read nor create " + name + ". " + advice(), e);
      }
    }
  }

  // H2 shows a table before it adds the primary key: A creates, B reads it and inserts the test row
  // twice, and A's key then fails. A CREATE of B's own waits for A's, and changes nothing. It must
  // not be sent for a table in another schema, which it would hide behind a new one.
  private boolean mayBeUnfinished(Connection connection) throws SQLException {
    if (!connection.getMetaData().getDatabaseProductName().equals("H2")) {
      return false;
    }
    String query =
        "SELECT 1 FROM \"%s\".%s WHERE %s = 'test'"
            .formatted(connection.getSchema().replace("\"", "\"\""), name, key);
    try {
      return Sql.all(connection, query, row -> true).isEmpty();
    } catch (SQLException e) {
      if (SqlErrors.concernsSchema(e)) {
        return false;
      }
      throw e;
    }
  }

  // A table that was made or copied by hand may have no primary key, and then two clients could
  // each insert their own record of one lock.
  private void test(Connection connection) throws SQLException {
    Sql.Work<Integer> insert =
        session -> Sql.update(session, "INSERT INTO " + name + " " + testRow);
    String where = " WHERE " + key + " = 'test'";
    boolean wasAbsent = insert(connection, insert);
    if (wasAbsent && insert(connection, insert)) {
      Sql.update(connection, "DELETE FROM " + name + where);
      throw new StoreRefusedException(name + " has no primary key. " + advice(), null);
    }
    int count = Sql.update(connection, "UPDATE " + name + " SET " + key + " = 'test'" + where);
    if (count != 1) {
      throw new StoreRefusedException(
          "An update of one row of %s counted %s, as it may under SQL Server's NOCOUNT, or if the table has other constraints. %s"
              .formatted(name, count, advice()),
          null);
    }
  }

  private @Nullable SQLException failureToRead(Connection connection) throws SQLException {
    try {
      Sql.all(connection, "SELECT 1 FROM " + name + " WHERE 1 = 0", row -> true);
      return null;
    } catch (SQLException e) {
      if (SqlErrors.concernsSchema(e)) {
        return e;
      }
      throw e;
    }
  }

  private String definition() {
    return "CREATE TABLE %s (%s, PRIMARY KEY (%s))".formatted(name, columns, key);
  }

  private String advice() {
    return "Latchkey needs SELECT, INSERT, UPDATE and DELETE on this table: " + definition();
  }
}
