package dev.latchkey.redis;

import static dev.latchkey.redis.Fixtures.LONG;
import static dev.latchkey.redis.Fixtures.awaitRenewal;
import static dev.latchkey.redis.Fixtures.awaitWaiters;
import static dev.latchkey.redis.Fixtures.connect;
import static dev.latchkey.redis.Fixtures.isBusy;
import static dev.latchkey.redis.Fixtures.result;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.latchkey.LockClient;
import dev.latchkey.LockHandle;
import dev.latchkey.LossReason;
import dev.latchkey.servers.RedisServer;
import dev.latchkey.tck.fault.FaultProxy;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** What a client mends by itself. A restart from a snapshot loses writes as a failover does. */
class RecoveryTest {
  @AutoClose private final RedisServer server = new RedisServer().start();

  private final String url = server.url() + "?lease=10m";

  @Test
  void requestsThatComeBackAreRemovedAndThoseInUseStay() {
    try (LockClient locks = connect(url);
        LockClient other = connect(url)) {
      LockHandle writer = locks.lock("written").acquire(LONG);
      LockHandle reader = result(locks.readWriteLock("read").readLock().acquireAsync(LONG));
      LockHandle kept = result(locks.readWriteLock("read").readLock().acquireAsync(LONG));
      LockHandle others = other.lock("awaited").acquire(LONG);
      var abandoned = locks.lock("awaited").acquireAsync(LONG);
      awaitWaiters(other, "awaited", 1);
      server.command("SAVE");
      writer.close();
      reader.close();
      abandoned.cancel(false);
      awaitWaiters(other, "awaited", 0);

      restart();

      await()
          .atMost(LONG)
          .ignoreExceptions()
          .untilAsserted(
              () -> {
                assertThat(other.admin().inspect("written").holders()).isEmpty();
                assertThat(other.admin().inspect("read").holders()).hasSize(1);
                assertThat(other.admin().inspect("awaited").waiterCount()).isZero();
              });
      kept.close();
      others.close();
      assertThat(kept.whenLost().toCompletableFuture()).isNotDone();
      assertThat(isBusy(other, "read")).isFalse();
    }
  }

  @Test
  void aNameIsFoundEvenIfTooManyWereReleasedAfterIt() {
    try (LockClient locks = connect(url)) {
      LockHandle held = locks.lock("early").acquire(LONG);
      server.command("SAVE");
      held.close();
      result(
          CompletableFuture.allOf(
              IntStream.range(0, 16_384)
                  .mapToObj(i -> locks.lock("n" + i).acquireAsync(LONG))
                  .map(request -> request.thenCompose(LockHandle::releaseAsync))
                  .toArray(CompletableFuture<?>[]::new)));

      restart();

      await().atMost(LONG).until(() -> server.command("GET", "latchkey:early") == null);
    }
  }

  @Test
  void aHolderLearnsOfItsLossLongBeforeItsNextRenewal() {
    try (LockClient locks = connect(url)) {
      LockHandle held = locks.lock("forgotten").acquire(LONG);

      restart();

      assertThat(result(held.whenLost())).isEqualTo(LossReason.REMOVED);
    }
  }

  @Test
  void aHoldOutlastsAConnectionThatGoesSilent() {
    try (FaultProxy proxy = FaultProxy.inFrontOf(server.url());
        LockClient locks = connect(proxy.url() + "?lease=3s")) {
      LockHandle held = locks.lock("quiet").acquire(LONG);
      awaitRenewal(server, "latchkey:quiet");

      proxy.silenceOpenConnections();

      await().during(Duration.ofSeconds(4)).atMost(Duration.ofSeconds(6)).until(held::isHeld);
    }
  }

  @Test
  void aSlowConnectionKeepsItsReplies() {
    try (FaultProxy proxy = FaultProxy.inFrontOf(server.url());
        LockClient locks = connect(proxy.url() + "?lease=1s&storeTimeout=20s")) {
      proxy.delay(Duration.ofMillis(300));

      // An inspection is not tried again, so it would fail if its connection were replaced.
      assertThat(locks.admin().inspect("slow").holders()).isEmpty();
    }
  }

  private void restart() {
    server.kill();
    server.start();
  }
}
