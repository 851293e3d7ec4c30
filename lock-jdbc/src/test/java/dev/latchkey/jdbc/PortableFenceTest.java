package dev.latchkey.jdbc;

import static dev.latchkey.jdbc.Workloads.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.zaxxer.hikari.HikariDataSource;
import dev.latchkey.StaleTokenException;
import dev.latchkey.jdbc.internal.dialect.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

@ParameterizedClass
@EnumSource(Engine.class)
class PortableFenceTest {
  private final Database database;
  private final FenceGuard guard;
  private final Connection first;
  private final Connection second;

  PortableFenceTest(Engine engine) throws SQLException {
    database = engine.bare();
    try (HikariDataSource pool = database.pool(1)) {
      assertThatThrownBy(() -> FenceGuard.on(JdbcSettings.of(pool).withoutCreating()))
          .hasMessageContaining("CREATE TABLE latchkey_fence");
      guard = FenceGuard.on(pool);
    }
    first = database.begin();
    second = database.begin();
  }

  @AfterEach
  void disconnect() throws SQLException {
    for (Connection connection : List.of(first, second)) {
      connection.rollback();
      connection.close();
    }
  }

  @Test
  void passesEqualAndLargerTokensOnly() throws SQLException {
    guard.check(first, "a", 5);
    guard.check(first, "a", 5);
    guard.check(first, "a", Long.MAX_VALUE);
    first.commit();

    assertThatThrownBy(() -> guard.check(second, "a", Long.MAX_VALUE - 1))
        .isInstanceOf(StaleTokenException.class);
    guard.check(second, "a ", 1);
    guard.check(second, "A", 1);
  }

  @Test
  void forgetsATokenThatWasRolledBack() throws SQLException {
    guard.check(first, "a", 9);
    first.rollback();

    assertThatCode(() -> guard.check(second, "a", 5)).doesNotThrowAnyException();
  }

  @Test
  void readsVersionOneRows() {
    database.execute(
        "INSERT INTO latchkey_fence (fence_key, fence_token) VALUES (?, 8)",
        "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");

    assertThatThrownBy(() -> guard.check(first, "abc", 7)).isInstanceOf(StaleTokenException.class);
  }

  @Test
  void aStaleHolderWaitsForTheFirstCheckOfAResourceAndIsRefused() throws SQLException {
    guard.check(first, "a", 2);
    Future<?> stale = blockedCheck(1);
    first.commit();

    assertThatThrownBy(stale::get).hasCauseInstanceOf(StaleTokenException.class);
  }

  @Test
  void aLaterHolderWaitsForTheFirstCheckOfAResourceAndPasses() throws SQLException {
    guard.check(first, "a", 2);
    Future<?> later = blockedCheck(3);
    first.commit();

    assertThatCode(later::get).doesNotThrowAnyException();
  }

  @Test
  void aCheckWithAnEqualTokenKeepsALaterHolderWaiting() throws SQLException {
    guard.check(first, "a", 2);
    first.commit();
    guard.check(first, "a", 2);
    Future<?> later = blockedCheck(3);
    first.commit();

    assertThatCode(later::get).doesNotThrowAnyException();
  }

  @Test
  void anOlderSnapshotLetsNoStaleHolderPass() throws SQLException {
    guard.check(first, "old", 1);
    first.commit();
    // Where the level rests on locks, this one keeps none that the first transaction needs.
    second.setTransactionIsolation(Connection.TRANSACTION_REPEATABLE_READ);
    Sql.all(second, "SELECT 1 FROM latchkey_fence WHERE fence_key = 'test'", row -> true);
    guard.check(first, "old", 2);
    guard.check(first, "new", 2);
    first.commit();

    for (String resource : List.of("new", "old")) {
      assertThatThrownBy(() -> guard.check(second, resource, 1))
          .satisfiesAnyOf(
              e -> assertThat(e).isInstanceOf(StaleTokenException.class),
              e -> assertThat(((SQLException) e).getSQLState()).startsWith("40"));
    }
  }

  private Future<?> blockedCheck(long token) {
    FutureTask<Boolean> check =
        new FutureTask<>(
            () -> {
              guard.check(second, "a", token);
              return true;
            });
    Thread thread = new Thread(check);
    thread.start();
    // H2 spins while it waits for another transaction's insert.
    eventually(
        () ->
            check.isDone()
                || thread.getState().name().endsWith("WAITING")
                || Stream.of(thread.getStackTrace())
                    .anyMatch(at -> at.getMethodName().equals("insert")));
    assertThat(check).isNotDone();
    return check;
  }
}
