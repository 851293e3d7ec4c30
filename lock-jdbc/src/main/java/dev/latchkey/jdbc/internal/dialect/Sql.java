package dev.latchkey.jdbc.internal.dialect;

import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;

/** Runs single statements. */
public final class Sql {
  /** Work on a connection. */
  @FunctionalInterface
  public interface Work<T> {
    T apply(Connection connection) throws SQLException;
  }

  /** Reads the current row. */
  @FunctionalInterface
  public interface RowReader<T> {
    T read(ResultSet row) throws SQLException;
  }

  /** What must follow some work, however that ends. */
  @FunctionalInterface
  public interface Cleanup extends AutoCloseable {
    @Override
    void close() throws SQLException;
  }

  private Sql() {}

  /** Returns the product and its version, less the build details that some drivers append. */
  public static String serverVersion(Connection connection) throws SQLException {
    DatabaseMetaData about = connection.getMetaData();
    return about.getDatabaseProductName()
        + " "
        + about.getDatabaseProductVersion().replaceFirst("(?s)( \\(|-MariaDB|\\n).*", "");
  }

  public static <T> List<T> all(
      Connection connection, String query, RowReader<T> reader, Object... values)
      throws SQLException {
    return first(0, connection, query, reader, values);
  }

  /** Reads up to {@code limit} rows, or all of them if that is zero. */
  public static <T> List<T> first(
      int limit, Connection connection, String query, RowReader<T> reader, Object... values)
      throws SQLException {
    try (Statement statement = open(connection, query, values)) {
      if (limit > 0) {
        statement.setMaxRows(limit);
      }
      try (ResultSet row =
          values.length == 0
              ? statement.executeQuery(query)
              : bind(statement, values).executeQuery()) {
        List<T> rows = new ArrayList<>();
        while (row.next()) {
          rows.add(reader.read(row));
        }
        return rows;
      }
    }
  }

  public static <T> T one(
      Connection connection, String query, RowReader<T> reader, Object... values)
      throws SQLException {
    return all(connection, query, reader, values).get(0);
  }

  /** Reads the first column of the first row, if there is one. */
  public static OptionalLong optionalLong(Connection connection, String query, Object... values)
      throws SQLException {
    return all(connection, query, row -> row.getLong(1), values).stream()
        .mapToLong(Long::longValue)
        .findFirst();
  }

  public static boolean isTrue(Connection connection, String query, Object... values)
      throws SQLException {
    return one(connection, query, row -> row.getBoolean(1), values);
  }

  public static int update(Connection connection, String update, Object... values)
      throws SQLException {
    try (Statement statement = open(connection, update, values)) {
      return values.length == 0
          ? statement.executeUpdate(update)
          : bind(statement, values).executeUpdate();
    }
  }

  public static void execute(Connection connection, String sql) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.execute(sql);
    }
  }

  public static void requireTransaction(Connection connection, String tool) throws SQLException {
    if (connection.getAutoCommit()) {
      throw new IllegalStateException(
          tool + " lasts as long as the transaction, so turn auto-commit off first");
    }
  }

  // Some drivers spend a round trip to prepare a statement, and another to close it.
  private static Statement open(Connection connection, String sql, Object[] values)
      throws SQLException {
    return values.length == 0 ? connection.createStatement() : connection.prepareStatement(sql);
  }

  /** Sets the parameters of a statement, which must be a prepared one. */
  public static PreparedStatement bind(Statement statement, Object[] values) throws SQLException {
    PreparedStatement prepared = (PreparedStatement) statement;
    for (int i = 0; i < values.length; i++) {
      prepared.setObject(i + 1, values[i]);
    }
    return prepared;
  }
}
