package dev.latchkey.consul;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonObject;
import dev.latchkey.LockClient;
import dev.latchkey.LockHandle;
import dev.latchkey.Locks;
import dev.latchkey.Participant;
import dev.latchkey.spi.LockStore;
import dev.latchkey.spi.StoreUrl;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;

/** Version 1 of the layout, in literal data. None of this may change. */
class LayoutTest extends OnOneServer {
  private static final String ID = "[0-9a-f]{20}-[0-9a-z]+";

  @Test
  void writesARequestAndItsGate() {
    LockClient client = open(Locks.builder().url(SERVER.url() + "/apps/locks/"));
    LockHandle held = hold(client.lock("a/b c"));

    String queue = "apps/locks/" + key("a%2Fb%20c/");
    List<String> keys = OPERATOR.keys(queue);
    assertThat(keys).hasSize(2).startsWith(queue + ".lock");
    String request = keys.get(1);
    assertThat(request.substring(queue.length())).matches(ID);
    assertThat(OPERATOR.value(request)).matches("latchkey/1 exclusive " + ID + " .*pid=\\d+.*");
    assertThat(OPERATOR.value(queue + ".lock")).matches("latchkey/1 exclusive " + ID + " ");
    assertThat(OPERATOR.get(queue + ".lock").get("Flags").getAsLong())
        .isEqualTo(3304740253564472344L);
    assertThat(held.fencingToken())
        .isEqualTo(OPERATOR.get(request).get("CreateIndex").getAsLong() * 64);

    JsonObject session = OPERATOR.sessionOf(request);
    assertThat(OPERATOR.sessionOf(queue + ".lock")).isEqualTo(session);
    assertThat(session.get("Node").getAsString()).isEqualTo("latchkey");
    assertThat(session.get("Behavior").getAsString()).isEqualTo("release");
    assertThat(session.get("LockDelay").getAsLong()).isEqualTo(30_000_000_000L);
    assertThat(session.toString()).doesNotContain("serfHealth");

    held.close();
    assertThat(OPERATOR.keys(queue)).isEmpty();
  }

  @Test
  void readsAStoredRequestAndOffset() {
    LockClient client = connect();
    String session = OPERATOR.create("/v1/session/create", Map.of(), "ID");
    OPERATOR.put(key("%meta/token-offset"), "", "5000000000");
    OPERATOR.put(
        key("a/0123456789abcdef0123-1"),
        "?acquire=" + session,
        "latchkey/1 shared 0123456789abcdef0123-z host=web-1&pid=7&thread=main&since=1");

    Participant reader = client.admin().inspect("a").holders().get(0);
    assertThat(reader.id()).isEqualTo("0123456789abcdef0123-z");
    assertThat(reader.host()).contains("web-1");
    assertThat(isFree(client.lock("a"))).isFalse();
    assertThat(hold(client.readWriteLock("a").readLock()).fencingToken())
        .isGreaterThan(5_000_000_000L);
  }

  @Test
  void writesAndReadsClaims() {
    LockClient client = connect();
    String session = OPERATOR.create("/v1/session/create", Map.of(), "ID");
    OPERATOR.put(
        key("%meta/claims/taken/claim"),
        "?acquire=" + session,
        "latchkey/1 claim 0123456789abcdef0123-1 60000 host=a");

    assertThat(client.tryClaim("taken", Duration.ofHours(1))).isFalse();
    assertThat(client.tryClaim("a/b", Duration.ofHours(1))).isTrue();

    String claim = key("%meta/claims/a%2Fb/claim");
    assertThat(OPERATOR.value(claim)).matches("latchkey/1 claim " + ID + " 3600000 host=.*");
    assertThat(OPERATOR.sessionOf(claim).get("Behavior").getAsString()).isEqualTo("delete");
    assertThat(OPERATOR.sessionOf(claim).get("Node").getAsString()).isEqualTo("latchkey");
  }

  @Test
  void usesAKeyAgain() {
    LockClient client = connect();
    LockHandle first = hold(client.fairLock("a"));
    List<String> keys = OPERATOR.keys(key("a/"));
    first.close();

    hold(client.fairLock("a"));

    assertThat(OPERATOR.keys(key("a/"))).isEqualTo(keys);
  }

  @Test
  void leavesOtherDataAlone() {
    OPERATOR.put(key("a/setting"), "", "42");
    LockClient client = connect();

    assertThat(isFree(client.lock("a"))).isTrue();
    assertThat(client.admin().list("")).isEmpty();
    assertThat(OPERATOR.keys(key(""))).containsExactly(key("a/setting"));
  }

  @Test
  void purgesItsOwnNamespaceWithItsClaimsSessions() {
    AtomicReference<LockStore> store = new AtomicReference<>();
    LockClient client =
        open(
            Locks.builder()
                .store(
                    context -> {
                      store.set(
                          new ConsulLockProvider().open(StoreUrl.parse(SERVER.url()), context));
                      return store.get();
                    }));
    client.tryClaim("job", Duration.ofHours(1));
    join(store.get().raiseTokenFloor(1L << 40));
    String session = OPERATOR.sessionOf(key("%meta/claims/job/claim")).get("ID").getAsString();
    OPERATOR.put(namespace + "-other/a", "", "kept");

    assertThat(join(store.get().highestToken())).isGreaterThanOrEqualTo(1L << 40);
    assertThat(join(store.get().purge())).isTrue();

    assertThat(OPERATOR.keys(key(""))).isEmpty();
    assertThat(OPERATOR.array("/v1/session/info/" + session)).isEmpty();
    assertThat(OPERATOR.value(namespace + "-other/a")).isEqualTo("kept");
  }
}
