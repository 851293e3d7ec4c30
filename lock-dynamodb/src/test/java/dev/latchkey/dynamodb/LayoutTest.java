package dev.latchkey.dynamodb;

import static org.assertj.core.api.Assertions.assertThat;

import dev.latchkey.LockClient;
import dev.latchkey.LockInfo;
import java.time.Duration;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import software.amazon.awssdk.services.dynamodb.model.TableDescription;

/** Version 1 of the layout. Running clients rely on these literals, so they never change. */
class LayoutTest extends OnEmulator {
  private static final String NAME = "order 7/\u00e9";
  private static final String KEY =
      "8d9001d32c6a703d9592-nl-6f7264657220372fc3a9-586dc649beb844618e4a951ed2d537fd33109ca2";

  @Test
  void writesAnItemOfThreeStrings() {
    connect("&namespace=shop").lock(NAME).acquire(PATIENCE);

    TableDescription made = OPERATOR.sdk().describeTable(ask -> ask.tableName(table)).table();
    assertThat(made.keySchema())
        .map(key -> key.attributeName() + " " + key.keyType())
        .containsExactly("id HASH");
    assertThat(made.billingModeSummary().billingModeAsString()).isEqualTo("PAY_PER_REQUEST");
    Map<String, String> item = OPERATOR.items(table, KEY).get(0);
    assertThat(item).containsOnlyKeys("id", "version", "text").containsEntry("id", KEY);
    assertThat(item.get("version")).matches("[0-9a-f-]{36}");
    assertThat(item.get("text"))
        .matches("latchkey-1 order\\+7%2F%C3%A9 \\S+ 64 65536 0\n\\S+ X 1 \\d{13} 30000 host=.*\n");
  }

  @Test
  void readsSuchAnItem() {
    LockClient locks = connect("&namespace=shop");
    putHold(4_000_000_000_000L);

    assertThat(locks.lock(NAME).tryAcquire(Duration.ZERO)).isEmpty();
    assertThat(locks.admin().inspect(NAME).holders().get(0).host()).hasValue("till-7");
  }

  @Test
  void aNewClientThatTriesOnceTakesOverFromADeadHolder() {
    connect("&namespace=other");
    putHold(System.currentTimeMillis() - 2_000);

    assertThat(connect("&namespace=shop").lock(NAME).tryAcquire(Duration.ZERO)).isPresent();
  }

  @Test
  void aDeadlineIsAheadByTheLeaseAndTheMargin() {
    long before = System.currentTimeMillis();
    connect("&namespace=shop&lease=1m&clockMargin=10m").lock(NAME).acquire(PATIENCE);

    String entry = OPERATOR.items(table, KEY).get(0).get("text").lines().toList().get(1);
    assertThat(Long.parseLong(entry.split(" ")[3]) - before).isBetween(660_000L, 700_000L);
  }

  @Test
  void aListingGoesThroughPagesOfOtherItems() {
    LockClient locks = connect("&namespace=shop");
    putHold(4_000_000_000_000L);
    IntStream.range(0, 210).forEach(i -> OPERATOR.put(table, Map.of("id", "other-" + i)));

    assertThat(locks.admin().list("")).map(LockInfo::name).containsExactly(NAME);
  }

  @Test
  void anItemOfAnotherShapeIsLeftAlone() {
    LockClient locks = connect("&namespace=shop");
    OPERATOR.put(table, Map.of("id", KEY, "owner", "someone"));

    assertRefused(() -> locks.lock(NAME).acquire(PATIENCE), KEY, "not one of Latchkey's");
    assertThat(OPERATOR.items(table, KEY)).containsExactly(Map.of("id", KEY, "owner", "someone"));
  }

  private void putHold(long deadline) {
    String text =
        """
        latchkey-1 order+7%2F%C3%A9 v1 64 65536 0
        00000000000000000001-1 X 1 DEADLINE 3000 host=till-7
        """;
    OPERATOR.put(
        table, Map.of("id", KEY, "version", "v2", "text", text.replace("DEADLINE", "" + deadline)));
  }
}
