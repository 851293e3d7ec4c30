package dev.latchkey.examples.provider;

import dev.latchkey.Guarantee;
import dev.latchkey.spi.StoreContext;
import dev.latchkey.spi.record.DriverThreads;
import dev.latchkey.spi.record.RecordPage;
import dev.latchkey.spi.record.RecordStore;
import dev.latchkey.spi.record.RecordTraits;
import dev.latchkey.spi.record.StoredRecord;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jspecify.annotations.Nullable;

/** A row for each record, and a statement for each call. */
final class TinyStore implements RecordStore {
  /** The server draws each version at random, so none comes back after a deletion. */
  private static final String SCHEMA =
      """
      SELECT pg_advisory_xact_lock(7140); -- Clients may start at the same moment.
      CREATE TABLE IF NOT EXISTS tiny_record (
        key text COLLATE "C" PRIMARY KEY, version text DEFAULT gen_random_uuid(), body text)
      """;

  private static final int CONNECTIONS = 4;

  private final Queue<Connection> idle = new ConcurrentLinkedQueue<>();
  private final Callable<Connection> connect;
  private final DriverThreads threads;

  TinyStore(Callable<Connection> connect, StoreContext context) {
    this.connect = connect;
    this.threads = new DriverThreads("tiny", CONNECTIONS, context);
  }

  @Override
  public CompletionStage<Optional<StoredRecord>> read(String key) {
    return query("SELECT * FROM tiny_record WHERE key = ?", key)
        .thenApply(rows -> rows.stream().findFirst());
  }

  @Override
  public CompletionStage<Optional<String>> write(
      String key, @Nullable String expected, String text) {
    String create = "INSERT INTO tiny_record (body, key) VALUES (?, ?) ON CONFLICT DO NOTHING";
    String update =
        "UPDATE tiny_record SET body = ?, version = DEFAULT WHERE key = ? AND version = ?";
    return expected == null ? change(create, text, key) : change(update, text, key, expected);
  }

  @Override
  public CompletionStage<Boolean> delete(String key, String expected) {
    return change("DELETE FROM tiny_record WHERE key = ? AND version = ?", key, expected)
        .thenApply(Optional::isPresent);
  }

  @Override
  public CompletionStage<RecordPage> list(String prefix, @Nullable String cursor) {
    // No key is a whole prefix, and '~' sorts after every character of a key.
    String sql = "SELECT * FROM tiny_record WHERE key > ? AND key < ? ORDER BY key LIMIT 100";
    return query(sql, cursor == null ? prefix : cursor, prefix + "~")
        .thenApply(rows -> RecordPage.of(rows, rows.size() < 100 ? null : rows.get(99).key()));
  }

  @Override
  public CompletionStage<Instant> time() {
    return query("SELECT '', '', floor(extract(epoch FROM clock_timestamp()) * 1000)::bigint")
        .thenApply(rows -> Instant.ofEpochMilli(Long.parseLong(rows.get(0).text())));
  }

  @Override
  public RecordTraits traits() {
    return RecordTraits.of(1_000_000, Set.of(Guarantee.SURVIVES_RESTART, Guarantee.NO_EVICTION))
        .withMaxCalls(CONNECTIONS);
  }

  @Override
  public void close() {
    threads.close();
    for (Connection connection : idle) {
      try {
        connection.close();
      } catch (SQLException ignored) {
        // It was broken already.
      }
    }
  }

  private CompletionStage<Optional<String>> change(String sql, String... arguments) {
    return query(sql + " RETURNING *", arguments)
        .thenApply(rows -> rows.stream().findFirst().map(StoredRecord::version));
  }

  /** Runs a statement whose rows have three columns, as the table has. */
  private CompletionStage<List<StoredRecord>> query(String sql, String... arguments) {
    return threads.call(() -> queryNow(sql, arguments));
  }

  private List<StoredRecord> queryNow(String sql, String... arguments) throws Exception {
    Connection used = idle.poll();
    Connection connection = used == null ? connect.call() : used;
    List<StoredRecord> rows = new ArrayList<>();
    try (var statement = connection.prepareStatement(sql)) {
      if (used == null) {
        connection.createStatement().execute(SCHEMA); // The server may have come back empty.
      }
      for (int i = 0; i < arguments.length; i++) {
        statement.setString(i + 1, arguments[i]);
      }
      for (ResultSet row = statement.executeQuery(); row.next(); ) {
        rows.add(StoredRecord.of(row.getString(1), row.getString(2), row.getString(3)));
      }
    } catch (SQLException e) {
      connection.close();
      throw e;
    }
    idle.add(connection);
    return rows;
  }
}
