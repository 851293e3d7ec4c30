package dev.latchkey.jdbc.internal.dialect;

import java.sql.Connection;
import java.sql.SQLException;

/** What differs between PostgreSQL and the MySQL family. */
public interface Dialect {
  /**
   * Returns the dialect of a connection.
   *
   * @param ownsSessions whether only Latchkey uses the sessions, and has set their timeouts
   * @throws IllegalArgumentException if it leads to some other database
   */
  static Dialect of(Connection connection, boolean ownsSessions) throws SQLException {
    String product = connection.getMetaData().getDatabaseProductName();
    return switch (product) {
      case "PostgreSQL" -> new PostgresDialect();
      case "MySQL", "MariaDB" -> new MySqlDialect(ownsSessions);
      default ->
          throw new IllegalArgumentException(
              "Latchkey works on PostgreSQL, MySQL and MariaDB, but this database is " + product);
    };
  }

  /** Returns the path, in this module's jar, of the file that makes a version of the schema. */
  String schemaFile(int version);

  /** Applies the text of that file. Any number of clients may do so at once. */
  void install(Connection connection, int version, String script) throws SQLException;

  /** Returns whether this user finds the routines of a version that the tables list as applied. */
  boolean hasRoutines(Connection connection, int version) throws SQLException;

  /** Says which version of the schema later batches can count on. */
  void useVersion(Connection connection, int version) throws SQLException;

  /** Returns a SELECT or DELETE that stops waiting for a locked table once its client has. */
  String withShortWait(String statement);

  /** Returns an SQL expression for the database's clock, in microseconds since 1970. */
  String clock();

  /** Returns whether the server is set to put a commit on disk before confirming it. */
  boolean isDurable(Connection connection) throws SQLException;

  /** Returns whether notifications can reach a connection like this one. */
  boolean canListen(Connection connection) throws SQLException;

  /** Runs a batch in one round trip, on a connection that is in auto-commit mode. */
  Batch.Reply run(Connection connection, Batch batch) throws SQLException;

  /** Locks a resource's fence and raises it to a token. Returns false if it was higher. */
  boolean raiseFence(Connection connection, byte[] resource, long token) throws SQLException;

  /**
   * Takes a lock for the connection's transaction. Returns false if it stayed busy.
   *
   * @throws SQLException also on a replica
   */
  boolean lockForTransaction(Connection connection, byte[] name, int waitMillis)
      throws SQLException;
}
