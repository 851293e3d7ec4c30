package dev.latchkey.etcd;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.latchkey.LockClient;
import dev.latchkey.LockHandle;
import dev.latchkey.LockMode;
import dev.latchkey.Locks;
import dev.latchkey.spi.Outcome;
import dev.latchkey.spi.Ticket;
import dev.latchkey.tck.fault.FaultProxy;
import io.etcd.jetcd.Client;
import io.etcd.jetcd.KeyValue;
import java.time.Duration;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** One key serves many requests in turn, and none of them may be taken for another. */
class SlotTest extends OnOneServer {
  @Test
  void usesOneKeyForHoldsInTurnAndTellsThemApart() {
    LockClient locks = connect("latchkey");
    LockHandle first = locks.lock("a").acquire(PATIENCE);
    KeyValue firstKey = keyOf("a");
    String firstId = locks.admin().inspect("a").holders().get(0).id();
    first.close();

    LockHandle second = locks.lock("a").acquire(PATIENCE);

    assertThat(join(store.revoke("a", firstId))).isFalse();
    assertThat(keyOf("a").getKey()).isEqualTo(firstKey.getKey());
    assertThat(second.fencingToken()).isGreaterThan(first.fencingToken());
  }

  @Test
  void neitherARepeatedReleaseNorTheSweepTakesTheNextHoldersKey() {
    try (FaultProxy proxy = FaultProxy.inFrontOf(server.url());
        LockClient locks = sweeping(proxy)) {
      Ticket first = granted("0123456789abcdef0123-1");
      KeyValue firstKey = keyOf("a");
      join(first.release());
      Ticket second = granted("0123456789abcdef0123-2");

      join(first.release());
      awaitSweepOf("latchkey/stray/0", firstKey.getLease());
      awaitSweepOf("latchkey/stray/1", firstKey.getLease());

      assertThat(join(second.renew()).isGone()).isFalse();
      assertThat(keyOf("a").getKey()).isEqualTo(firstKey.getKey());
      assertThat(locks.lock("a").tryLock()).isFalse();
    }
  }

  @Test
  void sweepsAwayAKeyThatIsBackWhileItsSlotIsSpare() {
    try (FaultProxy proxy = FaultProxy.inFrontOf(server.url());
        LockClient locks = sweeping(proxy)) {
      LockHandle held = locks.lock("a").acquire(PATIENCE);
      KeyValue old = keyOf("a");
      held.close();

      awaitSweepOf(old.getKey().toString(UTF_8), old.getLease());
    }
  }

  @Test
  void doesNotTakeAnEarlierReadersKeyForAWritersOwn() {
    LockClient locks = connect("latchkey");
    LockHandle reader = locks.readWriteLock("a").readLock().acquire(PATIENCE);
    KeyValue old = keyOf("a");
    reader.close();
    operator.put(old.getKey().toString(UTF_8), old.getValue().toString(UTF_8), old.getLease());

    locks.lock("a").acquire(PATIENCE);

    assertThat(connect("latchkey").readWriteLock("a").readLock().tryLock()).isFalse();
    assertThat(keyOf("a").getKey()).isNotEqualTo(old.getKey());
  }

  @Test
  void givesUpASlotThatAFailedPutMayStillReach() {
    try (FaultProxy proxy = FaultProxy.inFrontOf(server.url());
        LockClient locks = sweeping(proxy)) {
      Ticket repeated = grantedAfterAFailedPut(proxy, "0123456789abcdef0123-1");
      KeyValue old = keyOf("a");
      join(repeated.release());

      locks.lock("a").acquire(PATIENCE).close();
      granted("0123456789abcdef0123-2");

      assertThat(keyOf("a").getKey()).isNotEqualTo(old.getKey());
    }
  }

  /** etcd rejects a transaction with two puts of one key, whatever their conditions. */
  @Test
  void keepsALateAmendmentApartFromTheNextPutOfItsKey() {
    HeldCalls calls = new HeldCalls();
    var reply = calls.nextReplyWith("latchkey/slow/");
    try (Client etcd = Client.builder().endpoints(server.endpoint()).interceptor(calls).build();
        LockClient locks =
            open(Locks.builder().store(context -> store = EtcdSettings.of(etcd).open(context)))) {
      Ticket first = granted("0123456789abcdef0123-1");
      store
          .ticket(new Asking("0123456789abcdef0123-2", "slow", LockMode.EXCLUSIVE, true, ""))
          .acquire();
      reply.awaitHeld();
      first.amend(LockMode.SHARED, "late");
      join(first.release());
      var next = ticket("0123456789abcdef0123-3").acquire();

      reply.deliver();

      assertThat(join(next).kind()).isEqualTo(Outcome.Kind.GRANTED);
      assertThat(locks.readWriteLock("a").readLock().tryLock()).isFalse();
    }
  }

  /** The amendment times out, and reaches etcd after the downgrade. */
  @Test
  void staysSharedWhenAnAmendmentArrivesAfterTheDowngrade() {
    LockClient locks = connect("latchkey");
    try (SteppedStore stepped = new SteppedStore(server.endpoint())) {
      Ticket holder = stepped.granted("a");
      HeldCalls.Held put = stepped.calls.nextRequestWith("request_put");
      var late = holder.amend(LockMode.EXCLUSIVE, "late");
      put.awaitHeld();
      join(holder.amend(LockMode.SHARED, ""));

      put.deliver();

      join(late);
      assertThat(locks.readWriteLock("a").readLock().tryLock()).isTrue();
    }
  }

  /** The backlog is answered from one list of the lease's keys, which has the new key too. */
  @Test
  void doesNotRenewARemovedHoldWhoseKeyAFailedPutMadeAnew() {
    try (FaultProxy proxy = FaultProxy.inFrontOf(server.url());
        LockClient locks = connect(proxy.url(), Locks.builder())) {
      Ticket other =
          store.ticket(new Asking("0123456789abcdef0123-1", "b", LockMode.EXCLUSIVE, true, ""));
      assertThat(isGranted(other)).isTrue();
      Ticket removed = grantedAfterAFailedPut(proxy, "0123456789abcdef0123-2");
      KeyValue old = keyOf("a");
      assertThat(join(store.revoke("a", "0123456789abcdef0123-2"))).isTrue();
      locks.lock("a").acquire(PATIENCE);
      operator.put(old.getKey().toString(UTF_8), old.getValue().toString(UTF_8), old.getLease());

      proxy.holdReplies();
      IntStream.range(0, 200).forEach(i -> other.renew());
      var renewal = removed.renew();
      proxy.heal();

      assertThat(join(renewal).isGone()).isTrue();
    }
  }

  /** Connects a client and fails one of its writes, after which it sweeps its lease. */
  private LockClient sweeping(FaultProxy proxy) {
    LockClient locks = connect(proxy.url(), Locks.builder().lease(Duration.ofSeconds(8)));
    Ticket failing = ticket("0123456789abcdef0123-0");
    proxy.cut();
    assertThat(failing.acquire()).failsWithin(PATIENCE);
    proxy.heal();
    await().ignoreExceptions().until(() -> join(failing.release()) != null);
    return locks;
  }

  private Ticket ticket(String id) {
    return store.ticket(new Asking(id, "a", LockMode.EXCLUSIVE, true, ""));
  }

  private Ticket granted(String id) {
    Ticket ticket = ticket(id);
    assertThat(isGranted(ticket)).isTrue();
    return ticket;
  }

  private Ticket grantedAfterAFailedPut(FaultProxy proxy, String id) {
    Ticket ticket = ticket(id);
    proxy.cut();
    assertThat(ticket.acquire()).failsWithin(PATIENCE);
    proxy.heal();
    await().ignoreExceptions().until(() -> isGranted(ticket));
    return ticket;
  }

  private static boolean isGranted(Ticket ticket) {
    return join(ticket.acquire()).kind() == Outcome.Kind.GRANTED;
  }

  private static KeyValue keyOf(String name) {
    return assertThat(operator.read("latchkey/" + name + "/")).singleElement().actual();
  }

  private static void awaitSweepOf(String key, long lease) {
    operator.put(key, "", lease);
    await().untilAsserted(() -> assertThat(operator.keys(key)).isEmpty());
  }
}
