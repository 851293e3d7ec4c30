package dev.latchkey.jdbc;

/** The engines on which portable SQL is tested inside this JVM. */
enum Engine {
  H2("jdbc:h2:mem:%s;DB_CLOSE_DELAY=-1;IGNORECASE=TRUE;LOCK_TIMEOUT=60000"),
  HSQLDB("jdbc:hsqldb:mem:%s;hsqldb.tx=mvcc;sql.ignore_case=true"),
  /** Stands for an engine that Latchkey knows nothing about. */
  DERBY("jdbc:derby:memory:%s;create=true");

  static {
    System.setProperty("derby.stream.error.file", "target/derby.log");
  }

  private final String url;

  Engine(String url) {
    this.url = url;
  }

  /** Creates a database with nothing in it. */
  Database bare() {
    return new Database(null, url.formatted(Database.unique()));
  }

  /** Creates a database with only what the manual asks of this engine. */
  Database empty() {
    Database database = bare();
    if (this == DERBY) {
      database.execute(
          """
          CREATE FUNCTION epoch_millis() RETURNS BIGINT LANGUAGE JAVA PARAMETER STYLE JAVA NO SQL
          EXTERNAL NAME 'java.lang.System.currentTimeMillis'
          """);
      database.execute("CREATE VIEW latchkey_clock (epoch_millis) AS VALUES epoch_millis()");
    }
    return database;
  }
}
