package dev.latchkey.redis;

import static dev.latchkey.redis.Fixtures.LONG;
import static dev.latchkey.redis.Fixtures.awaitWaiters;
import static dev.latchkey.redis.Fixtures.connect;
import static dev.latchkey.redis.Fixtures.isBusy;
import static dev.latchkey.redis.Fixtures.result;
import static dev.latchkey.redis.Fixtures.use;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.latchkey.DistributedLock;
import dev.latchkey.LockClient;
import dev.latchkey.LockHandle;
import dev.latchkey.LockLostException;
import dev.latchkey.LockUnavailableException;
import dev.latchkey.Participant;
import dev.latchkey.servers.RedisServer;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Beside clients that take a key with SET NX PX, and delete it if it still has their value. */
class PlainClientsTest {
  private static final String COMPARE_AND_DELETE =
      "if redis.call('GET', KEYS[1]) == ARGV[1] then return redis.call('DEL', KEYS[1]) end return 0";
  private static final long POLL_NANOS = 5_000_000;

  @AutoClose private static final RedisServer SERVER = new RedisServer().start();

  @AutoClose private final LockClient locks = connect(SERVER.url() + "?namespace=");

  @Test
  void waitsForAPlainHolder() {
    assertThat(take("waits", "go-service")).isTrue();
    assertThat(isBusy(locks, "waits")).isTrue();
    var waiter = locks.lock("waits").acquireAsync(LONG);
    awaitWaiters(locks, "waits", 1);

    assertThat(release("waits", "go-service")).isTrue();

    result(waiter).close();
  }

  @Test
  void writersAndReadersBothKeepAPlainClientOut() {
    var both = locks.readWriteLock("kept");
    for (DistributedLock lock : List.of(both.writeLock(), both.readLock())) {
      try (LockHandle held = lock.acquire(LONG)) {
        assertThat(take("kept", "go-service")).isFalse();
        assertThat(release("kept", "go-service")).isFalse();
      }
      assertThat(take("kept", "go-service")).isTrue();
      assertThat(release("kept", "go-service")).isTrue();
    }
  }

  @Test
  void aLateReleaseLeavesAPlainHolderAlone() {
    LockHandle held = locks.lock("late").acquire(LONG);
    SERVER.command("DEL", "late");
    take("late", "go-service");

    assertThatThrownBy(held::close).isInstanceOf(LockLostException.class);

    assertThat(SERVER.command("GET", "late")).isEqualTo("go-service");
  }

  @Test
  void neitherSideStarves() {
    try (LockClient second = connect(SERVER.url() + "?namespace=")) {
      new Contest().clients("hot", locks, second).side(List.of(poller("hot"), poller("hot"))).run();
    }
  }

  @Test
  void theDefaultNamespaceIsLeftFreeForNobody() {
    try (LockClient alone = connect(SERVER.url())) {
      for (int holds = 0; holds < 20; holds++) {
        try (LockHandle held = alone.lock("lone").acquire(Duration.ofSeconds(30))) {
          LockSupport.parkNanos(3_000_000);
        }
        assertThat(SERVER.command("EXISTS", "latchkey/v1/requests/latchkey:lone"))
            .as("a record that times gaps")
            .isEqualTo(0L);
      }
    }
  }

  @Test
  void anOperatorSeesAndRevokesAPlainHolder() {
    take("seen", "python-worker-7");

    Participant holder = locks.admin().list("seen").findFirst().orElseThrow().holders().get(0);

    assertThat(holder.isForeign()).isTrue();
    assertThat(holder.owner()).contains("python-worker-7");
    assertThat(holder.token()).isEmpty();
    assertThat(holder.timeLeft()).isPresent();
    SERVER.command("SET", "seen", "python-worker-8");
    assertThat(locks.admin().revoke("seen", holder.id())).isFalse();
    Participant next = locks.admin().inspect("seen").holders().get(0);
    assertThat(locks.admin().revoke("seen", next.id())).isTrue();
    assertThat(isBusy(locks, "seen")).isFalse();
  }

  @Test
  void dataThatIsNoLockIsRefusedAndLeftAlone() {
    SERVER.command("RPUSH", "orders", "1001");
    SERVER.command("HSET", "rlock", "client:1", "1");

    assertThatThrownBy(() -> use(locks, "orders"))
        .isInstanceOf(LockUnavailableException.class)
        .hasMessageContaining("holds a list");
    assertThatThrownBy(() -> use(locks, "rlock")).hasMessageContaining("compat=redisson");
    assertThatThrownBy(() -> use(locks, "latchkey/v1/tokens/"))
        .hasMessageContaining("must not start with");
    assertThat(SERVER.command("LLEN", "orders")).isEqualTo(1L);
  }

  private static Consumer<Runnable> poller(String key) {
    return section -> {
      String value = UUID.randomUUID().toString();
      if (take(key, value)) {
        section.run();
        assertThat(release(key, value)).isTrue();
      } else {
        LockSupport.parkNanos(POLL_NANOS);
      }
    };
  }

  private static boolean take(String key, String value) {
    return SERVER.command("SET", key, value, "NX", "PX", "600000") != null;
  }

  private static boolean release(String key, String value) {
    return SERVER.command("EVAL", COMPARE_AND_DELETE, "1", key, value).equals(1L);
  }
}
