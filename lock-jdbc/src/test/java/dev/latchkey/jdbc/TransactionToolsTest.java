package dev.latchkey.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.zaxxer.hikari.HikariDataSource;
import dev.latchkey.LockBusyException;
import dev.latchkey.StaleTokenException;
import dev.latchkey.jdbc.internal.dialect.Sql;
import java.nio.charset.StandardCharsets;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Locale;
import java.util.concurrent.Callable;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

@ParameterizedClass
@EnumSource(Product.class)
class TransactionToolsTest {
  private static final Duration PATIENCE = Duration.ofSeconds(30);

  private final String name = Database.unique();
  private final Database database;
  private final FenceGuard guard;
  private final TransactionLocks locks;
  private final Connection first;
  private final Connection second;

  TransactionToolsTest(Product product) throws SQLException {
    database = product.shared();
    try (HikariDataSource pool = database.pool(1)) {
      guard = FenceGuard.on(pool);
      locks = TransactionLocks.on(pool);
    }
    first = database.begin();
    second = database.begin();
  }

  @AfterEach
  void disconnect() throws SQLException {
    first.close();
    second.close();
  }

  @Test
  void theGuardPassesEqualAndLargerTokensOnly() throws SQLException {
    guard.check(first, name, 5);
    guard.check(first, name, 5);
    guard.check(first, name, Long.MAX_VALUE);
    first.commit();

    assertThatThrownBy(() -> guard.check(second, name, 5))
        .isInstanceOf(StaleTokenException.class)
        .hasMessageContaining(name);
    guard.check(second, name + " ", 1);
    guard.check(second, name.toUpperCase(Locale.ROOT), 1);
  }

  @Test
  void theGuardForgetsATokenThatWasRolledBack() throws SQLException {
    guard.check(first, name, 9);
    first.rollback();

    assertThatCode(() -> guard.check(second, name, 5)).doesNotThrowAnyException();
  }

  @Test
  void aStaleHolderWaitsForTheLaterOneAndIsRefusedDespiteItsOlderSnapshot() throws Exception {
    guard.check(first, name, 1);
    first.commit();
    Sql.isTrue(second, "SELECT count(*) > 0 FROM latchkey_fence");
    guard.check(first, name, 2);
    Future<?> stale =
        blocked(
            () -> {
              guard.check(second, name, 1);
              return true;
            });
    first.commit();

    assertThatThrownBy(stale::get).hasCauseInstanceOf(StaleTokenException.class);
  }

  @Test
  void theGuardReadsVersionOneRows() {
    database.execute(
        "INSERT INTO latchkey_fence (resource, token) VALUES (?, 8)",
        (Object) name.getBytes(StandardCharsets.UTF_8));

    assertThatThrownBy(() -> guard.check(first, name, 7)).isInstanceOf(StaleTokenException.class);
  }

  @Test
  void aLockTakenAsVersionOneTakesItIsObeyed() throws SQLException {
    // The key is the first eight bytes of the name's SHA-256.
    Sql.execute(
        first,
        database.product() == Product.POSTGRESQL
            ? "SELECT pg_advisory_xact_lock(x'ba7816bf8f01cfea'::bigint)"
            : "INSERT INTO latchkey_transaction (name) VALUES ('abc')");

    assertThat(locks.tryAcquire(second, "abc", Duration.ZERO)).isFalse();
  }

  @Test
  void aLockEndsWithCommitAndWithRollback() throws Exception {
    locks.acquire(first, name, Duration.ZERO);
    assertThat(locks.tryAcquire(first, name, Duration.ZERO)).isTrue();
    Future<Boolean> waiting =
        blocked(() -> locks.tryAcquire(second, name, ChronoUnit.FOREVER.getDuration()));
    first.commit();
    assertThat(waiting.get()).isTrue();
    assertThat(locks.tryAcquire(first, name, Duration.ZERO)).isFalse();

    second.rollback();
    assertThat(locks.tryAcquire(first, name, Duration.ZERO)).isTrue();
  }

  @Test
  void aLockOutlastsARollbackToALaterSavepointOnly() throws SQLException {
    Savepoint earlier = first.setSavepoint();
    locks.acquire(first, name, Duration.ZERO);
    first.rollback(first.setSavepoint());
    assertThat(locks.tryAcquire(second, name, Duration.ZERO)).isFalse();

    first.rollback(earlier);

    assertThat(locks.tryAcquire(second, name, Duration.ZERO)).isTrue();
  }

  @Test
  void aBusyLockLeavesTheTransactionAndItsSettingsAlone() throws SQLException {
    String timeout =
        database.product() == Product.POSTGRESQL
            ? "SHOW lock_timeout"
            : "SELECT @@innodb_lock_wait_timeout";
    String before = Sql.one(second, timeout, row -> row.getString(1));
    locks.acquire(first, name, Duration.ZERO);
    guard.check(second, name, 3);

    assertThatThrownBy(() -> locks.acquire(second, name, Duration.ofMillis(50)))
        .isInstanceOf(LockBusyException.class)
        .hasMessageContaining(name);

    assertThat(locks.tryAcquire(second, name + " ", Duration.ofSeconds(1))).isTrue();
    assertThat(Sql.<String>one(second, timeout, row -> row.getString(1))).isEqualTo(before);
    second.commit();
    assertThatThrownBy(() -> guard.check(first, name, 2)).isInstanceOf(StaleTokenException.class);
  }

  @Test
  void badUseIsRefused() throws SQLException {
    assertThatThrownBy(() -> guard.check(first, "", 1))
        .isInstanceOf(IllegalArgumentException.class);
    assertThatThrownBy(() -> guard.check(first, name, 0))
        .isInstanceOf(IllegalArgumentException.class);
    assertThatThrownBy(() -> locks.acquire(first, name, Duration.ofSeconds(-1)))
        .isInstanceOf(IllegalArgumentException.class);
    first.setAutoCommit(true);
    assertThatThrownBy(() -> guard.check(first, name, 1)).hasMessageContaining("auto-commit");
    assertThatThrownBy(() -> locks.acquire(first, name, Duration.ZERO))
        .hasMessageContaining("auto-commit");
  }

  private Future<Boolean> blocked(Callable<Boolean> work) {
    FutureTask<Boolean> task = new FutureTask<>(work);
    new Thread(task).start();
    await().atMost(PATIENCE).until(() -> database.blockedSessions() > 0);
    assertThat(task).isNotDone();
    return task;
  }
}
