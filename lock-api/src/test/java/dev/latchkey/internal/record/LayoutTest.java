package dev.latchkey.internal.record;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.latchkey.LockMode;
import dev.latchkey.spi.LockStore;
import dev.latchkey.spi.StoreRefusedException;
import dev.latchkey.spi.record.RecordLocks;
import dev.latchkey.spi.record.RecordStore;
import dev.latchkey.spi.record.StoredRecord;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Pins version 1 of the format. Clients of every release must read and write just this. */
class LayoutTest {
  private static final String NAME = "order 7/\u00e9";
  private static final String NAMESPACE = "8d9001d32c6a703d9592";
  private static final String NAME_PART =
      "6f7264657220372fc3a9-586dc649beb844618e4a951ed2d537fd33109ca2";
  private static final String LOCK_KEY = NAMESPACE + "-nl-" + NAME_PART;
  private static final String CLAIM_KEY = NAMESPACE + "-nc-" + NAME_PART;
  private static final String COUNTER_KEY = NAMESPACE + "-t-2";

  private static final String LOCK =
      """
      latchkey-1 order+7%2F%C3%A9 v1 64 65536 0
      00000000000000000001-1 X 1 1800000003000 3000 host=a
      00000000000000000001-2 S 0 1800000003000 3000 host=a
      """;
  private static final String CLAIM =
      "latchkey-1 order+7%2F%C3%A9  0 0 0\n00000000000000000001-3 X 0 1800000060000 60000 \n";
  private static final String COUNTER = "latchkey-1   0 65536 9223372036854775807\n";

  private final FakeStore store = new FakeStore();
  private final FakeClient client = store.client();

  @Test
  void writesALockAClaimAndACounter() {
    store.await(client.ticket(NAME).acquire());
    store.await(client.ticket(NAME, LockMode.SHARED, true).acquire());
    store.await(client.locks.claim(NAME, client.clientId() + "-3", Duration.ofMinutes(1)));

    assertThat(store.records.keySet()).containsExactly(CLAIM_KEY, LOCK_KEY, COUNTER_KEY);
    assertThat(store.records.values())
        // Times are compared to the second.
        .extracting(record -> record.text().replaceAll("( 18000000\\d\\d| 60)\\d{3}", "$1" + "000"))
        .containsExactly(CLAIM, LOCK, COUNTER);
  }

  @Test
  void readsALockAClaimAndACounter() {
    store.swap(LOCK_KEY, null, LOCK);
    store.swap(CLAIM_KEY, null, CLAIM);
    store.swap(COUNTER_KEY, null, COUNTER);

    var found = store.await(client.locks.inspect(NAME, 10));
    assertThat(found.holders().get(0).token()).hasValue(1);
    assertThat(found.waiters().get(0).mode()).isEqualTo(LockMode.SHARED);
    assertThat(store.await(client.locks.list("order", null)).names()).containsExactly(NAME);
    assertThat(store.await(client.locks.claim(NAME, "other", Duration.ofMinutes(1)))).isFalse();
    assertThat(store.await(client.locks.highestToken())).isEqualTo(65_536);
  }

  @Test
  void theLargestRecordThatFitsIsReadBackAndKeepsToTheLimits() {
    String name = "\n/%\0".repeat(LockStore.MAX_NAME_BYTES / 4);
    long most = Long.MAX_VALUE;
    var entry = new Entry("a".repeat(34), LockMode.SHARED, most, most, 86_400_000, " a  b ");
    var record =
        new LockRecord(
            name, "\"".repeat(RecordStore.MAX_VERSION_LENGTH), most, most, most, List.of(entry));
    String text = RecordFormat.encode(record);

    assertThat(text).matches("[ -~\n]+");
    assertThat(RecordFormat.fits(record, text.length() - 1)).isFalse();
    assertThat(RecordFormat.decode(StoredRecord.of("key", "v2", text))).isEqualTo(record);
    assertThat(RecordLocks.keyOf("n".repeat(64), name))
        .matches("[a-z0-9][a-z0-9-]*[a-z0-9]")
        .hasSizeLessThanOrEqualTo(RecordStore.MAX_KEY_LENGTH);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "latchkey-2 a v1 0 0 0\n",
        "latchkey-1 a v1 0 0\n",
        "latchkey-1 %zz v1 0 0 0\n",
        "latchkey-1 a v1 0 0 0\nid Q 0 0 0 \n",
        "latchkey-1 a v1 0 0 0\nid X 1 0 3000 cut sho"
      })
  void aRecordThatCannotBeReadIsRefusedAndLeftAlone(String text) {
    store.swap(LOCK_KEY, null, text);

    assertThatThrownBy(() -> client.tryOnce(NAME))
        .hasCauseInstanceOf(StoreRefusedException.class)
        .hasMessageContaining(LOCK_KEY);
    store.pass(Duration.ofMinutes(1));
    assertThat(store.records.get(LOCK_KEY).text()).isEqualTo(text);
    assertThat(store.await(client.locks.list("", null)).names()).isEmpty();
  }
}
