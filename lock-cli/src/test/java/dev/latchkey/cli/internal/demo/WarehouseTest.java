package dev.latchkey.cli.internal.demo;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;

/** The demo's verdict must go against each way in which a lock can fail. */
class WarehouseTest {
  private final Warehouse warehouse = new Warehouse(2);

  @Test
  void buyersInTurnPass() {
    buy(1);
    buy(2);
    assertThatCode(warehouse::checkOrderlySellOut).doesNotThrowAnyException();
  }

  @Test
  void anOverlapFailsEvenIfTheTokenSavedTheStock() {
    long seenByFirst = warehouse.enter(1);
    buy(2);
    warehouse.sell(seenByFirst - 1, 1);
    warehouse.leave();
    buy(3);

    assertThat(warehouse.oversold()).isZero();
    assertThatThrownBy(warehouse::checkOrderlySellOut)
        .hasMessageContaining("2 buyers were in at once");
  }

  @Test
  void aFallingTokenFails() {
    buy(2);
    buy(1);
    assertThatThrownBy(warehouse::checkOrderlySellOut).hasMessageContaining("token");
  }

  @Test
  void unsoldStockFails() {
    buy(1);
    assertThatThrownBy(warehouse::checkOrderlySellOut).hasMessageContaining("1 of 2");
  }

  private void buy(long token) {
    warehouse.sell(warehouse.enter(token) - 1, token);
    warehouse.leave();
  }
}
