package dev.latchkey.acceptance.setups;

import static dev.latchkey.acceptance.setups.Store.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.latchkey.LockClient;
import dev.latchkey.LockHandle;
import dev.latchkey.Locks;
import dev.latchkey.Participant;
import dev.latchkey.servers.RedisServer;
import dev.latchkey.servers.SingleServer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * On each store that wakes waiters, a waiter gets back a grant that would be retained for an hour.
 */
@Execution(ExecutionMode.CONCURRENT)
class RetentionTest {
  static Stream<Store> storesThatWake() {
    return Stream.of(
            Store.REDIS, Store.ZOOKEEPER, Store.ETCD, Store.CONSUL, Store.POSTGRESQL, Store.MONGODB)
        .filter(Store::isInstalled);
  }

  @ParameterizedTest
  @MethodSource("storesThatWake")
  void aWaiterRecallsTheGrant(Store store) {
    try (SingleServer<?> server = store.newServer()) {
      assertRecalls(server.start().url());
    }
  }

  @Test
  void aWaiterRecallsTheGrantOnRedlock() {
    try (RedisServer a = new RedisServer().start();
        RedisServer b = new RedisServer().start();
        RedisServer c = new RedisServer().start()) {
      assertRecalls("redlock://" + a.address() + "," + b.address() + "," + c.address());
    }
  }

  private static void assertRecalls(String url) {
    try (LockClient keeper = Locks.connect(Store.withOptions(url, "Retain=1h"));
        LockClient other = Locks.connect(url)) {
      // It arrives before the first release, while the client has yet to watch for anybody.
      LockHandle held = keeper.lock("early").acquire(PATIENCE);
      var early = other.lock("early").acquireAsync(PATIENCE);
      await().atMost(PATIENCE).until(() -> other.admin().inspect("early").waiterCount() == 1);
      held.close();
      assertThat(early).succeedsWithin(PATIENCE);
      early.join().close();

      long first = keeper.lock("late").call(PATIENCE, LockHandle::fencingToken);
      await()
          .atMost(PATIENCE)
          .until(
              () ->
                  other.admin().inspect("late").holders().stream()
                      .anyMatch(Participant::isRetained));
      long second = keeper.lock("late").call(PATIENCE, LockHandle::fencingToken);
      assertThat(second).isEqualTo(first + 1);
      assertThat(
              other
                  .fairLock("late")
                  .<Long, RuntimeException>call(PATIENCE, LockHandle::fencingToken))
          .isGreaterThan(second);
    }
  }
}
