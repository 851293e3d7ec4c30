package dev.latchkey.zookeeper;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.latchkey.DistributedLock;
import dev.latchkey.LockClient;
import dev.latchkey.LockHandle;
import dev.latchkey.Locks;
import dev.latchkey.Participant;
import dev.latchkey.tck.fault.FaultProxy;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.stream.IntStream;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.framework.api.ACLProvider;
import org.apache.curator.framework.recipes.locks.InterProcessMutex;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.ZooDefs;
import org.apache.zookeeper.data.ACL;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Latchkey beside Curator's mutex, and on the application's Curator client. */
class CuratorTest extends OnOneServer {
  private static final int TURNS = 25;

  private final ExecutorService threads = Executors.newCachedThreadPool();

  @AfterEach
  void stopThreads() {
    threads.shutdownNow();
  }

  @Test
  void waitsForCuratorsMutex() throws Exception {
    InterProcessMutex mutex = new InterProcessMutex(operator.curator, "/orders");
    LockClient locks = connect("");
    mutex.acquire();
    assertThat(locks.lock("orders").tryAcquire(Duration.ZERO)).isEmpty();
    assertThat(locks.readWriteLock("orders").readLock().tryAcquire(Duration.ZERO)).isEmpty();
    var waiter = locks.lock("orders").acquireAsync(PATIENCE);
    await().until(() -> operator.children("/orders").size() == 2);
    assertThat(waiter).isNotDone();

    mutex.release();

    assertThat(waiter).succeedsWithin(PATIENCE);
  }

  @Test
  void keepsCuratorsMutexWaiting() throws Exception {
    InterProcessMutex mutex = new InterProcessMutex(operator.curator, "/shop/a%2Fb");
    LockClient locks = connect("shop");
    for (DistributedLock lock : List.of(locks.lock("a/b"), locks.readWriteLock("a/b").readLock())) {
      LockHandle held = lock.acquire(PATIENCE);
      assertThat(mutex.acquire(0, MILLISECONDS)).isFalse();
      Future<?> waiter = threads.submit(() -> under(mutex, () -> 0));
      await().until(() -> locks.admin().inspect("a/b").waiterCount() == 1);
      assertThat(waiter).isNotDone();

      held.close();

      assertThat(waiter).succeedsWithin(PATIENCE);
    }
  }

  /** Each thread goes on until all have had their turns, so one that is starved fails the test. */
  @Test
  void sharesAHotLockWithCuratorsMutex() throws Exception {
    LockClient locks = connect("shop");
    InterProcessMutex mutex = new InterProcessMutex(operator.curator, "/shop/hot");
    AtomicIntegerArray turns = new AtomicIntegerArray(6);
    AtomicInteger inside = new AtomicInteger();
    List<Callable<Object>> contenders =
        IntStream.range(0, turns.length())
            .<Callable<Object>>mapToObj(
                thread ->
                    () -> {
                      Callable<Integer> turn =
                          () -> {
                            assertThat(inside.incrementAndGet()).isOne();
                            Thread.sleep(1);
                            inside.decrementAndGet();
                            return turns.incrementAndGet(thread);
                          };
                      while (IntStream.range(0, 6).anyMatch(i -> turns.get(i) < TURNS)) {
                        int unused =
                            thread < 2
                                ? under(mutex, turn)
                                : locks.lock("hot").call(PATIENCE, held -> turn.call());
                      }
                      return null;
                    })
            .toList();

    for (Future<Object> contender : threads.invokeAll(contenders, 60, SECONDS)) {
      contender.get();
    }
  }

  @Test
  void showsAndRevokesAForeignHolder() throws Exception {
    var client = Operator.clientOf(address).defaultData("10.1.2.3".getBytes(UTF_8));
    new InterProcessMutex(closeLater(new Operator(client)).curator, "/shop/orders").acquire();
    LockClient locks = connect("shop");

    Participant holder = locks.admin().list("").findAny().orElseThrow().holders().get(0);

    assertThat(holder.isForeign()).isTrue();
    assertThat(holder.owner()).contains("10.1.2.3");
    assertThat(holder.token()).isEmpty();
    assertThat(operator.children("/shop/orders")).containsExactly(holder.id());
    assertThat(locks.admin().revoke("orders", holder.id())).isTrue();
    assertThat(locks.lock("orders").tryAcquire(Duration.ZERO)).isPresent();
  }

  @Test
  void worksInsideABorrowedClientAndLeavesItOpen() throws Exception {
    operator.create("/chroot", "", CreateMode.PERSISTENT);
    List<ACL> acl =
        List.of(new ACL(ZooDefs.Perms.ALL - ZooDefs.Perms.ADMIN, ZooDefs.Ids.ANYONE_ID_UNSAFE));
    CuratorFramework curator =
        borrow(Operator.clientOf(address + "/chroot").namespace("app").aclProvider(always(acl)));
    LockClient locks = open(Locks.builder().store(ZooKeeperSettings.of(curator)));
    LockHandle first = locks.fairLock("a").acquireAsync(PATIENCE).join();
    var second = locks.fairLock("a").acquireAsync(PATIENCE);
    await().until(() -> operator.children("/chroot/app/latchkey/a").size() == 2);
    assertThat(operator.curator.getACL().forPath("/chroot/app/latchkey/a")).isEqualTo(acl);
    first.close();
    assertThat(second.join().fencingToken()).isGreaterThan(first.fencingToken());
    assertThat(locks.tryClaim("a", Duration.ofHours(1))).isTrue();

    locks.close();

    await().until(() -> operator.children("/chroot/app/latchkey/a").isEmpty());
    assertThat(curator.getChildren().forPath("/latchkey")).contains("%claims");
  }

  @Test
  void followsABorrowedClientToItsNextSession() throws Exception {
    CuratorFramework curator = borrow(Operator.clientOf(address).sessionTimeoutMs(3000));
    LockClient locks = open(Locks.builder().store(ZooKeeperSettings.of(curator)));
    LockHandle held = locks.lock("a").acquireAsync(PATIENCE).join();

    curator.getZookeeperClient().getZooKeeper().getTestable().injectSessionExpiration();

    assertThat(held.whenLost()).succeedsWithin(PATIENCE);
    assertThat(locks.lock("a").acquire(PATIENCE).fencingToken()).isGreaterThan(held.fencingToken());
  }

  @Test
  void endsItsHoldsWhenTheApplicationClosesItsClient() {
    CuratorFramework curator = borrow(Operator.clientOf(address));
    LockClient locks = open(Locks.builder().store(ZooKeeperSettings.of(curator)));
    LockHandle held = locks.lock("a").acquireAsync(PATIENCE).join();

    curator.close();

    // The first renewal would come after 13 s.
    assertThat(held.whenLost()).succeedsWithin(Duration.ofSeconds(8));
  }

  @Test
  void removesItsNodesFromABorrowedSessionEvenAfterItWasClosed() throws Exception {
    FaultProxy proxy = closeLater(FaultProxy.inFrontOf(server.url()));
    CuratorFramework curator =
        borrow(Operator.clientOf(proxy.url().replace("zookeeper://", ""))).usingNamespace("app");
    LockClient locks = open(Locks.builder().store(ZooKeeperSettings.of(curator)));
    locks.lock("a").acquire(PATIENCE);
    long session = curator.getZookeeperClient().getZooKeeper().getSessionId();
    proxy.cut();
    locks.close();
    assertThat(operator.children("/app/latchkey/a")).hasSize(1);

    proxy.heal();

    await().until(() -> operator.children("/app/latchkey/a").isEmpty());
    assertThat(curator.getZookeeperClient().getZooKeeper().getSessionId()).isEqualTo(session);
  }

  @Test
  void refusesAClientThatIsNotStarted() {
    CuratorFramework curator = closeLater(Operator.clientOf(address).build());

    assertThatThrownBy(() -> Locks.builder().store(ZooKeeperSettings.of(curator)).build())
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining("must be started");
  }

  private static int under(InterProcessMutex mutex, Callable<Integer> task) throws Exception {
    mutex.acquire();
    try {
      return task.call();
    } finally {
      mutex.release();
    }
  }

  private static ACLProvider always(List<ACL> acl) {
    return new ACLProvider() {
      @Override
      public List<ACL> getDefaultAcl() {
        return acl;
      }

      @Override
      public List<ACL> getAclForPath(String path) {
        return acl;
      }
    };
  }
}
