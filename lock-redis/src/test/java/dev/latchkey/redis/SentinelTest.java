package dev.latchkey.redis;

import static dev.latchkey.redis.Fixtures.LONG;
import static dev.latchkey.redis.Fixtures.connect;
import static dev.latchkey.redis.Fixtures.result;
import static dev.latchkey.redis.Fixtures.tlsOptions;
import static dev.latchkey.redis.Fixtures.traceOf;
import static dev.latchkey.redis.Fixtures.use;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.latchkey.Guarantee;
import dev.latchkey.LockClient;
import dev.latchkey.LockUnavailableException;
import dev.latchkey.servers.RedisSentinelDeployment;
import dev.latchkey.servers.RedisServer;
import java.net.URL;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;

/** On a deployment in which the sentinels and the data nodes all demand a password and TLS. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class SentinelTest {
  @AutoClose
  private static final RedisSentinelDeployment GROUP =
      new RedisSentinelDeployment()
          .withEach(node -> node.withUser("locks", "s3cret").withTls().withAppendOnly())
          .start();

  private static final String URL = GROUP.url() + "?" + tlsOptions();

  @Test
  void aMasterThatMayBeReplacedPromisesNeitherRestartNorFailover() {
    try (LockClient locks = connect(URL + "&replicas=2")) {
      assertThat(locks.guarantees())
          .doesNotContain(Guarantee.SURVIVES_RESTART, Guarantee.SURVIVES_FAILOVER);
    }
  }

  @Test
  void aFrozenSentinelDoesNotKeepAClientFromConnecting() {
    var first = GROUP.sentinels().get(0);
    first.freeze();
    // A client that waited for this sentinel would wait for longer than the test does.
    try (LockClient locks =
        result(CompletableFuture.supplyAsync(() -> connect(URL + "&storeTimeout=1h")))) {
      assertThat(use(locks, "past a frozen sentinel")).isPositive();
    } finally {
      first.thaw();
    }
  }

  @Test
  void aWrongPasswordOrMasterNameIsNamedAsSuch() {
    assertThatThrownBy(() -> connect(URL.replace("s3cret", "gu3ss")))
        .isInstanceOf(LockUnavailableException.class)
        .hasMessageContaining("user name or password")
        .satisfies(e -> assertThat(traceOf(e)).doesNotContain("gu3ss"));
    assertThatThrownBy(() -> connect(URL.replace("/latchkey?", "/mymaster?")))
        .isInstanceOf(LockUnavailableException.class)
        .hasMessageContaining("mymaster");
  }

  @Test
  void sentinelsMayHaveCredentialsOfTheirOwn() {
    String documentedRights =
        "ACL SETUSER watcher on >other"
            + " +ping +sentinel|master +sentinel|get-master-addr-by-name +sentinel|sentinels";
    GROUP.sentinels().forEach(node -> node.command(documentedRights.split(" ")));

    try (LockClient locks =
        connect(URL + "&sentinelUser=watcher&sentinelPassword=other&database=3")) {
      assertThat(use(locks, "sku")).isPositive();
      assertThat(locks.toString()).doesNotContain("other");
      assertThat(GROUP.master().command("INFO", "keyspace").toString()).contains("db3:");
    }
  }

  @Test
  void aRightThatIsMissingOnTheSentinelsIsNamedAsSuch() {
    String tooFewRights =
        "ACL SETUSER narrow on >other +ping +sentinel|get-master-addr-by-name +sentinel|sentinels";
    GROUP.sentinels().forEach(node -> node.command(tooFewRights.split(" ")));

    assertThatThrownBy(() -> connect(URL + "&sentinelUser=narrow&sentinelPassword=other"))
        .isInstanceOf(LockUnavailableException.class)
        .hasMessageContainingAll("On the sentinels", "+sentinel|master");
  }

  @Test
  void aSentinelOrAReplicaUnderTheWrongSchemeIsNamedAsSuch() {
    String tls = "?" + tlsOptions();
    assertThatIllegalArgumentException()
        .isThrownBy(() -> connect(GROUP.sentinels().get(0).url() + tls))
        .withMessageContaining("use redis-sentinel://");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> connect(GROUP.replicas().get(0).url() + tls))
        .withMessageContaining("a replica");
  }

  @Test
  @Order(Order.DEFAULT + 1)
  void aReplicatedHoldAndItsWaiterOutlastTheMastersDeath() {
    Failover.expectHoldToOutlast(
        URL + "&replicas=2", () -> GROUP.rejoin(GROUP.failover()), GROUP::master);
  }

  /** The old master goes on answering, and taking writes, for some seconds. */
  @Test
  @Order(Order.DEFAULT + 2)
  void clientsLeaveAMasterThatWasReplacedAlive() {
    RedisServer old = GROUP.master();
    Failover.expectHoldToOutlast(
        URL + "&replicas=1",
        () -> {
          await()
              .atMost(LONG)
              .ignoreException(IllegalStateException.class)
              .until(
                  () ->
                      "OK"
                          .equals(
                              GROUP
                                  .sentinels()
                                  .get(0)
                                  .command("SENTINEL", "FAILOVER", "latchkey")));
          await().atMost(LONG).until(() -> !GROUP.master().equals(old));
        },
        GROUP::master);
  }
}
