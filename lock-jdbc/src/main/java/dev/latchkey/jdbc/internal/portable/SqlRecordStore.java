package dev.latchkey.jdbc.internal.portable;

import static java.sql.Connection.TRANSACTION_READ_COMMITTED;

import dev.latchkey.Guarantee;
import dev.latchkey.jdbc.internal.dialect.Sql;
import dev.latchkey.jdbc.internal.dialect.SqlErrors;
import dev.latchkey.jdbc.internal.pool.ConnectionSource;
import dev.latchkey.jdbc.internal.pool.ConnectionWorkers;
import dev.latchkey.spi.record.RecordPage;
import dev.latchkey.spi.record.RecordStore;
import dev.latchkey.spi.record.RecordTraits;
import dev.latchkey.spi.record.StoredRecord;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.EnumSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Records as rows of one table. Each call is one statement, which commits by itself. */
public final class SqlRecordStore implements RecordStore {
  private static final int PAGE_ROWS = 100;

  /** One less than there are connections, so that renewals have two and one may fall silent. */
  private static final int MAX_CALLS = ConnectionSource.CONNECTIONS - 1;

  /** Windows advances its clock 64 times a second. */
  private static final Duration CLOCK_TICK = Duration.ofMillis(16);

  /** For the nodes of a cluster such as Oracle RAC, which each have a clock. */
  private static final Duration CLOCK_MARGIN = Duration.ofMillis(100);

  private static final String SELECT =
      "SELECT record_key, record_version, record_text FROM latchkey_record WHERE ";
  private static final String INSERT =
      "INSERT INTO latchkey_record (record_key, record_version, record_text) VALUES (?, ?, ?)";
  private static final String IF_UNCHANGED = " WHERE record_key = ? AND record_version = ?";
  private static final String UPDATE =
      "UPDATE latchkey_record SET record_version = ?, record_text = ?" + IF_UNCHANGED;
  private static final String DELETE = "DELETE FROM latchkey_record" + IF_UNCHANGED;

  private final ConnectionWorkers workers;
  private final Runnable closeConnections;
  private final Vendor vendor;
  private final Table table;
  private final boolean mayCreate;
  private final boolean adminOnly;
  private final @Nullable String firstUser;
  private final boolean isAlwaysReadCommitted;
  private final RecordTraits traits;

  /** Prepares the database on one of the workers' connections. */
  public SqlRecordStore(
      ConnectionSource source,
      ConnectionWorkers workers,
      Runnable closeConnections,
      boolean adminOnly,
      Connection connection)
      throws SQLException {
    this.adminOnly = adminOnly;
    this.workers = workers;
    this.closeConnections = closeConnections;
    this.vendor = Vendor.of(connection);
    this.table =
        new Table(
            "latchkey_record",
            "record_key",
            "record_key %s NOT NULL, record_version VARCHAR(36) NOT NULL, record_text %s NOT NULL"
                .formatted(vendor.keyType(), vendor.textType()),
            "(record_key, record_version, record_text) VALUES ('test', 'test', 'test')");
    this.mayCreate = source.mayCreate();
    this.firstUser = connection.getMetaData().getUserName();
    this.isAlwaysReadCommitted =
        source.isOwn() && connection.getTransactionIsolation() == TRANSACTION_READ_COMMITTED;

    vendor.requirePromptWrites(connection);
    // Shows, before any lock is taken, that this user may also delete and read the clock.
    atReadCommitted(
        connection,
        session -> {
          prepareTable(session);
          return vendor.clock().apply(session);
        });
    Set<Guarantee> guarantees = EnumSet.of(Guarantee.NO_EVICTION);
    if (vendor.isDurable(connection)) {
      guarantees.add(Guarantee.SURVIVES_RESTART);
    }
    this.traits =
        RecordTraits.of(vendor.maxBytes(), guarantees)
            .withClock(CLOCK_TICK, CLOCK_MARGIN)
            .withMaxCalls(MAX_CALLS);
  }

  @Override
  public CompletionStage<Optional<StoredRecord>> read(String key) {
    return call(
        connection -> query(connection, SELECT + "record_key = ?", key).stream().findFirst());
  }

  @Override
  public CompletionStage<Optional<String>> write(
      String key, @Nullable String expected, String text) {
    return call(
        connection -> {
          String version = UUID.randomUUID().toString();
          boolean written =
              expected == null
                  ? Table.insert(connection, session -> update(session, INSERT, key, version, text))
                  : update(connection, UPDATE, version, text, key, expected) == 1;
          return written ? Optional.of(version) : Optional.empty();
        });
  }

  @Override
  public CompletionStage<Boolean> delete(String key, String expected) {
    return call(connection -> update(connection, DELETE, key, expected) == 1);
  }

  // The first page has no lower bound: to Oracle, an empty string would be a null.
  @Override
  public CompletionStage<RecordPage> list(String prefix, @Nullable String cursor) {
    String sortKey = vendor.sortKey().formatted("record_key");
    String after =
        cursor == null ? "" : " AND " + sortKey + " > " + vendor.sortKey().formatted("?");
    String select = SELECT + "record_key LIKE ?" + after + " ORDER BY " + sortKey;
    Object[] values = Stream.of(prefix + "%", cursor).filter(Objects::nonNull).toArray();
    return call(
        connection -> {
          List<StoredRecord> page = query(connection, select, values);
          return RecordPage.of(
              page, page.size() < PAGE_ROWS ? null : page.get(PAGE_ROWS - 1).key());
        });
  }

  // A statement that is a transaction of its own cannot get the frozen time of an older one.
  @Override
  public CompletionStage<Instant> time() {
    return call(vendor.clock());
  }

  @Override
  public RecordTraits traits() {
    return traits;
  }

  @Override
  public CompletionStage<Optional<String>> serverVersion() {
    return call(Sql::serverVersion).thenApply(Optional::of);
  }

  @Override
  public void close() {
    closeConnections.run();
  }

  private <T> CompletionStage<T> call(Sql.Work<T> work) {
    return workers
        .submit(connection -> atReadCommitted(connection, session -> withTable(session, work)))
        .exceptionallyCompose(failure -> CompletableFuture.failedFuture(SqlErrors.sorted(failure)));
  }

  private <T> T withTable(Connection connection, Sql.Work<T> work) throws SQLException {
    try {
      return work.apply(connection);
    } catch (SQLException e) {
      if (!SqlErrors.concernsSchema(e)) {
        throw e;
      }
      // A rotation gives a new user, with a schema of its own. If it made a table there, the old
      // connections and the new would each grant the same lock.
      if (!Objects.equals(firstUser, connection.getMetaData().getUserName())) {
        throw SqlErrors.refusal(
            "The new user cannot use the latchkey_record that this client began with", e);
      }
    }
    // The database has lost its data, or the table was dropped.
    prepareTable(connection);
    return work.apply(connection);
  }

  private void prepareTable(Connection connection) throws SQLException {
    if (adminOnly) {
      table.requireReadable(connection);
    } else {
      table.ensure(connection, mayCreate);
      Sql.update(connection, DELETE, "test", "another");
    }
  }

  // Below this level a read may see a write that is then undone. Above it, the loser of a race gets
  // an error, which looks like an outage.
  @SuppressWarnings("try") // A resource, so that a failure to restore hides no other failure.
  private <T> T atReadCommitted(Connection connection, Sql.Work<T> work) throws SQLException {
    int found =
        isAlwaysReadCommitted ? TRANSACTION_READ_COMMITTED : connection.getTransactionIsolation();
    if (found == TRANSACTION_READ_COMMITTED) {
      return work.apply(connection);
    }
    connection.setTransactionIsolation(TRANSACTION_READ_COMMITTED);
    try (Sql.Cleanup restore = () -> connection.setTransactionIsolation(found)) {
      return work.apply(connection);
    }
  }

  private List<StoredRecord> query(Connection connection, String sql, Object... values)
      throws SQLException {
    return vendor.wantsLiterals()
        ? Sql.first(PAGE_ROWS, connection, withLiterals(sql, values), SqlRecordStore::readRow)
        : Sql.first(PAGE_ROWS, connection, sql, SqlRecordStore::readRow, values);
  }

  private int update(Connection connection, String sql, Object... values) throws SQLException {
    return vendor.wantsLiterals()
        ? Sql.update(connection, withLiterals(sql, values))
        : Sql.update(connection, sql, values);
  }

  // The values are ASCII, and in standard SQL only a quote is special.
  private static String withLiterals(String sql, Object[] values) {
    return sql.replace("?", "'%s'")
        .formatted(Stream.of(values).map(value -> value.toString().replace("'", "''")).toArray());
  }

  private static StoredRecord readRow(ResultSet row) throws SQLException {
    return StoredRecord.of(row.getString(1), row.getString(2), row.getString(3));
  }
}
