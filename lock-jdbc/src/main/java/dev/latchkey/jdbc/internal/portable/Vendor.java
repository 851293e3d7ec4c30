package dev.latchkey.jdbc.internal.portable;

import dev.latchkey.internal.support.Versions;
import dev.latchkey.jdbc.internal.dialect.Sql;
import dev.latchkey.jdbc.internal.dialect.SqlErrors;
import dev.latchkey.spi.StoreRefusedException;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Types;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.GregorianCalendar;
import java.util.TimeZone;
import org.jspecify.annotations.Nullable;

/**
 * What the SQL standard leaves to each database.
 *
 * @param keyType compares {@code a-z 0-9 -} character by character
 * @param textType holds {@code maxBytes} of ASCII
 * @param sortKey a format for a value that {@code >} and {@code ORDER BY} put in the same order
 * @param clock reads the time, whatever the zones of the server and the session
 * @param durability a query that gives a row if commits reach the disk, or null if they may not
 */
record Vendor(
    String keyType,
    String textType,
    String tokenType,
    int maxBytes,
    String sortKey,
    Sql.Work<Instant> clock,
    @Nullable String durability) {
  private static final String KEY = "VARCHAR(128)";
  private static final int MILLION = 1_000_000;

  /** Each engine has its own way to select from no table, but an aggregate always gives one row. */
  private static final String STANDARD_CLOCK =
      "SELECT CURRENT_TIMESTAMP, COUNT(*) FROM latchkey_record WHERE 1 = 0";

  /** After a restart there are two rows: the stored value, and the one that is in force. */
  private static final String H2_DELAYS_WRITES =
      """
      SELECT 1 FROM information_schema.settings
      WHERE setting_name = 'WRITE_DELAY' AND setting_value <> '0' AND DATABASE_PATH() IS NOT NULL
      """;

  private static final String HSQLDB_IS_ON_DISK =
      """
      SELECT 1 FROM information_schema.system_sessioninfo
      WHERE "KEY" = 'DATABASE' AND "VALUE" LIKE 'file:%'
      """;

  private static final String HSQLDB_DELAYS_WRITES =
      """
      SELECT 1 FROM information_schema.system_properties
      WHERE property_name = 'hsqldb.write_delay' AND property_value <> 'false' AND EXISTS (%s)
      """
          .formatted(HSQLDB_IS_ON_DISK);

  // H2 never syncs a commit.
  private static final Vendor H2 =
      new Vendor(KEY, "VARCHAR(1000000)", "BIGINT", MILLION, "%s", utc(STANDARD_CLOCK), null);

  private static final Vendor HSQLDB =
      new Vendor(
          KEY, "VARCHAR(1000000)", "BIGINT", MILLION, "%s", utc(STANDARD_CLOCK), HSQLDB_IS_ON_DISK);

  // The driver sets NLS_SORT from the JVM's locale. ORDER BY obeys that and > by default does not,
  // so a listing would skip keys.
  private static final Vendor ORACLE =
      new Vendor(
          "VARCHAR2(128)",
          "CLOB",
          "NUMBER(19)",
          MILLION,
          "NLSSORT(%s, 'NLS_SORT=BINARY')",
          utc("SELECT SYS_EXTRACT_UTC(SYSTIMESTAMP) FROM DUAL"),
          """
          SELECT 1 FROM DUAL WHERE (SELECT COUNT(*) FROM v$parameter
            WHERE name IN ('commit_wait', 'commit_write')
              AND UPPER(NVL(value, 'WAIT')) NOT LIKE '%NOWAIT%') = 2
          """);

  // The driver sends text as NVARCHAR, which may not use the index of a VARCHAR. In a Danish
  // collation "aa" is one letter, so a key could lack its own prefix.
  private static final Vendor SQL_SERVER =
      new Vendor(
          "NVARCHAR(128) COLLATE Latin1_General_BIN2",
          "VARCHAR(MAX)",
          "BIGINT",
          MILLION,
          "%s",
          utc("SELECT SYSUTCDATETIME()"),
          "SELECT 1 FROM sys.databases WHERE name = DB_NAME() AND delayed_durability_desc <> 'FORCED'");

  // The clock is a number, since the driver may shift a timestamp that falls in the hour which the
  // JVM's zone skips in spring. Day 719163 is 1 January 1970.
  private static final Vendor DB2 =
      new Vendor(
          KEY,
          "CLOB(1M)",
          "BIGINT",
          MILLION,
          "%s",
          millis(
              """
              SELECT (BIGINT(DAYS(t)) - 719163) * 86400000 + BIGINT(MIDNIGHT_SECONDS(t)) * 1000 + MICROSECOND(t) / 1000
              FROM (SELECT CURRENT TIMESTAMP - CURRENT TIMEZONE AS t FROM SYSIBM.SYSDUMMY1) AS utc_now
              """),
          "SELECT 1 FROM SYSIBM.SYSDUMMY1");

  private static final Vendor OTHER =
      new Vendor(KEY, "VARCHAR(32000)", "NUMERIC(19)", 32_000, "%s", Vendor::otherClock, null);

  static Vendor of(Connection connection) throws SQLException {
    String product = connection.getMetaData().getDatabaseProductName();
    return switch (product) {
      case "H2" -> checkH2(connection);
      case "HSQL Database Engine" -> HSQLDB;
      case "Oracle" -> ORACLE;
      case "Microsoft SQL Server" -> SQL_SERVER;
      default -> product.startsWith("DB2") ? DB2 : OTHER;
    };
  }

  /** Returns whether a prepared statement takes three round trips, where a plain one takes one. */
  boolean wantsLiterals() {
    return equals(HSQLDB);
  }

  /** Returns false also if this user may not read the setting. */
  boolean isDurable(Connection connection) throws SQLException {
    try {
      return durability != null && givesRow(connection, durability);
    } catch (SQLException e) {
      if (SqlErrors.concernsSchema(e)) {
        return false;
      }
      throw e;
    }
  }

  private static Vendor checkH2(Connection connection) throws SQLException {
    Versions.require("H2", connection.getMetaData().getDatabaseProductVersion(), "2");
    if ("jdbc:h2:mem:".equals(connection.getMetaData().getURL())) {
      throw new IllegalArgumentException(
          "Each connection to jdbc:h2:mem: has a database of its own. Give the database a name");
    }
    return H2;
  }

  /**
   * Refuses a database that forgets its last commits when its process is killed, as these two do by
   * default. The counters would go back, and so would the tokens.
   */
  void requirePromptWrites(Connection connection) throws SQLException {
    if (equals(H2) && givesRow(connection, H2_DELAYS_WRITES)) {
      throw delaysWrites("add ;WRITE_DELAY=0 to the URL");
    }
    if (equals(HSQLDB) && givesRow(connection, HSQLDB_DELAYS_WRITES)) {
      throw delaysWrites("run SET FILES WRITE DELAY FALSE");
    }
  }

  private static StoreRefusedException delaysWrites(String cure) {
    return new StoreRefusedException(
        "This database delays its writes, so tokens would repeat after a crash: " + cure, null);
  }

  private static boolean givesRow(Connection connection, String query) throws SQLException {
    return !Sql.all(connection, query, row -> true).isEmpty();
  }

  /** Reads a timestamp that has a zone, or else is in UTC. */
  private static Sql.Work<Instant> utc(String query) {
    return connection ->
        Sql.one(
            connection,
            query,
            row ->
                row.getTimestamp(1, new GregorianCalendar(TimeZone.getTimeZone(ZoneOffset.UTC)))
                    .toInstant());
  }

  private static Sql.Work<Instant> millis(String query) {
    return connection -> Instant.ofEpochMilli(Sql.one(connection, query, row -> row.getLong(1)));
  }

  // A local time would end every lease at once when summer time begins.
  private static Instant otherClock(Connection connection) throws SQLException {
    int type = Sql.one(connection, STANDARD_CLOCK, row -> row.getMetaData().getColumnType(1));
    if (type == Types.TIMESTAMP_WITH_TIMEZONE) {
      return utc(STANDARD_CLOCK).apply(connection);
    }
    try {
      return millis("SELECT epoch_millis FROM latchkey_clock").apply(connection);
    } catch (SQLException e) {
      if (!SqlErrors.concernsSchema(e)) {
        throw e;
      }
      throw SqlErrors.refusal(
          "This database's CURRENT_TIMESTAMP has no time zone. Create a view latchkey_clock whose"
              + " column epoch_millis gives its time in milliseconds since 1970 UTC",
          e);
    }
  }
}
