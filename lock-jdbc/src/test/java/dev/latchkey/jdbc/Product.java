package dev.latchkey.jdbc;

import dev.latchkey.jdbc.internal.dialect.Dialect;
import dev.latchkey.jdbc.internal.dialect.MySqlDialect;
import dev.latchkey.jdbc.internal.dialect.PostgresDialect;
import dev.latchkey.jdbc.internal.dialect.Schema;
import dev.latchkey.servers.MySqlServer;
import dev.latchkey.servers.PostgresServer;

/** The kinds of database, each with one server that the tests of a JVM share. */
enum Product {
  POSTGRESQL,
  MARIADB,
  /** The server of {@link #MARIADB}, through MySQL's driver. */
  MYSQL;

  static final String MYSQL_PASSWORD = "shared-secret";

  private static final class SharedPostgres {
    static final PostgresServer SERVER = new PostgresServer().start();
  }

  private static final class SharedMySql {
    static final MySqlServer SERVER = new MySqlServer().withPassword(MYSQL_PASSWORD).start();
  }

  static PostgresServer sharedPostgres() {
    return SharedPostgres.SERVER;
  }

  static MySqlServer sharedMySql() {
    return SharedMySql.SERVER;
  }

  /** Returns the database that tests share, keeping apart by namespace or name. */
  Database shared() {
    return new Database(
        this, this == POSTGRESQL ? SharedPostgres.SERVER.url() : urlOf(SharedMySql.SERVER));
  }

  /** Creates an empty database on the shared server. */
  Database empty() {
    return shared().createAnother();
  }

  private String urlOf(MySqlServer server) {
    return this == MYSQL ? server.mysqlUrl() : server.url();
  }

  Schema schema() {
    return new Schema(dialect(), true);
  }

  Dialect dialect() {
    return this == POSTGRESQL ? new PostgresDialect() : new MySqlDialect(false);
  }
}
