package dev.latchkey.etcd;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.latchkey.DistributedLock;
import dev.latchkey.LockClient;
import dev.latchkey.LockHandle;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** A client's only waiter reads just the part of a long queue that concerns it. */
class LongQueueTest extends OnOneServer {
  @Test
  void aReaderWaitsForAWriterThatIsFarAhead() {
    LockClient others = connect("shop");
    LockHandle writer = others.fairLock("a").acquire(PATIENCE);
    queueUp(others, others.readWriteLock("a").readLock(), 30);
    DistributedLock lone = connect("shop").readWriteLock("a").readLock();

    assertThat(lone.tryAcquire(Duration.ZERO)).isEmpty();
    CompletableFuture<LockHandle> reader = queueUp(others, lone, 1).get(0);
    assertThat(reader).isNotDone();
    writer.close();

    assertThat(join(reader).fencingToken()).isGreaterThan(writer.fencingToken());
  }

  @Test
  void aWriterWaitsWhenAllThatItHasSeenOfTheQueueIsGone() {
    LockClient others = connect("shop");
    LockHandle holder = others.fairLock("a").acquire(PATIENCE);
    List<CompletableFuture<LockHandle>> between = queueUp(others, others.fairLock("a"), 30);
    CompletableFuture<LockHandle> lone = queueUp(others, connect("shop").lock("a"), 1).get(0);

    between.forEach(waiter -> waiter.cancel(false));

    await().until(() -> others.admin().inspect("a").waiterCount() == 1);
    await().during(Duration.ofMillis(500)).until(() -> !lone.isDone());
    holder.close();
    assertThat(join(lone).fencingToken()).isGreaterThan(holder.fencingToken());
  }

  private static List<CompletableFuture<LockHandle>> queueUp(
      LockClient operator, DistributedLock lock, int count) {
    int before = operator.admin().inspect("a").waiterCount();
    List<CompletableFuture<LockHandle>> waiters =
        Stream.generate(() -> lock.acquireAsync(PATIENCE)).limit(count).toList();
    await().until(() -> operator.admin().inspect("a").waiterCount() == before + count);
    return waiters;
  }
}
