package dev.latchkey.etcd;

import static dev.latchkey.etcd.OnOneServer.PATIENCE;
import static dev.latchkey.etcd.OnOneServer.join;
import static dev.latchkey.etcd.SteppedStore.LEASE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.latchkey.LockClient;
import dev.latchkey.LockHandle;
import dev.latchkey.LockMode;
import dev.latchkey.Locks;
import dev.latchkey.etcd.HeldCalls.Held;
import dev.latchkey.servers.EtcdCluster;
import dev.latchkey.servers.EtcdServer;
import dev.latchkey.spi.Outcome;
import dev.latchkey.spi.Ticket;
import io.etcd.jetcd.KeyValue;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/**
 * What a change of leader does to leases. Where a test revokes the lease of an earlier term, it
 * stands for that term's leader, which may do so at any time once its own table says so.
 */
class ElectionTest {
  private static final Duration DAY = Duration.ofDays(1);

  private static EtcdCluster cluster;

  private EtcdServer follower;
  private Operator operator;
  private SteppedStore stepped;

  @BeforeAll
  static void startCluster() {
    Awaitility.setDefaultTimeout(PATIENCE);
    cluster = new EtcdCluster().start();
  }

  @AfterAll
  static void stopCluster() {
    cluster.close();
  }

  @BeforeEach
  void connect() {
    follower = cluster.followers().get(0);
    operator = new Operator(follower.endpoint());
    stepped = new SteppedStore(follower.endpoint());
  }

  @AfterEach
  void disconnect() {
    cluster.thaw();
    stepped.close();
    operator.deleteAll();
    operator.close();
  }

  @Test
  void aLeaderThatStallsPastALeaseAndReturnsTakesNoHoldAndNoPlace() {
    EtcdServer leader = cluster.leader();
    String options = "?lease=9s&closeGrace=0s";
    try (LockClient holders = Locks.connect(follower.url() + options);
        LockClient waiters = Locks.connect(cluster.followers().get(1).url() + options)) {
      var asked = IntStream.range(0, 2000).mapToObj(i -> holders.lock("n" + i).acquireAsync(DAY));
      List<LockHandle> holds = asked.toList().stream().map(CompletableFuture::join).toList();
      var waiter = waiters.fairLock("n0").acquireAsync(DAY);
      await().until(() -> operator.keys("latchkey/n0/").size() == 2);
      List<KeyValue> before = operator.read("latchkey/n");

      leader.freeze();
      await().during(Duration.ofSeconds(11)).until(() -> !waiter.isDone());
      leader.thaw();
      cluster.leader();

      await()
          .during(Duration.ofSeconds(1))
          .atMost(Duration.ofSeconds(10))
          .untilAsserted(() -> assertThat(waiter).isNotDone());
      assertThat(holds.stream().filter(LockHandle::isHeld).count()).isEqualTo(2000);
      List<KeyValue> after = operator.read("latchkey/n");
      assertThat(after.stream().map(KeyValue::getCreateRevision).toList())
          .isEqualTo(before.stream().map(KeyValue::getCreateRevision).toList());
      assertThat(after.stream().map(KeyValue::getLease).distinct())
          .doesNotContainAnyElementsOf(before.stream().map(KeyValue::getLease).distinct().toList());
      holds.forEach(LockHandle::releaseAsync);
      assertThat(waiter.join().fencingToken()).isGreaterThan(holds.get(0).fencingToken());
    }
  }

  @Test
  void aRenewalInALaterTermWaitsUntilItsKeyIsOnANewLease() {
    Ticket holder = stepped.granted("a");
    KeyValue before = keyOf("a");
    elect();
    stepped.clock.skip(LEASE.dividedBy(2));
    Held move = stepped.calls.nextRequestWith("request_put");

    var renewal = holder.renew().toCompletableFuture();

    move.awaitHeld();
    assertThat(renewal).isNotDone();
    move.deliver();
    assertThat(renewal.join().isGone()).isFalse();
    revoke(before.getLease());
    assertThat(keyOf("a"))
        .returns(before.getCreateRevision(), KeyValue::getCreateRevision)
        .returns(before.getValue(), KeyValue::getValue);
    stepped.assertRenews(holder);
  }

  @Test
  void aKeyThatGoesWithTheOldLeaseDuringItsMoveStaysGone() {
    Ticket holder = stepped.granted("a");
    elect();
    stepped.clock.skip(LEASE.dividedBy(2));
    Held move = stepped.calls.nextRequestWith("request_put");
    var renewal = holder.renew();
    move.awaitHeld();
    revoke(keyOf("a").getLease());

    move.deliver();

    assertThat(join(renewal).isGone()).isTrue();
    assertThat(operator.keys("latchkey/a/")).isEmpty();
  }

  /** The leader that made the grant has the lease in its table, whenever the reply arrives. */
  @Test
  void aLeaseThatWasGrantedJustBeforeAnotherElectionIsReplacedToo() {
    Ticket holder = stepped.granted("a");
    elect();
    stepped.clock.skip(LEASE.dividedBy(4));
    Held grant = stepped.calls.nextRequestWith("TTL:");
    var renewal = holder.renew();
    grant.awaitHeld();
    elect();
    grant.deliver();
    join(renewal);
    long doubtful = keyOf("a").getLease();

    stepped.assertRenews(holder);

    assertThat(keyOf("a").getLease()).isNotEqualTo(doubtful);
  }

  @Test
  void anAmendmentThatArrivesAfterTheMoveDoesNotUndoIt() {
    Ticket holder = stepped.granted("a");
    long old = keyOf("a").getLease();
    Held put = stepped.calls.nextRequestWith("request_put");
    var downgrade = holder.amend(LockMode.SHARED, "");
    put.awaitHeld();
    elect();
    stepped.assertRenews(holder);

    put.deliver();

    join(downgrade);
    revoke(old);
    assertThat(keyOf("a").getValue().toString(UTF_8)).startsWith("latchkey/1 shared ");
  }

  @Test
  void aWaitersKeyThatArrivesAfterTheMoveFollowsIt() {
    Ticket holder = stepped.granted("a");
    long old = keyOf("a").getLease();
    operator.put("latchkey/b/foreign", "");
    Held put = stepped.calls.nextRequestWith("latchkey/b/");
    var outcome = stepped.ticket("b", "").acquire();
    put.awaitHeld();
    elect();
    stepped.assertRenews(holder);

    put.deliver();

    assertThat(join(outcome).kind()).isEqualTo(Outcome.Kind.QUEUED);
    revoke(old);
    assertThat(operator.keys("latchkey/b/")).hasSize(2);
  }

  @Test
  void aPutThatFindsTheOldLeaseGoneCostsNoHold() {
    Ticket holder = stepped.granted("a");
    long old = keyOf("a").getLease();
    Held put = stepped.calls.nextRequestWith("latchkey/b/");
    var outcome = stepped.ticket("b", "").acquire();
    put.awaitHeld();
    elect();
    stepped.assertRenews(holder);
    revoke(old);

    put.deliver();

    assertThat(outcome).failsWithin(PATIENCE);
    stepped.assertRenews(holder);
  }

  @Test
  void theWinnerEndsAClaimThatAnElectionStartedAgain() {
    assertThat(join(stepped.store.claim("job", "winner", DAY))).isTrue();

    assertEndsAfterADay();
  }

  @Test
  void aLoserEndsAClaimWhoseWinnerHasGone() {
    try (LockClient winner = Locks.connect(follower.url())) {
      assertThat(winner.tryClaim("job", DAY)).isTrue();
    }
    assertThat(join(stepped.store.claim("job", "loser", DAY))).isFalse();

    assertEndsAfterADay();
  }

  private void assertEndsAfterADay() {
    await().until(() -> stepped.clock.hasTimerAfter(DAY));
    elect();
    stepped.clock.advance(DAY);
    assertThat(join(stepped.store.claim("job", "early", DAY))).isFalse();

    stepped.clock.advance(DAY.dividedBy(50));

    await().until(() -> operator.keys("latchkey/%meta/claims/").isEmpty());
  }

  /** Returns once the member that the test talks to serves reads in the new term. */
  private void elect() {
    cluster.moveLeader();
    await().ignoreExceptions().until(() -> join(stepped.store.highestToken()) > 0);
  }

  private KeyValue keyOf(String name) {
    return operator.read("latchkey/" + name + "/").get(0);
  }

  private void revoke(long lease) {
    join(operator.client.getLeaseClient().revoke(lease));
  }
}
