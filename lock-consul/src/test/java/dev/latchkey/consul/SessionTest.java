package dev.latchkey.consul;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.gson.JsonObject;
import dev.latchkey.LockClient;
import dev.latchkey.LockHandle;
import dev.latchkey.LockMode;
import dev.latchkey.Locks;
import dev.latchkey.servers.ConsulServer;
import dev.latchkey.tck.fault.FaultProxy;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Sessions that end early or late, and the limits that sessions have. */
class SessionTest extends OnOneServer {
  /** A leader that has stalled and is elected again does the same as this operator. */
  @Test
  void aHolderThatCannotHearOfItsSessionsEndStillKnowsFirst() {
    try (FaultProxy proxy = FaultProxy.inFrontOf(SERVER.url())) {
      LockClient rival = connect();
      LockHandle held = hold(connect(proxy.url(), SHORT_LEASE).lock("a"));
      String key = keyOfHolder(rival, "a");
      CompletableFuture<Boolean> overlap =
          rival.lock("a").acquireAsync(PATIENCE).thenApply(next -> held.isHeld());

      proxy.silence();
      OPERATOR.destroySessionOf(key);

      assertThat(join(overlap)).isFalse();
      proxy.heal();
    }
  }

  @Test
  void theSameHoldsForAReaderWhoseSessionLacksTheGate() {
    try (FaultProxy proxy = FaultProxy.inFrontOf(SERVER.url())) {
      LockClient rival = connect();
      LockHandle held = hold(connect(proxy.url(), SHORT_LEASE).readWriteLock("a").readLock());
      String key = keyOfHolder(rival, "a");

      proxy.silence();
      OPERATOR.deleteAll(key("a/.lock"));
      OPERATOR.destroySessionOf(key);

      eventually().until(() -> isFree(rival.lock("a")));
      assertThat(held.isHeld()).isFalse();
      proxy.heal();
    }
  }

  @Test
  void aClientGoesOnAfterItsNodeIsDeregistered() {
    LockClient client = connect(SERVER.url() + "?node=" + namespace, SHORT_LEASE);
    LockHandle held = hold(client.lock("a"));

    SERVER.http("PUT", "/v1/catalog/deregister", "{\"Node\":\"" + namespace + "\"}");

    join(held.whenLost());
    assertThat(hold(client.lock("a")).fencingToken()).isGreaterThan(held.fencingToken());
  }

  @Test
  void sweepsAwayTheKeysOfADeadClientThatNobodyAsksFor() {
    try (FaultProxy proxy = FaultProxy.inFrontOf(SERVER.url())) {
      hold(connect(proxy.url(), SHORT_LEASE).lock("once"));
      String key = keyOfHolder(connect(SERVER.url(), Duration.ofMillis(500)), "once");
      proxy.cut();
      OPERATOR.destroySessionOf(key);

      eventually().until(() -> OPERATOR.keys(key("")).isEmpty());
    }
  }

  @Test
  void oneSweepFreesAllTheKeysWhoseReleasesWereGivenUp() {
    ConsulDriver driver = new ConsulDriver(bareClient());
    String value = Stored.value(LockMode.EXCLUSIVE, "released", "");
    List<String> queues = IntStream.range(0, 600).mapToObj(i -> key("n" + i)).toList();
    queues.stream()
        .map(
            queue ->
                driver.session.write(queue, id -> List.of(Op.lock(queue + "/x", value, 0, id))))
        .toList()
        .forEach(OnOneServer::join);
    assertThat(OPERATOR.keys(key(""))).hasSameSizeAs(queues);
    queues.forEach(driver.sweeper::suspect);

    join(driver.sweeper.sweepSuspects());

    assertThat(OPERATOR.keys(key(""))).isEmpty();
    join(driver.close());
    driver.client.agents.close();
  }

  @Test
  void aBridgeTakesTheLongestClaimToo() {
    LockClient bridge = open(Locks.builder().url("memory:" + namespace).bridgeFrom(SERVER.url()));

    assertThat(bridge.tryClaim("job", Duration.ofHours(48))).isTrue();

    assertThat(connect().tryClaim("job", Duration.ofHours(48))).isFalse();
  }

  @Test
  void aClaimLastsItsPeriodAfterItsWinnerHasGone() {
    long start = System.nanoTime();
    try (LockClient winner = connect()) {
      assertThat(winner.tryClaim("job", Duration.ofSeconds(3))).isTrue();
    }

    eventually().until(() -> OPERATOR.keys(key("")).isEmpty());

    assertThat(Duration.ofNanos(System.nanoTime() - start)).isGreaterThan(Duration.ofSeconds(3));
  }

  /** Renewing the session stands for elections, each of which restarts its timer. */
  @Test
  void aLoserEndsAClaimThatOutlastsItsPeriod() {
    try (LockClient winner = connect()) {
      winner.tryClaim("job", Duration.ofSeconds(3));
    }
    String session = OPERATOR.sessionOf(key("%meta/claims/job/claim")).get("ID").getAsString();
    LockClient loser = connect();

    eventually()
        .until(
            () -> {
              SERVER.http("PUT", "/v1/session/renew/" + session, "");
              return loser.tryClaim("job", Duration.ofSeconds(3));
            });
  }

  @Test
  void refusesWhatNoSessionCanKeep() {
    assertThatThrownBy(() -> connect().tryClaim("job", Duration.ofHours(48).plusMillis(1)))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining("48 hours at most");
    assertThatThrownBy(() -> connect(SERVER.url(), Duration.ofSeconds(61)))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining("at most 60s");
  }

  @Test
  void raisesTheTtlToTheServersMinimum() {
    try (ConsulServer strict =
            new ConsulServer().withArguments("-hcl=session_ttl_min=\"10s\"").start();
        LockClient client = connect(strict.url(), SHORT_LEASE)) {
      hold(client.lock("a"));

      JsonObject session = new Operator(strict).sessionOf(key("a/.lock"));
      assertThat(session.get("TTL").getAsString()).isEqualTo("10s");
      assertThat(client.tryClaim("job", Duration.ofMillis(1))).isTrue();
    }
  }
}
