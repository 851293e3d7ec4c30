package dev.latchkey;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StaleTokenExceptionTest {
  @ParameterizedTest(name = "{0}")
  @CsvSource({
    "PostgreSQL to etcd, 128, 1798530000000000, true",
    "Redis to ZooKeeper, 274877907072, 1798530000000000, true",
    "ZooKeeper to Consul, 64000, 274877907072, true",
    "a day's pause on Redis, 1798443600000000, 1798530000000000, false",
    "an election on ZooKeeper, 274877907072, 549755813952, false",
    "the next block of a new store, 1, 65537, false",
    "the largest tokens, 9223372036854775806, 9223372036854775807, false"
  })
  void pointsToTheBridgeOnlyIfTheGapSuggestsAnotherStore(
      String event, long token, long recorded, boolean moved) {
    StaleTokenException stale = new StaleTokenException("sku:1", token, recorded);

    assertThat(stale).hasMessageContainingAll("Token " + token, "sku:1", "token " + recorded);
    assertThat(stale.getMessage().contains("bridge")).isEqualTo(moved);
    assertThat(stale.resource()).isEqualTo("sku:1");
    assertThat(stale.token()).isEqualTo(token);
    assertThat(stale.recordedToken()).hasValue(recorded);
  }

  @Test
  void aGuardNeedNotSayWhatItHasOnRecord() {
    StaleTokenException stale = new StaleTokenException("sku:1", 5);

    assertThat(stale).hasMessage("Token 5 is stale: a later holder has written to 'sku:1'");
    assertThat(stale.recordedToken()).isEmpty();
  }
}
