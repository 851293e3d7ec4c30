package dev.latchkey.jdbc;

import static dev.latchkey.Guarantee.TOKENS_SURVIVE_DATA_LOSS;
import static dev.latchkey.LockMode.EXCLUSIVE;
import static dev.latchkey.jdbc.BareStore.join;
import static dev.latchkey.jdbc.Workloads.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.latchkey.spi.Ticket;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Stored times and tokens that are ahead of the database's clock. */
class ClockTest {
  private static final long DAY_MICROS = TimeUnit.DAYS.toMicros(1);

  private final String namespace = Database.unique();

  @ParameterizedTest
  @EnumSource(names = {"POSTGRESQL", "MARIADB"})
  void aRequestThatIsKeptUpAfterTheClockWentBackLastsOneLease(Product product) {
    Database database = product.shared();
    try (BareStore client = new BareStore(database, namespace)) {
      Ticket holder = client.ticket("a", EXCLUSIVE);
      Ticket waiter = client.ticket("a", EXCLUSIVE);
      join(holder.acquire());
      join(waiter.acquire());
      // To the routines, this is a clock that has gone back by a day.
      database.execute(
          "UPDATE latchkey_request SET expires_at = expires_at + ? WHERE namespace = ?",
          DAY_MICROS,
          namespace);

      join(holder.renew());
      join(waiter.acquire());

      assertThat(
              database.number(
                  "SELECT max(expires_at) FROM latchkey_request WHERE namespace = ?", namespace))
          .isLessThanOrEqualTo(
              database.nowMicros() + TimeUnit.MICROSECONDS.convert(client.lease()));
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"POSTGRESQL", "MARIADB"})
  void tokensAheadOfTheClockAreNotSaidToSurviveDataLoss(Product product) {
    Database database = product.shared();
    try (BareStore bridge = new BareStore(database, namespace);
        BareStore busy = new BareStore(database, namespace);
        BareStore idle = new BareStore(database, namespace, Duration.ofSeconds(1))) {
      assertThat(bridge.store.guarantees()).contains(TOKENS_SURVIVE_DATA_LOSS);

      join(bridge.store.raiseTokenFloor(database.nowMicros() + DAY_MICROS));
      assertThat(bridge.store.guarantees()).doesNotContain(TOKENS_SURVIVE_DATA_LOSS);

      join(busy.ticket("a", EXCLUSIVE).acquire());
      assertThat(busy.store.guarantees()).doesNotContain(TOKENS_SURVIVE_DATA_LOSS);

      try (BareStore later = new BareStore(database, namespace)) {
        assertThat(later.store.guarantees()).doesNotContain(TOKENS_SURVIVE_DATA_LOSS);
      }
      eventually(() -> !idle.store.guarantees().contains(TOKENS_SURVIVE_DATA_LOSS));
    }
  }

  @Test
  void theGuaranteeReturnsOnceTheClockHasCaughtUp() {
    Database database = Product.POSTGRESQL.shared();
    try (BareStore client = new BareStore(database, namespace)) {
      long floor = database.nowMicros() + TimeUnit.SECONDS.toMicros(1);
      join(client.store.raiseTokenFloor(floor));

      eventually(() -> client.store.guarantees().contains(TOKENS_SURVIVE_DATA_LOSS));

      assertThat(database.nowMicros()).isGreaterThan(floor - TimeUnit.MILLISECONDS.toMicros(500));
    }
  }
}
