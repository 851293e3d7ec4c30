package dev.latchkey.examples.provider;

import dev.latchkey.Guarantee;
import dev.latchkey.spi.record.RecordPage;
import dev.latchkey.spi.record.RecordStore;
import dev.latchkey.spi.record.RecordTraits;
import dev.latchkey.spi.record.StoredRecord;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/** A row for each record, and a statement for each call. */
record TinyStore(Database database) implements RecordStore {
  /** The server draws each version at random, so none comes back after a deletion. */
  static final String SCHEMA =
      """
      SELECT pg_advisory_xact_lock(7140); -- Clients may start at the same moment.
      CREATE TABLE IF NOT EXISTS tiny_record (
        key text COLLATE "C" PRIMARY KEY, version text DEFAULT gen_random_uuid(), body text)
      """;

  private static final int PAGE = 100;

  @Override
  public CompletionStage<Optional<StoredRecord>> read(String key) {
    return database.first("SELECT * FROM tiny_record WHERE key = ?", TinyStore::stored, key);
  }

  @Override
  public CompletionStage<Optional<String>> write(
      String key, @Nullable String expected, String text) {
    String create = "INSERT INTO tiny_record (body, key) VALUES (?, ?) ON CONFLICT DO NOTHING";
    String update =
        "UPDATE tiny_record SET body = ?, version = DEFAULT WHERE key = ? AND version = ?";
    return expected == null
        ? returningVersion(create, text, key)
        : returningVersion(update, text, key, expected);
  }

  @Override
  public CompletionStage<Boolean> delete(String key, String expected) {
    return returningVersion("DELETE FROM tiny_record WHERE key = ? AND version = ?", key, expected)
        .thenApply(Optional::isPresent);
  }

  @Override
  public CompletionStage<RecordPage> list(String prefix, @Nullable String cursor) {
    // No key is a whole prefix, and '~' sorts after every character of a key.
    String sql = "SELECT * FROM tiny_record WHERE key > ? AND key < ? ORDER BY key LIMIT " + PAGE;
    return database
        .all(sql, TinyStore::stored, cursor == null ? prefix : cursor, prefix + "~")
        .thenApply(
            rows -> RecordPage.of(rows, rows.size() < PAGE ? null : rows.get(PAGE - 1).key()));
  }

  @Override
  public CompletionStage<Instant> time() {
    return database
        .first("SELECT clock_timestamp()", row -> row.getTimestamp(1).toInstant())
        .thenApply(Optional::orElseThrow);
  }

  @Override
  public RecordTraits traits() {
    return RecordTraits.of(1_000_000, Set.of(Guarantee.SURVIVES_RESTART, Guarantee.NO_EVICTION));
  }

  @Override
  public void close() {
    database.close();
  }

  private CompletionStage<Optional<String>> returningVersion(String sql, String... arguments) {
    return database.first(sql + " RETURNING version", row -> row.getString(1), arguments);
  }

  private static StoredRecord stored(ResultSet row) throws SQLException {
    return StoredRecord.of(row.getString("key"), row.getString("version"), row.getString("body"));
  }
}
