package dev.latchkey.jdbc.internal.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.latchkey.LockMode;
import dev.latchkey.jdbc.internal.dialect.Dialect;
import dev.latchkey.jdbc.internal.dialect.Sql;
import dev.latchkey.spi.NamePage;
import dev.latchkey.spi.Occupant;
import dev.latchkey.spi.Snapshot;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The statements on one namespace that lock no bucket. */
final class AdminQueries {
  private static final int PAGE_ROWS = 500;

  private final String namespace;
  private final Dialect dialect;
  private final String inspectQuery;

  private record Row(Occupant occupant, int peers) {}

  AdminQueries(String namespace, Dialect dialect) {
    this.namespace = namespace;
    this.dialect = dialect;
    this.inspectQuery =
        """
        SELECT r.id, r.shared, r.description, r.token, r.expires_at - %1$s, ranked.peers
        FROM (SELECT id, token,
                row_number() OVER (PARTITION BY sign(token) ORDER BY place) AS turn,
                count(*) OVER (PARTITION BY sign(token)) AS peers
              FROM latchkey_request WHERE namespace = %2$s AND name = ? AND expires_at > %1$s) ranked
        JOIN latchkey_request r ON r.id = ranked.id
        WHERE ranked.token > 0 OR ranked.turn <= ? ORDER BY r.place
        """
            .formatted(dialect.clock(), dialect.maybeEmpty());
  }

  Snapshot inspect(Connection connection, String name, int maxWaiters) throws SQLException {
    List<Occupant> holders = new ArrayList<>();
    List<Occupant> waiters = new ArrayList<>();
    int waiterCount = 0;
    // At least one waiter is read, for the count that it carries.
    for (Row row :
        Sql.all(
            connection,
            dialect.withShortWait(inspectQuery),
            AdminQueries::read,
            namespace,
            name.getBytes(UTF_8),
            Math.max(maxWaiters, 1))) {
      if (row.occupant().token().isPresent()) {
        holders.add(row.occupant());
      } else {
        waiters.add(row.occupant());
        waiterCount = row.peers();
      }
    }
    return Snapshot.of(holders, maxWaiters > 0 ? waiters : List.of(), waiterCount);
  }

  /** Counts the live requests that block a waiting one. Gives zero if that one is not there. */
  long countAhead(Connection connection, String id) throws SQLException {
    return Sql.one(
        connection,
        dialect.withShortWait(
            "SELECT count(*) FROM latchkey_request own JOIN latchkey_request other"
                + " ON other.namespace = own.namespace AND other.name = own.name AND other.place < own.place"
                + " WHERE own.id = ? AND NOT (own.shared AND other.shared) AND other.expires_at > "
                + dialect.clock()),
        row -> row.getLong(1),
        id);
  }

  /** Reads a page of the names in the table of requests, or in that of claims. */
  NamePage list(Connection connection, String table, String prefix, @Nullable String lastName)
      throws SQLException {
    // No UTF-8 text has the byte 0xFF, and a name's successor is that name and a zero byte.
    byte[] from = lastName == null ? prefix.getBytes(UTF_8) : append(lastName, 0);
    List<String> names =
        Sql.all(
            connection,
            dialect.withShortWait(
                "SELECT name FROM %3$s WHERE namespace = %1$s AND name >= %1$s AND name < ? ORDER BY name LIMIT %2$s"
                    .formatted(dialect.maybeEmpty(), PAGE_ROWS, table)),
            row -> new String(row.getBytes(1), UTF_8),
            namespace,
            from,
            append(prefix, 0xFF));
    return NamePage.of(
        names.stream().distinct().toList(),
        names.size() < PAGE_ROWS ? null : names.get(PAGE_ROWS - 1));
  }

  boolean purge(Connection connection) throws SQLException {
    for (String table : List.of("latchkey_request", "latchkey_claim", "latchkey_bucket")) {
      Sql.update(
          connection,
          dialect.withShortWait(
              "DELETE FROM " + table + " WHERE namespace = " + dialect.maybeEmpty()),
          namespace);
    }
    return true;
  }

  private static Row read(ResultSet row) throws SQLException {
    LockMode mode = row.getBoolean(2) ? LockMode.SHARED : LockMode.EXCLUSIVE;
    Occupant occupant =
        Occupant.of(row.getString(1), mode, row.getString(3))
            .withTimeLeft(Duration.of(row.getLong(5), ChronoUnit.MICROS));
    long token = row.getLong(4);
    return new Row(token > 0 ? occupant.withToken(token) : occupant, row.getInt(6));
  }

  private static byte[] append(String text, int lastByte) {
    byte[] bytes = text.getBytes(UTF_8);
    byte[] longer = Arrays.copyOf(bytes, bytes.length + 1);
    longer[bytes.length] = (byte) lastByte;
    return longer;
  }
}
