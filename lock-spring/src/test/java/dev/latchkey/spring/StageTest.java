package dev.latchkey.spring;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;
import static org.assertj.core.api.Assertions.assertThat;

import dev.latchkey.LockBusyException;
import dev.latchkey.LockHandle;
import dev.latchkey.LockLostException;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import org.aspectj.lang.ProceedingJoinPoint;
import org.aspectj.lang.annotation.Around;
import org.aspectj.lang.annotation.Aspect;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.EnableAspectJAutoProxy;
import org.springframework.core.task.SimpleAsyncTaskExecutor;
import org.springframework.scheduling.annotation.Async;
import org.springframework.scheduling.annotation.EnableAsync;

class StageTest {
  @AutoClose final TestApp app = new TestApp();
  private final CompletableFuture<String> work = new CompletableFuture<>();
  private final CompletableFuture<LockHandle> started = new CompletableFuture<>();

  static class Shop {
    @Locked(name = "a", waitFor = "1m")
    CompletableFuture<String> run(Supplier<CompletableFuture<String>> body) {
      return body.get();
    }

    @Locked(name = "a", skipIfBusy = true)
    CompletionStage<String> maybe() {
      return completedFuture("ran");
    }

    @Locked(name = "a", waitFor = "0")
    CompletionStage<String> now() {
      return completedFuture("ran");
    }

    @Async
    @Locked(name = "a", waitFor = "1m")
    CompletableFuture<String> thread() {
      return completedFuture(Thread.currentThread().getName());
    }
  }

  @EnableAsync
  static class Background {
    @Bean
    Executor taskExecutor() {
      return new SimpleAsyncTaskExecutor("background-");
    }
  }

  @Aspect
  @EnableAspectJAutoProxy
  static class Shouting {
    @Around("execution(* *..StageTest.Shop.run(..))")
    Object shout(ProceedingJoinPoint call) throws Throwable {
      return ((CompletableFuture<?>) call.proceed()).thenApply(text -> text + "!");
    }
  }

  @Test
  void theCallDoesNotBlockAndHoldsUntilItsStageEnds() {
    Shop shop = app.start(Shop.class);
    LockHandle gate = app.occupy("a");
    CompletableFuture<String> result = shop.run(this::begin);
    assertThat(started).isNotDone();

    gate.close();
    assertThat(started).succeedsWithin(TestApp.LONG).matches(LockHandle::isHeld);
    assertThat(shop.now())
        .failsWithin(TestApp.LONG)
        .withThrowableThat()
        .withCauseInstanceOf(LockBusyException.class);
    assertThat(shop.maybe()).succeedsWithin(TestApp.LONG).isNull();

    work.complete("done");
    assertThat(result).succeedsWithin(TestApp.LONG).isEqualTo("done");
    assertThat(app.isLocked("a")).isFalse();
  }

  @Test
  void everyKindOfFailureReleases() {
    Shop shop = app.start(Shop.class);
    List<Supplier<CompletableFuture<String>>> bodies =
        List.of(
            () -> failedFuture(new IOException()),
            () -> {
              throw new IllegalStateException();
            },
            () -> null);
    for (var body : bodies) {
      assertThat(shop.run(body))
          .failsWithin(TestApp.LONG)
          .withThrowableOfType(ExecutionException.class);
      assertThat(app.isLocked("a")).isFalse();
    }
  }

  @Test
  void cancellingAWaitWithdrawsIt() {
    Shop shop = app.start(Shop.class);
    try (LockHandle gate = app.occupy("a")) {
      CompletableFuture<String> result = shop.run(this::begin);
      TestApp.eventually(() -> app.waiters("a") == 1);
      result.cancel(true);
      TestApp.eventually(() -> app.waiters("a") == 0);
    }
    assertThat(started).isNotDone();
  }

  @Test
  void aCancelledCallKeepsTheLockUntilItsWorkHasEnded() {
    CompletableFuture<Void> mayReturn = new CompletableFuture<>();
    LockHandle gate = app.occupy("a");
    CompletableFuture<String> result =
        app.start(Shop.class)
            .run(
                () -> {
                  begin();
                  mayReturn.join();
                  return work;
                });
    gate.close();
    LockHandle held = started.join();

    result.cancel(true);
    mayReturn.complete(null);
    TestApp.eventually(() -> work.isDone() || work.getNumberOfDependents() > 0);
    assertThat(work).isNotDone();
    assertThat(held.isHeld()).isTrue();

    work.complete("late");
    TestApp.eventually(() -> !app.isLocked("a"));
  }

  @Test
  void aCallerThatTimesOutDoesNotFreeTheLockOfRunningWork() {
    CompletableFuture<String> result = app.start(Shop.class).run(this::begin);
    LockHandle held = started.join();
    result.completeExceptionally(new TimeoutException());
    assertThat(held.isHeld()).isTrue();
    work.complete("late");
    TestApp.eventually(() -> !app.isLocked("a"));
  }

  @Test
  void aLossFailsTheStage() {
    CompletableFuture<String> result = app.start(Shop.class).run(this::begin);
    started.join();
    app.store.loseHold("a");
    work.complete("done");
    assertThat(result)
        .failsWithin(TestApp.LONG)
        .withThrowableThat()
        .withCauseInstanceOf(LockLostException.class);
  }

  @Test
  void anAsyncMethodStaysOnItsExecutor() {
    assertThat(app.start(Shop.class, Background.class).thread().join()).startsWith("background-");
  }

  @Test
  void aspectsStillWorkOnTheCallbackThread() {
    Shop shop = app.start(Shop.class, Shouting.class);
    LockHandle gate = app.occupy("a");
    CompletableFuture<String> result = shop.run(() -> completedFuture("done"));
    gate.close();
    assertThat(result).succeedsWithin(TestApp.LONG).isEqualTo("done!");
  }

  private CompletableFuture<String> begin() {
    started.complete(CurrentLock.handle());
    return work;
  }
}
