package dev.latchkey.internal.engine;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;

import dev.latchkey.DeadlockPolicy;
import dev.latchkey.LockClient;
import dev.latchkey.LockHandle;
import dev.latchkey.LockListener;
import dev.latchkey.internal.client.Context;
import dev.latchkey.internal.client.OpenStore;
import dev.latchkey.internal.client.Settings;
import dev.latchkey.internal.engine.ScriptedStore.Call;
import dev.latchkey.internal.time.AdjustableTime;
import dev.latchkey.internal.time.Loop;
import dev.latchkey.spi.Failures;
import dev.latchkey.spi.Outcome;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;

/** A client on a scripted store, with time that moves only when the test says so. */
final class Rig implements AutoCloseable {
  static final Duration LEASE = Duration.ofSeconds(30);
  static final Duration TIMEOUT = Duration.ofSeconds(5);
  static final Duration LONG = Duration.ofDays(1);
  static final IOException OUTAGE = new IOException("connection reset");

  final ScriptedStore store = new ScriptedStore();
  final LockClient client;
  private final AtomicLong unseenNanos = new AtomicLong();
  private final AdjustableTime time = new AdjustableTime(unseenNanos::get);
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final Loop loop = Loop.start(time);

  Rig() {
    this(Duration.ZERO);
  }

  Rig(Duration closeGrace, LockListener... listeners) {
    this(TIMEOUT, closeGrace, listeners);
  }

  Rig(Duration storeTimeout, Duration closeGrace, LockListener... listeners) {
    var settings =
        new Settings(
            "test",
            LEASE,
            storeTimeout,
            closeGrace,
            50_000,
            "",
            List.of(listeners),
            null,
            DeadlockPolicy.REPORT,
            Duration.ZERO);
    client =
        new EngineClient(new OpenStore(new Context(settings, loop), store, "the scripted store"));
  }

  /** Occupies the loop until the result is completed, so that tasks line up in a known order. */
  CompletableFuture<Void> stallLoop() {
    var stalled = new CompletableFuture<Void>();
    var resume = new CompletableFuture<Void>();
    threads.execute(
        () ->
            loop.execute(
                () -> {
                  stalled.complete(null);
                  result(resume);
                }));
    result(stalled);
    return resume;
  }

  long now() {
    return time.nanoTime();
  }

  void advance(Duration duration) {
    time.advance(duration);
  }

  /** Jumps ahead with no timer run on the way, as when the process is frozen. */
  void freezeFor(Duration duration) {
    unseenNanos.addAndGet(duration.toNanos());
  }

  /** Takes the oldest call that the test has not seen, which must be of this method. */
  Call expect(String method) {
    time.settle();
    Call call = store.calls.poll();
    assertThat(call).as("a call of %s", method).isNotNull();
    assertThat(call.method()).isEqualTo(method);
    return call;
  }

  /** Like {@link #expect}, for a call that another thread causes. */
  Call awaitCall(String method) {
    await().pollInterval(Duration.ofMillis(1)).until(() -> !store.calls.isEmpty());
    return expect(method);
  }

  void expectNoCall() {
    time.settle();
    assertThat(store.calls).isEmpty();
  }

  void answer(Call call, Object answer) {
    call.answer().complete(answer);
    time.settle();
  }

  void fail(Call call, Throwable cause) {
    call.answer().completeExceptionally(cause);
    time.settle();
  }

  Outcome grant(long token, int span) {
    return Outcome.granted(token, span, now() + LEASE.toNanos());
  }

  Outcome queued() {
    return Outcome.queued(LEASE.dividedBy(3));
  }

  CompletableFuture<LockHandle> ask(Duration wait) {
    return client.lock("a").acquireAsync(wait);
  }

  LockHandle hold(long token, int span) {
    var asked = ask(LONG);
    answer(expect("acquire"), grant(token, span));
    return result(asked);
  }

  <T> CompletableFuture<T> inThread(Supplier<T> work) {
    return CompletableFuture.supplyAsync(work, threads);
  }

  static <T> T result(CompletionStage<T> stage) {
    return stage.toCompletableFuture().orTimeout(20, SECONDS).join();
  }

  static Throwable failure(CompletionStage<?> stage) {
    return Failures.unwrap(catchThrowable(() -> result(stage)));
  }

  @Override
  public void close() {
    var closing = inThread(() -> closeClient());
    while (!closing.isDone()) {
      Call call = store.calls.poll();
      if (call != null) {
        call.answer().completeExceptionally(OUTAGE);
      }
      time.advance(Duration.ofMillis(100));
    }
    threads.shutdownNow();
  }

  boolean closeClient() {
    client.close();
    return true;
  }
}
