package dev.latchkey.jdbc;

import static dev.latchkey.jdbc.ConnectTest.assertRefused;
import static dev.latchkey.jdbc.Workloads.PATIENCE;
import static dev.latchkey.jdbc.Workloads.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.zaxxer.hikari.HikariDataSource;
import dev.latchkey.Guarantee;
import dev.latchkey.LockClient;
import dev.latchkey.LockHandle;
import dev.latchkey.LockUnavailableException;
import dev.latchkey.Locks;
import dev.latchkey.jdbc.internal.dialect.Sql;
import dev.latchkey.jdbc.internal.pool.ConnectionWorkers;
import dev.latchkey.spi.record.RecordLocks;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What the kit's checks do not reach of the store in portable SQL. */
class PortableTest {
  private static final String TEXT = "SELECT record_text FROM latchkey_record WHERE record_key = ?";

  @ParameterizedTest
  @EnumSource
  void manyClientsStartAtOnceOnAnEmptyDatabase(Engine engine) {
    Locks.Builder builder = Workloads.builder().url(engine.empty().url());
    AtomicInteger winners = new AtomicInteger();

    Workloads.together(
        8,
        () -> {
          try (LockClient locks = builder.build()) {
            winners.addAndGet(locks.tryClaim("once", Duration.ofHours(1)) ? 1 : 0);
            assertThat(locks.guarantees()).containsExactly(Guarantee.NO_EVICTION);
          }
        });

    assertThat(winners).hasValue(1);
  }

  @ParameterizedTest
  @EnumSource
  void withoutCreatingTheErrorGivesAStatementThatWorks(Engine engine) {
    Database database = engine.empty();
    Locks.Builder builder = Workloads.builder().url(database.url() + "?create=false");

    Throwable refusal = catchThrowable(builder::build);
    assertThat(refusal).hasMessageContaining("create=false");
    database.execute(refusal.getMessage().replaceAll("(?s).*(CREATE TABLE .*\\)\\)).*", "$1"));

    Workloads.takeTurns(builder);
  }

  @ParameterizedTest
  @EnumSource
  void aTableWithNoPrimaryKeyIsRefused(Engine engine) {
    Database database = engine.empty();
    database.execute(
        "CREATE TABLE latchkey_record (record_key VARCHAR(128), record_version VARCHAR(36), record_text VARCHAR(9000))");

    assertRefused(Locks.builder().url(database.url()), "no primary key");
    assertThat(database.number("SELECT COUNT(*) FROM latchkey_record")).isZero();
  }

  @ParameterizedTest
  @EnumSource
  void aDroppedTableIsCreatedAgain(Engine engine) throws SQLException {
    try (HikariDataSource pool = engine.empty().pool(1);
        LockClient locks = Workloads.builder().store(JdbcSettings.of(pool)).build()) {
      // On the only connection, since Derby may deadlock if it meets the client's first sweep.
      try (Connection connection = pool.getConnection()) {
        Sql.execute(connection, "DROP TABLE latchkey_record");
      }

      try (LockHandle held = locks.lock("a").acquire(PATIENCE)) {
        assertThat(held.isHeld()).isTrue();
      }
    }
  }

  @Test
  void aUserWhoMayOnlyReadIsToldWhatToGrant() {
    Database database = new Database(null, "jdbc:hsqldb:mem:" + Database.unique());
    Locks.connect(database.url()).close();
    database.execute("CREATE USER READER PASSWORD 's3cret'");
    database.execute("GRANT SELECT ON latchkey_record TO READER");
    Locks.Builder builder =
        Workloads.builder().url(database.url() + ";user=READER;password=s3cret");

    assertRefused(builder, "needs SELECT, INSERT, UPDATE and DELETE");
    database.execute("GRANT INSERT, UPDATE, DELETE ON latchkey_record TO READER");

    Workloads.takeTurns(builder);
    assertRefused(builder.credentials("READER", "wrong-s3cret"), "Wrong credentials");
  }

  @ParameterizedTest
  @EnumSource
  void aListingGoesOnPastItsFirstPage(Engine engine) {
    List<String> names = Stream.iterate(0, i -> i + 1).limit(130).map(i -> "n" + i).toList();
    try (LockClient locks =
        Workloads.builder().url(engine.empty().url()).closeGrace(Duration.ZERO).build()) {
      names.stream()
          .map(n -> locks.lock(n).acquireAsync(PATIENCE))
          .toList()
          .forEach(BareStore::join);
      locks.lock("N0").acquire(PATIENCE);

      assertThat(locks.admin().list("n"))
          .extracting(lock -> lock.name())
          .containsExactlyInAnyOrderElementsOf(names);
    }
  }

  @ParameterizedTest
  @EnumSource
  void aStoredRowOfVersionOneIsObeyed(Engine engine) {
    Database database = engine.empty();
    try (LockClient locks = Locks.builder().url(database.url()).namespace("").build()) {
      database.execute(
          "INSERT INTO latchkey_record (record_key, record_version, record_text) VALUES (?, ?, ?)",
          "e3b0c44298fc1c149afb-nl-616263-ba7816bf8f01cfea414140de5dae2223b00361a3",
          "0b0e8d4e-3f5c-4a57-9d0a-6a1c1f7b2c11",
          "latchkey-1 abc v1 64 65536 0\n00000000000000000001-1 X 1 4102444800000 3000 host=a\n");

      assertThat(locks.lock("abc").tryAcquire(Duration.ZERO)).isEmpty();
      assertThat(locks.admin().inspect("abc").holders()).hasSize(1);
    }
  }

  @ParameterizedTest
  @CsvSource({
    "H2, SET TIME ZONE '+09:00'",
    "HSQLDB, SET TIME ZONE INTERVAL '-7:00' HOUR TO MINUTE"
  })
  void deadlinesAreInUtcWhateverTheSessionsZone(Engine engine, String zone) throws SQLException {
    Database database = engine.empty();
    try (HikariDataSource pool = database.pool(2, config -> config.setConnectionInitSql(zone));
        LockClient locks = Locks.builder().store(JdbcSettings.of(pool)).lease(PATIENCE).build();
        LockHandle held = locks.lock("a").acquire(PATIENCE);
        Connection connection = database.connect()) {
      String text =
          Sql.one(connection, TEXT, row -> row.getString(1), RecordLocks.keyOf("latchkey", "a"));
      long deadline = Long.parseLong(text.lines().toList().get(1).split(" ", -1)[3]);

      assertThat(deadline - System.currentTimeMillis()).isBetween(0L, 2 * PATIENCE.toMillis());
    }
  }

  @ParameterizedTest
  @EnumSource
  void aBorrowedConnectionIsLeftAsItWasFound(Engine engine) throws SQLException {
    Database database = engine.empty();
    BlockingQueue<Connection> idle = new LinkedBlockingQueue<>();
    List<Integer> levels =
        List.of(Connection.TRANSACTION_SERIALIZABLE, Connection.TRANSACTION_REPEATABLE_READ);
    for (int level : levels) {
      Connection connection = database.begin();
      connection.setTransactionIsolation(level);
      idle.add(connection);
    }
    List<Connection> connections = List.copyOf(idle);

    Workloads.takeTurns(
        Workloads.builder().store(JdbcSettings.of(DataSourceTest.poolThatResetsNothing(idle))));

    assertThat(idle).hasSameSizeAs(connections);
    for (int i = 0; i < levels.size(); i++) {
      assertThat(connections.get(i).getAutoCommit()).isFalse();
      assertThat(connections.get(i).getTransactionIsolation()).isEqualTo(levels.get(i));
    }
  }

  @Test
  void aConnectionThatCannotBeAbortedIsRestoredAfterAFailure() throws SQLException {
    try (Connection connection = Engine.H2.empty().begin()) {
      var idle = new LinkedBlockingQueue<>(List.of(connection));
      var settings = JdbcSettings.of(DataSourceTest.poolThatResetsNothing(idle)).withoutCreating();

      assertRefused(Locks.builder().store(settings), "CREATE TABLE latchkey_record");

      assertThat(connection.getAutoCommit()).isFalse();
    }
  }

  @Test
  void aBrokenConnectionLeavesTheApplicationsPool() throws SQLException {
    try (HikariDataSource pool = Engine.H2.empty().pool(1);
        var workers = new ConnectionWorkers(pool, 1, PATIENCE)) {
      Sql.Work<Boolean> query = connection -> Sql.isTrue(connection, "VALUES TRUE");
      assertThat(
              workers.submit(
                  connection -> {
                    connection.unwrap(Connection.class).close();
                    return query.apply(connection);
                  }))
          .failsWithin(PATIENCE);

      assertThat(workers.submit(query)).succeedsWithin(PATIENCE).isEqualTo(true);
    }
  }

  // An interrupt inside an embedded database closes its file.
  @Test
  void closingDoesNotInterruptAStatement() throws InterruptedException {
    try (HikariDataSource pool = Engine.H2.empty().pool(1)) {
      var workers = new ConnectionWorkers(pool, 1, PATIENCE);
      CountDownLatch started = new CountDownLatch(1);
      CompletableFuture<Void> closed = new CompletableFuture<>();
      CompletableFuture<Boolean> interrupted =
          workers.submit(
              connection -> {
                started.countDown();
                closed.join();
                return Thread.interrupted();
              });
      started.await();

      workers.close();
      closed.complete(null);

      eventually(interrupted::isDone);
      assertThat(interrupted).isCompletedWithValue(false);
    }
  }

  @ParameterizedTest
  @CsvSource({
    "jdbc:h2:%s, ;WRITE_DELAY=0, false",
    "jdbc:hsqldb:file:%s;shutdown=true, ;hsqldb.write_delay=false, true"
  })
  void aFileThatIsWrittenLateIsRefused(
      String url, String cure, boolean syncs, @TempDir Path folder) {
    assertRefused(Locks.builder().url(url.formatted(folder.resolve("late"))), "delays its writes");

    try (LockClient locks = Locks.connect(url.formatted(folder.resolve("prompt")) + cure)) {
      assertThat(locks.guarantees().contains(Guarantee.SURVIVES_RESTART)).isEqualTo(syncs);
    }
  }

  @Test
  void aQuoteInARecordStaysText() {
    try (LockClient locks = Workloads.builder().url(Engine.HSQLDB.empty().url()).build()) {
      assertThat(locks.admin().revoke("it's 100%?", "'")).isFalse();
      try (LockHandle held = locks.lock("it's 100%?").acquire(PATIENCE)) {
        assertThat(locks.admin().list("it's")).hasSize(1);
      }
    }
  }

  @Test
  void aClockWithNoTimeZoneIsRefused() {
    assertRefused(Locks.builder().url(Engine.DERBY.bare().url()), "Create a view latchkey_clock");
  }

  @ParameterizedTest
  @ValueSource(strings = {"jdbc:h2:mem:", "jdbc:h2:mem:;MODE=Oracle"})
  void aDatabaseThatIsPrivateToEachConnectionIsRefused(String url) {
    assertThatThrownBy(() -> Locks.connect(url)).hasMessageContaining("Give the database a name");
  }

  @ParameterizedTest
  @CsvSource({
    "jdbc:oracle:thin:app/s3cret@//127.0.0.1:1/shop, ojdbc",
    "jdbc:sqlserver://127.0.0.1:1;user=me@shop;password=s3cret, mssql-jdbc",
    "jdbc:db2://127.0.0.1:1/shop:user=app;password=s3cret;, com.ibm.db2:jcc"
  })
  void aMissingDriverIsNamed(String url, String artifact) {
    assertThatThrownBy(() -> Locks.connect(url))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining(artifact)
        .satisfies(ConnectTest::showsNoPassword);
  }

  @Test
  void theRestOfAPasswordAfterAQuestionMarkReachesNoDriver() {
    assertThatThrownBy(() -> Locks.connect("jdbc:h2:mem:a;password=x?s3cret;MODE=Oracle"))
        .hasMessageContaining("a password that has a ?")
        .satisfies(ConnectTest::showsNoPassword);
  }

  // On Derby, as on Oracle and Db2, each user has a schema of its own.
  @Test
  void aRotationToAnotherUserCreatesNoSecondTable() {
    Database database = Engine.DERBY.empty();
    AtomicReference<String> user = new AtomicReference<>("APP");
    try (HikariDataSource rotating =
            new HikariDataSource() {
              @Override
              public Connection getConnection() throws SQLException {
                return DriverManager.getConnection(database.url(), user.get(), "unused");
              }
            };
        LockClient locks = Workloads.builder().store(JdbcSettings.of(rotating)).build()) {
      user.set("NEXT");

      assertThatThrownBy(() -> locks.admin().inspect("a"))
          .isInstanceOf(LockUnavailableException.class);
      assertThat(
              database.number(
                  "SELECT COUNT(*) FROM sys.systables WHERE tablename = 'LATCHKEY_RECORD'"))
          .isOne();
    }
  }

  @Test
  void transactionLocksSayWhereTheyWork() {
    try (HikariDataSource pool = Engine.H2.empty().pool(1)) {
      assertThatThrownBy(() -> TransactionLocks.on(pool))
          .isInstanceOf(IllegalArgumentException.class)
          .hasMessageContaining("but this database is H2");
    }
  }
}
