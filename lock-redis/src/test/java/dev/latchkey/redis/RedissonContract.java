package dev.latchkey.redis;

import static dev.latchkey.redis.Fixtures.LONG;
import static dev.latchkey.redis.Fixtures.awaitWaiters;
import static dev.latchkey.redis.Fixtures.builder;
import static dev.latchkey.redis.Fixtures.connect;
import static dev.latchkey.redis.Fixtures.isBusy;
import static dev.latchkey.redis.Fixtures.result;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.latchkey.LockClient;
import dev.latchkey.LockHandle;
import dev.latchkey.LockMode;
import dev.latchkey.Participant;
import dev.latchkey.StaleTokenException;
import dev.latchkey.servers.RedisServer;
import dev.latchkey.spi.Outcome;
import dev.latchkey.spi.Request;
import dev.latchkey.spi.Ticket;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.redisson.api.RLock;
import org.redisson.api.RedissonClient;

/** What holds beside a real Redisson client, on one node and on a Cluster. */
interface RedissonContract {
  String url();

  List<RedisServer> servers();

  RedissonClient redisson();

  /** The lease is so long that only a message can end the wait of an RLock in time. */
  private LockClient compatible() {
    return connect(url() + "?compat=redisson&namespace=&lease=10m");
  }

  @ParameterizedTest
  @ValueSource(strings = {"plain", "with{a}tag"})
  default void aReleaseWakesAnRLock(String name) {
    RLock theirs = redisson().getLock(name);
    try (LockClient locks = compatible()) {
      LockHandle held = locks.lock(name).acquire(LONG);
      assertThat(theirs.tryLock()).isFalse();
      var waiter = theirs.lockAsync(1);
      await().atMost(LONG).until(() -> subscribers(name) > 0);

      held.close();

      result(waiter);
      assertThat(isBusy(locks, name)).isTrue();
      result(theirs.unlockAsync(1));
      assertThat(isBusy(locks, name)).isFalse();
    }
  }

  /** Drives a ticket by hand, since the engine would also find the lock free by polling. */
  @Test
  default void anRLocksReleaseWakesAWaiter() throws Exception {
    RLock theirs = redisson().getLock("woken");
    theirs.lock();
    try (var open = OpenStore.at(url() + "?compat=redisson", "")) {
      var request = new Waiter("woken", new Semaphore(0));
      Ticket ticket = open.store().ticket(request);
      assertThat(result(ticket.acquire()).kind()).isEqualTo(Outcome.Kind.QUEUED);
      assertThat(request.awaitWake()).as("woken by the subscription").isTrue();

      theirs.unlock();

      assertThat(request.awaitWake()).as("woken by the release").isTrue();
      await().atMost(LONG).until(() -> result(ticket.acquire()).kind() == Outcome.Kind.GRANTED);
      assertThat(theirs.tryLock()).isFalse();
      result(ticket.release());
      await().atMost(LONG).until(() -> subscribers("woken") == 0);
    }
  }

  @Test
  default void neitherLatchkeyNorRedissonStarves() {
    Consumer<Runnable> theirs = Contest.under(redisson().getLock("contested"));
    try (LockClient one = compatible();
        LockClient other = compatible()) {
      new Contest().clients("contested", one, other).side(List.of(theirs, theirs)).run();
    }
  }

  @Test
  default void readersKeepAnRLockOut() {
    try (LockClient locks = compatible();
        LockHandle held = locks.readWriteLock("read").readLock().acquire(LONG)) {
      assertThat(redisson().getLock("read").tryLock()).isFalse();
    }
  }

  @Test
  default void anOperatorSeesAndRevokesAnRLock() {
    RLock theirs = redisson().getLock("revoked");
    theirs.lock(10, TimeUnit.MINUTES);
    try (LockClient locks = compatible()) {
      Participant holder = locks.admin().inspect("revoked").holders().get(0);

      assertThat(holder.isForeign()).isTrue();
      assertThat(holder.owner().orElseThrow()).startsWith(redisson().getId());
      assertThat(locks.admin().revoke("revoked", holder.id())).isTrue();
      assertThat(theirs.isLocked()).isFalse();
    }
  }

  @Test
  default void aBorrowedClientSharesLocksWithAUrlAndStaysOpen() {
    try (LockClient borrowing = builder().store(RedisSettings.of(redisson())).build();
        LockClient direct = connect(url())) {
      LockHandle held = direct.lock("borrowed").acquire(LONG);
      var waiter = borrowing.lock("borrowed").acquireAsync(LONG);
      awaitWaiters(direct, "borrowed", 1);
      held.close();
      assertThat(result(waiter).fencingToken()).isGreaterThan(held.fencingToken());
      assertThat(isBusy(direct, "borrowed")).isTrue();
    }
    assertThat(redisson().getAtomicLong("still open").incrementAndGet()).isEqualTo(1);
  }

  @ParameterizedTest
  @ValueSource(strings = {"stock", "{stock}:eu", "st}ock", "st{}ock"})
  default void theFenceRefusesAnOlderToken(String key) {
    RedisFence fence = RedisFence.on(redisson());
    assertThat(fence.recordedToken(key)).isEmpty();
    assertThat(fence.execute(key, 9, "GET")).isNull();
    assertThat(fence.execute(key, 9, "SET", "5")).isEqualTo("OK");
    assertThat(fence.execute(key, 10, "DECRBY", "1")).isEqualTo(4L);

    assertThatThrownBy(() -> fence.execute(key, 9, "DECRBY", "1"))
        .isInstanceOf(StaleTokenException.class)
        .hasMessageContainingAll("Token 9 ", "with token 10");

    assertThat(fence.recordedToken(key)).hasValue(10);
    assertThat(fence.execute(key, 10, "GET")).isEqualTo("4");
    assertThat(fence.execute(key, 10, "incrby", "9007199254740989"))
        .isEqualTo(9_007_199_254_740_993L);
  }

  /** Returns how many connections listen for the release of an RLock, in either way. */
  private long subscribers(String name) {
    String channel = "redisson_lock__channel:" + (name.contains("{") ? name : "{" + name + "}");
    return Stream.of("NUMSUB", "SHARDNUMSUB")
        .flatMap(kind -> servers().stream().map(server -> server.command("PUBSUB", kind, channel)))
        .mapToLong(reply -> (Long) ((List<?>) reply).get(1))
        .sum();
  }

  record Waiter(String name, Semaphore wakes) implements Request {
    @Override
    public String id() {
      return "0123456789abcdef0123-1";
    }

    @Override
    public LockMode mode() {
      return LockMode.EXCLUSIVE;
    }

    @Override
    public boolean mayQueue() {
      return true;
    }

    @Override
    public String description() {
      return "host=test";
    }

    @Override
    public void wake() {
      wakes.release();
    }

    boolean awaitWake() throws InterruptedException {
      return wakes.tryAcquire(LONG.toSeconds(), TimeUnit.SECONDS);
    }
  }
}
