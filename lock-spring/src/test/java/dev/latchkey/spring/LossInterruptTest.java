package dev.latchkey.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.latchkey.LockHandle;
import dev.latchkey.LockLostException;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.springframework.transaction.annotation.Transactional;

class LossInterruptTest {
  @AutoClose final TestApp app = new TestApp();

  static class Worker {
    @Locked(name = "a", interruptOnLoss = true)
    @Transactional
    Object run(Callable<?> body) throws Exception {
      return body.call();
    }
  }

  @Test
  void aLossInterruptsTheBodyRollsBackAndLeavesNoFlag() {
    Database.setStock(1);
    Worker worker = app.start(Worker.class, Database.class);
    Throwable failure =
        catchThrowable(
            () ->
                worker.run(
                    () -> {
                      Database.sellOne();
                      LockHandle held = CurrentLock.handle();
                      CompletableFuture.runAsync(() -> app.lose(held));
                      new CountDownLatch(1).await();
                      return null;
                    }));
    assertThat(failure).isInstanceOf(LockLostException.class);
    assertThat(failure.getSuppressed()).hasAtLeastOneElementOfType(InterruptedException.class);
    assertThat(Thread.interrupted()).isFalse();
    assertThat(Database.stock()).isOne();
  }

  @Test
  void aLossAfterTheBodyInterruptsNothing() {
    Worker worker = app.start(Worker.class, Database.class);
    assertThatThrownBy(
            () ->
                worker.run(
                    () -> {
                      LockHandle held = CurrentLock.handle();
                      Database.beforeCommit(
                          () -> {
                            app.lose(held);
                            TestApp.eventually(() -> !app.events.losses.isEmpty());
                          });
                      return null;
                    }))
        .isInstanceOf(LockLostException.class);
    assertThat(Thread.interrupted()).isFalse();
  }
}
