package dev.latchkey.redis;

import static dev.latchkey.Guarantee.TOKENS_SURVIVE_DATA_LOSS;
import static dev.latchkey.redis.Fixtures.LONG;
import static dev.latchkey.redis.Fixtures.builder;
import static dev.latchkey.redis.Fixtures.redlockUrl;
import static dev.latchkey.redis.Fixtures.result;
import static dev.latchkey.redis.Fixtures.startServers;
import static dev.latchkey.redis.Fixtures.use;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.awaitility.Awaitility.await;

import dev.latchkey.servers.RedisServer;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** A store declares that tokens survive the loss of its data only while its clock is past them. */
class TokenLeadTest {
  private static final long FAR_AHEAD = 7_000_000_000_000_000L;

  private final List<RedisServer> nodes = startServers(3);
  private final List<String> urls =
      List.of(nodes.get(0).url() + "/1", redlockUrl(nodes) + "?lease=3s");

  @AfterEach
  void stop() {
    nodes.forEach(RedisServer::close);
  }

  @Test
  void aFloorAheadOfTheClockIsSeenByNewAndConnectedClients() {
    try (var redis = OpenStore.at(urls.get(0), "shop");
        var redlock = OpenStore.at(urls.get(1), "shop")) {
      List<OpenStore> both = List.of(redis, redlock);
      both.forEach(open -> use(open.client(), "sku"));
      assertThat(both).allMatch(TokenLeadTest::declares);

      both.forEach(open -> result(open.store().raiseTokenFloor(FAR_AHEAD)));

      for (String url : urls) {
        assertThatIllegalStateException()
            .isThrownBy(
                () ->
                    builder().url(url).namespace("shop").require(TOKENS_SURVIVE_DATA_LOSS).build())
            .withMessageContaining("TOKENS_SURVIVE_DATA_LOSS");
        try (var neighbour = OpenStore.at(url, "other")) {
          assertThat(declares(neighbour)).isTrue();
        }
      }
      await().atMost(LONG).until(() -> both.stream().noneMatch(TokenLeadTest::declares));
    }
  }

  @Test
  void theGuaranteeReturnsOnceTheClockHasPassedTheFloor() {
    long floorMillis = System.currentTimeMillis() + 3_000;
    nodes.get(0).command("HSET", "latchkey/v1/tokens/shop", "floor", floorMillis + "000");

    try (var open = OpenStore.at(nodes.get(0).url(), "shop")) {
      await().atMost(LONG).until(() -> declares(open));

      assertThat(System.currentTimeMillis()).isGreaterThan(floorMillis - 100);
    }
  }

  private static boolean declares(OpenStore open) {
    return open.store().guarantees().contains(TOKENS_SURVIVE_DATA_LOSS);
  }
}
