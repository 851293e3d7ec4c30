package dev.latchkey.internal.record;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.latchkey.spi.record.DriverThreads;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** The threads are real, and the time in which calls grow old is the fake store's. */
class DriverThreadsTest {
  private final FakeStore store = new FakeStore();
  private final FakeClient context = store.client();
  private final DriverThreads threads = new DriverThreads("test", 2, context);
  private final CountDownLatch gate = new CountDownLatch(1);

  @AfterEach
  void close() {
    threads.close();
  }

  @Test
  void aFreeThreadIsUsedBeforeAnotherStarts() throws Exception {
    Thread first = get(threads.call(Thread::currentThread));
    await().until(() -> first.getState() == Thread.State.WAITING);

    assertThat(get(threads.call(Thread::currentThread))).isSameAs(first);
    assertThat(first.isDaemon()).isTrue();
  }

  @Test
  void aCallThatThrowsOrInterruptsItselfCostsNoThread() throws Exception {
    for (int i = 0; i < 4; i++) {
      CompletionStage<?> failing =
          threads.call(
              () -> {
                Thread.currentThread().interrupt();
                throw new IOException("Broken pipe");
              });
      assertThatThrownBy(() -> get(failing)).hasCauseInstanceOf(IOException.class);
    }

    assertThat(get(threads.call(Thread::interrupted))).isFalse();
  }

  @Test
  void aCallThatHasWaitedPastTheStoreTimeoutIsNotRun() throws Exception {
    occupyBoth();
    AtomicBoolean ran = new AtomicBoolean();
    CompletionStage<Boolean> old = threads.call(() -> ran.getAndSet(true));
    store.pass(context.storeTimeout().plus(Duration.ofMillis(1)));
    CompletionStage<String> recent = threads.call(() -> "ran");
    gate.countDown();

    assertThatThrownBy(() -> get(old)).hasCauseInstanceOf(TimeoutException.class);
    assertThat(get(recent)).isEqualTo("ran");
    assertThat(ran).isFalse();
  }

  @Test
  void closingEndsEveryCallAndEveryThread() throws Exception {
    Thread thread = get(threads.call(Thread::currentThread));
    List<CompletionStage<Boolean>> running = occupyBoth();
    CompletionStage<String> queued = threads.call(() -> "ran");
    threads.close();

    assertThat(thread.isAlive()).isFalse();
    for (CompletionStage<Boolean> call : running) {
      assertThatThrownBy(() -> get(call)).hasCauseInstanceOf(InterruptedException.class);
    }
    for (CompletionStage<String> call : List.of(queued, threads.call(() -> "ran"))) {
      assertThatThrownBy(() -> get(call)).hasCauseInstanceOf(RejectedExecutionException.class);
    }
  }

  private List<CompletionStage<Boolean>> occupyBoth() throws InterruptedException {
    CountDownLatch started = new CountDownLatch(2);
    List<CompletionStage<Boolean>> calls = List.of(waitAtGate(started), waitAtGate(started));
    assertThat(started.await(30, SECONDS)).isTrue();
    return calls;
  }

  private CompletionStage<Boolean> waitAtGate(CountDownLatch started) {
    return threads.call(
        () -> {
          started.countDown();
          return gate.await(30, SECONDS);
        });
  }

  private static <T> T get(CompletionStage<T> stage) throws Exception {
    return stage.toCompletableFuture().get(30, SECONDS);
  }
}
