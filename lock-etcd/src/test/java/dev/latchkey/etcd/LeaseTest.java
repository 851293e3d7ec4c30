package dev.latchkey.etcd;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.latchkey.LockClient;
import dev.latchkey.LockHandle;
import dev.latchkey.Locks;
import dev.latchkey.LossReason;
import dev.latchkey.tck.fault.FaultProxy;
import dev.latchkey.tck.fault.Link;
import io.etcd.jetcd.KeyValue;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** What etcd's leases, watches and connections can do to a lock. */
class LeaseTest extends OnOneServer {
  @Test
  void asksForASecondMoreThanTheLeaseRoundedUp() {
    connect(server.url(), Locks.builder().lease(Duration.ofMillis(4200))).lock("a").lock();

    assertThat(operator.lengthOf(operator.read("latchkey/a/").get(0).getLease())).isEqualTo(6);
  }

  @Test
  void reportsARevokedLeaseAndGoesOnWithANewOne() {
    LockClient locks = connect(server.url(), Locks.builder().lease(Duration.ofSeconds(6)));
    LockHandle held = locks.fairLock("a").acquireAsync(PATIENCE).join();
    var waiter = locks.fairLock("a").acquireAsync(PATIENCE);
    await().until(() -> operator.keys("latchkey/a/").size() == 2);
    long revoked = operator.read("latchkey/a/").get(0).getLease();

    join(operator.client.getLeaseClient().revoke(revoked));

    assertThat(held.whenLost()).succeedsWithin(PATIENCE).isEqualTo(LossReason.REMOVED);
    assertThat(waiter.join().fencingToken()).isGreaterThan(held.fencingToken());
    assertThat(operator.read("latchkey/a/").get(0).getLease()).isNotEqualTo(revoked);
  }

  @Test
  void tellsAllHoldersOnceAnyCallFindsTheLeaseGone() {
    LockClient locks = connect(server.url(), Locks.builder().lease(Duration.ofMinutes(10)));
    LockHandle held = locks.lock("a").acquireAsync(PATIENCE).join();
    join(operator.client.getLeaseClient().revoke(operator.read("latchkey/a/").get(0).getLease()));

    locks.lock("b").acquire(PATIENCE).close();

    assertThat(held.whenLost()).succeedsWithin(PATIENCE);
  }

  /** The first waiter opens the watch. The second could be granted on the watch's word alone. */
  @Test
  void doesNotGrantAWaiterWhoseKeyWentWithTheHolders() {
    LockClient locks = connect("shop");
    for (String name : List.of("first", "second")) {
      operator.put("shop/" + name + "/foreign", "");
      var waiter = locks.lock(name).acquireAsync(PATIENCE);
      await().until(() -> operator.keys("shop/" + name + "/").size() == 2);

      operator.delete("shop/" + name + "/");

      long token = waiter.join().fencingToken();
      assertThat(operator.read("shop/" + name + "/"))
          .singleElement()
          .returns(token / 64, KeyValue::getCreateRevision);
    }
  }

  @Test
  void findsAReleaseThatWasCompactedAwayWhileItsWatchWasBroken() {
    operator.put("latchkey/a/foreign", "");
    try (FaultProxy proxy = FaultProxy.inFrontOf(server.url());
        LockClient locks = connect(proxy.url(), Locks.builder())) {
      var waiter = locks.lock("a").acquireAsync(PATIENCE);
      await().until(() -> operator.keys("latchkey/a/").size() == 2);
      proxy.cut();
      operator.delete("latchkey/a/foreign");
      join(operator.client.getKVClient().compact(operator.put("later", "")));

      proxy.heal();

      assertThat(waiter).succeedsWithin(PATIENCE);
    }
  }

  @Test
  void sweepsAwayAKeyThatArrivesAfterItsRelease() {
    try (FaultProxy proxy = FaultProxy.inFrontOf(server.url());
        LockClient locks =
            connect(
                proxy.url(),
                Locks.builder().lease(Duration.ofSeconds(8)).storeTimeout(Duration.ofSeconds(1)))) {
      LockHandle kept = locks.lock("kept").acquire(PATIENCE);
      proxy.cut();
      assertThat(locks.lock("late").acquireAsync(Duration.ZERO)).failsWithin(PATIENCE);
      proxy.heal();
      long lease = operator.read("latchkey/kept/").get(0).getLease();

      operator.put("latchkey/late/0123456789abcdef0123-1", "latchkey/1 exclusive ", lease);

      await().until(() -> operator.keys("latchkey/late/").isEmpty());
      kept.close();
    }
  }

  /** So many renewals fall due together that they are answered from one list. */
  @Test
  void findsTheOneRemovedHoldAmongMany() {
    LockClient locks = connect(server.url(), Locks.builder().lease(Duration.ofSeconds(9)));
    var asked = IntStream.range(0, 1000).mapToObj(i -> locks.lock("n" + i).acquireAsync(PATIENCE));
    List<LockHandle> holds = asked.toList().stream().map(CompletableFuture::join).toList();

    operator.delete("latchkey/n900/");

    assertThat(holds.get(900).whenLost()).succeedsWithin(PATIENCE).isEqualTo(LossReason.REMOVED);
    assertThat(holds).filteredOn(LockHandle::isHeld).hasSize(999);
    holds.forEach(LockHandle::releaseAsync);
  }

  @Test
  void spreadsManyKeysOverLeasesThatEndApartAndGivesSpareOnesBack() {
    LockClient locks = connect(server.url(), Locks.builder().lease(Duration.ofSeconds(9)));
    var asked = IntStream.range(0, 1200).mapToObj(i -> locks.lock("n" + i).acquireAsync(PATIENCE));
    List<LockHandle> holds = asked.toList().stream().map(CompletableFuture::join).toList();
    Map<Long, Long> keysByLease =
        operator.read("latchkey/n").stream().collect(groupingBy(KeyValue::getLease, counting()));
    assertThat(keysByLease.values()).containsExactlyInAnyOrder(500L, 500L, 200L);

    join(operator.client.getLeaseClient().revoke(operator.read("latchkey/n0/").get(0).getLease()));

    await().until(() -> holds.stream().filter(LockHandle::isHeld).count() == 700);
    holds.forEach(LockHandle::releaseAsync);
    await()
        .until(
            () ->
                keysByLease.keySet().stream().filter(id -> operator.lengthOf(id) > 0).count() == 1);
  }

  @Test
  void leavesAMemberThatFallsSilent() {
    try (FaultProxy proxy = FaultProxy.inFrontOf(server.url() + "," + server.address());
        LockClient locks =
            connect(proxy.url(), Locks.builder().storeTimeout(Duration.ofSeconds(2)))) {
      LockHandle held = locks.lock("a").acquire(PATIENCE);

      proxy.endpoints().stream()
          .max(Comparator.comparingLong(Link::requestBytes))
          .orElseThrow()
          .silence();

      locks.lock("b").acquire(PATIENCE).close();
      held.close();
      assertThat(operator.keys("latchkey/a/")).isEmpty();
    }
  }
}
