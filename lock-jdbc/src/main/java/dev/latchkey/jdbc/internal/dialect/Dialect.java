package dev.latchkey.jdbc.internal.dialect;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Set;

/** What differs between PostgreSQL and the MySQL family. */
public interface Dialect {
  /** Returns whether a connection leads to PostgreSQL or the MySQL family. */
  static boolean existsFor(Connection connection) throws SQLException {
    return Set.of("PostgreSQL", "MySQL", "MariaDB")
        .contains(connection.getMetaData().getDatabaseProductName());
  }

  /**
   * Returns the dialect of a connection, for which one must {@linkplain #existsFor exist}.
   *
   * @param ownsSessions whether only Latchkey uses the sessions, and has set their timeouts
   * @throws IllegalStateException if the server or the driver is too old
   */
  static Dialect of(Connection connection, boolean ownsSessions) throws SQLException {
    if (connection.getMetaData().getDatabaseProductName().equals("PostgreSQL")) {
      PostgresDialect.checkVersions(connection);
      return new PostgresDialect();
    }
    MySqlDialect.checkVersions(connection);
    return new MySqlDialect(ownsSessions);
  }

  /** Returns the folder of the schema's files in this module's jar, with a slash at the end. */
  String folder();

  /**
   * Applies the text of one of those files. Any number of clients may do so at once.
   *
   * @param onlyIfMissing whether it may be skipped if another client has meanwhile made everything
   */
  void install(Connection connection, String script, boolean onlyIfMissing) throws SQLException;

  /** Returns the tables and routines that a version adds, and that this user does not find. */
  List<String> missing(Connection connection, int version) throws SQLException;

  /** Says which version of the schema later batches can count on. */
  void useVersion(Connection connection, int version) throws SQLException;

  /** Returns a SELECT or DELETE that stops waiting for a locked table once its client has. */
  String withShortWait(String statement);

  /** Returns the placeholder for text or bytes that may be empty. */
  String maybeEmpty();

  /** Returns the end of an INSERT that passes over the rows whose {@code id} is taken. */
  String unlessIdExists();

  /** Returns an SQL expression for the database's clock, in microseconds since 1970. */
  String clock();

  /** Returns whether the server is set to put a commit on disk before confirming it. */
  boolean isDurable(Connection connection) throws SQLException;

  /** Returns whether notifications can reach a connection like this one. */
  boolean canListen(Connection connection) throws SQLException;

  /** Runs a batch in one round trip, on a connection that is in auto-commit mode. */
  Batch.Reply run(Connection connection, Batch batch) throws SQLException;

  /**
   * Takes a lock for the connection's transaction. Returns false if it stayed busy.
   *
   * @throws SQLException also on a replica
   */
  boolean lockForTransaction(Connection connection, byte[] name, int waitMillis)
      throws SQLException;
}
