package dev.latchkey.jdbc;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import dev.latchkey.jdbc.internal.dialect.Command;
import dev.latchkey.jdbc.internal.dialect.Sql;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Consumer;

/** A database as a test reaches it behind Latchkey's back. An {@link Engine}'s has no product. */
record Database(Product product, String url) {
  static String unique() {
    return "t" + Long.toHexString(ThreadLocalRandom.current().nextLong());
  }

  /** Keeps the bucket of a name, which must have been used, until the transaction ends. */
  static void lockBucket(Connection transaction, String namespace, String name)
      throws SQLException {
    Sql.one(
        transaction,
        "SELECT bucket FROM latchkey_bucket WHERE namespace = ? AND bucket = ? FOR UPDATE",
        row -> row.getInt(1),
        namespace,
        Command.bucketOf(name));
  }

  /** Creates an empty database on the same server. */
  Database createAnother() {
    String name = unique();
    execute("CREATE DATABASE " + name);
    return new Database(product, url.replace("/latchkey?", "/" + name + "?"));
  }

  /**
   * Gives this empty database a version of the schema, and returns it as a new user reaches it, who
   * may use the schema but not alter it.
   */
  Database withSchema(int version) {
    try (Connection owner = connect()) {
      for (int next = 1; next <= version; next++) {
        product.schema().apply(owner, "V" + next + "__latchkey.sql");
      }
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
    String user = unique();
    if (product == Product.POSTGRESQL) {
      execute("CREATE USER " + user);
      execute("GRANT SELECT, INSERT, UPDATE, DELETE ON ALL TABLES IN SCHEMA public TO " + user);
    } else {
      execute("CREATE USER " + user + " IDENTIFIED BY '" + Product.MYSQL_PASSWORD + "'");
      execute("GRANT SELECT, INSERT, UPDATE, DELETE, EXECUTE ON * TO " + user);
    }
    return new Database(product, url.replace("user=latchkey", "user=" + user));
  }

  /** Returns the user that the URL names. */
  String user() {
    return url.replaceFirst(".*user=(\\w+).*", "$1");
  }

  Connection connect() throws SQLException {
    return DriverManager.getConnection(url);
  }

  Connection begin() throws SQLException {
    Connection connection = connect();
    connection.setAutoCommit(false);
    return connection;
  }

  HikariDataSource pool(int size, Consumer<HikariConfig> settings) {
    HikariConfig config = new HikariConfig();
    config.setJdbcUrl(url);
    config.setMaximumPoolSize(size);
    settings.accept(config);
    return new HikariDataSource(config);
  }

  HikariDataSource pool(int size) {
    return pool(size, config -> {});
  }

  void execute(String sql, Object... values) {
    try (Connection connection = connect()) {
      Sql.update(connection, sql, values);
    } catch (SQLException e) {
      throw new IllegalStateException(sql, e);
    }
  }

  long number(String query, Object... values) {
    try (Connection connection = connect()) {
      return Sql.one(connection, query, row -> row.getLong(1), values);
    } catch (SQLException e) {
      throw new IllegalStateException(query, e);
    }
  }

  long nowMicros() {
    return number("SELECT " + product.dialect().clock());
  }

  /** Counts the requests and claims of a namespace. */
  long entries(String namespace) {
    return number(
        "SELECT (SELECT count(*) FROM latchkey_request WHERE namespace = ?) + (SELECT count(*) FROM latchkey_claim WHERE namespace = ?)",
        namespace,
        namespace);
  }

  /** Counts the sessions that are waiting for a row. */
  long blockedSessions() {
    return number(
        product == Product.POSTGRESQL
            ? "SELECT count(*) FROM pg_locks WHERE NOT granted"
            : "SELECT count(*) FROM information_schema.processlist WHERE info LIKE '%latchkey\\_%' AND id <> connection_id()");
  }
}
