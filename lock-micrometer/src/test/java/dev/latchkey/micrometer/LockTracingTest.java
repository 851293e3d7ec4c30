package dev.latchkey.micrometer;

import static java.time.Duration.ZERO;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;
import static org.awaitility.Awaitility.await;

import brave.Tracing;
import brave.handler.MutableSpan;
import brave.handler.SpanHandler;
import brave.propagation.TraceContext;
import dev.latchkey.DistributedLock;
import dev.latchkey.LockClient;
import dev.latchkey.LockHandle;
import dev.latchkey.LockInterruptedException;
import dev.latchkey.LockLostException;
import dev.latchkey.LockUnavailableException;
import dev.latchkey.Locks;
import dev.latchkey.testing.MemoryStore;
import io.micrometer.core.instrument.observation.DefaultMeterObservationHandler;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationHandler;
import io.micrometer.observation.ObservationRegistry;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import io.micrometer.tracing.Span;
import io.micrometer.tracing.Tracer;
import io.micrometer.tracing.brave.bridge.BraveCurrentTraceContext;
import io.micrometer.tracing.brave.bridge.BraveTracer;
import io.micrometer.tracing.handler.DefaultTracingObservationHandler;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LockTracingTest {
  private static final Duration LONG = Duration.ofSeconds(60);

  private final List<MutableSpan> spans = new CopyOnWriteArrayList<>();

  @AutoClose
  private final Tracing brave =
      Tracing.newBuilder()
          .addSpanHandler(
              new SpanHandler() {
                @Override
                public boolean end(TraceContext context, MutableSpan span, Cause cause) {
                  return spans.add(span);
                }
              })
          .build();

  private final Tracer tracer =
      new BraveTracer(brave.tracer(), new BraveCurrentTraceContext(brave.currentTraceContext()));
  private final ObservationRegistry observations = ObservationRegistry.create();
  private final PrometheusMeterRegistry meters =
      new PrometheusMeterRegistry(PrometheusConfig.DEFAULT).throwExceptionOnRegistrationFailure();
  private final LockMetrics metrics = LockMetrics.builder(meters).maxGroups(3).build();
  private final MemoryStore store = MemoryStore.named(UUID.randomUUID().toString());
  @AutoClose private final LockClient rival = Locks.connect(store.url());

  @AutoClose
  private final LockClient locks =
      Locks.builder()
          .url(store.url())
          .maxWaiters(1)
          .closeGrace(ZERO)
          .listener(metrics)
          .listener(LockTracing.of(observations, metrics))
          .build();

  private final DistributedLock lock = locks.lock("sku:1");

  @BeforeEach
  void addHandlers() {
    observations
        .observationConfig()
        .observationHandler(new DefaultTracingObservationHandler(tracer))
        .observationHandler(new DefaultMeterObservationHandler(meters));
  }

  @Test
  void theWaitAndTheHoldAreChildrenOfTheCallerAndTheTaskIsAChildOfTheHold() {
    long[] token = new long[1];
    observe("request", () -> token[0] = lock.call(LONG, this::work));

    assertNested();
    assertThat(span("lock wait sku").tags())
        .containsOnly(
            entry("group", "sku"),
            entry("mode", "exclusive"),
            entry("outcome", "acquired"),
            entry("lock.name", "sku:1"));
    assertThat(span("lock hold sku").tags())
        .contains(entry("outcome", "released"), entry("lock.token", Long.toString(token[0])));
  }

  @Test
  void anAsyncCallStaysInTheTraceThoughItIsGrantedAfterTheCallerHasGone() {
    LockHandle occupied = rival.lock("sku:1").acquire(LONG);
    CompletableFuture<?> done =
        Observation.createNotStarted("request", observations)
            .observe(() -> lock.callAsync(LONG, held -> completedFuture(work(held))));
    occupied.close();

    assertThat(done).succeedsWithin(LONG);
    assertNested();
  }

  @Test
  void aCallerWithOnlyASpanKeepsBothInItsTrace() {
    Span request = tracer.nextSpan().start();
    try (Tracer.SpanInScope current = tracer.withSpan(request)) {
      lock.acquireAsync(LONG).join().releaseAsync().toCompletableFuture().join();
    }
    assertThat(spans)
        .hasSize(2)
        .allMatch(span -> span.traceId().equals(request.context().traceId()));
  }

  @Test
  void aPlainHoldLeavesTheThreadsContextAloneAndReentryAddsNothing() {
    observe(
        "request",
        () -> {
          lock.lock();
          lock.call(LONG, this::work);
          lock.unlock();
        });

    assertThat(spans).hasSize(4);
    assertThat(List.of(span("lock wait sku"), span("lock hold sku"), span("work")))
        .allMatch(span -> span.parentId().equals(span("request").id()));
  }

  @Test
  void busyIsNoErrorAndAnOutageIsOne() {
    try (LockHandle occupied = rival.lock("sku:1").acquire(LONG)) {
      assertThat(lock.tryLock()).isFalse();
    }
    store.startOutage();
    assertThatThrownBy(lock::tryLock).isInstanceOf(LockUnavailableException.class);
    store.endOutage();

    assertThat(outcomes()).containsExactly("busy", "unavailable");
    assertThat(spans.get(0).error()).isNull();
    assertThat(spans.get(1).error()).isInstanceOf(LockUnavailableException.class);
  }

  @Test
  void aWaitThatIsRefusedCancelledOrInterruptedEnds() {
    try (LockHandle occupied = rival.lock("sku:1").acquire(LONG)) {
      CompletableFuture<LockHandle> waiting = lock.acquireAsync(LONG);
      assertThat(lock.acquireAsync(LONG)).isCompletedExceptionally();
      assertThatThrownBy(lock::tryLock).isInstanceOf(LockUnavailableException.class);
      waiting.cancel(false);
      await().until(() -> spans.size() == 3);

      Thread caller = Thread.currentThread();
      CompletableFuture.runAsync(
          () -> {
            await().until(() -> rival.admin().inspect("sku:1").waiterCount() == 1);
            caller.interrupt();
          });
      assertThatThrownBy(() -> lock.acquire(LONG)).isInstanceOf(LockInterruptedException.class);
      assertThat(Thread.interrupted()).isTrue();
    }
    assertThat(outcomes()).containsExactly("unavailable", "unavailable", "cancelled", "cancelled");
  }

  @Test
  void aLossEndsTheHoldOnceWithoutWaitingForItsHolder() {
    LockHandle held = lock.acquire(LONG);
    store.loseHold("sku:1");
    await().until(() -> spans.size() == 2);
    assertThatThrownBy(held::close).isInstanceOf(LockLostException.class);

    assertThat(outcomes()).containsExactly("acquired", "lost");
    assertThat(span("lock hold sku").tag("reason")).isEqualTo("removed");
    assertThat(span("lock hold sku").error()).isInstanceOf(LockLostException.class);
  }

  @Test
  void theTimersHaveBoundedTagsAndStandBesideTheMeters() {
    for (int i = 0; i < 20; i++) {
      locks.lock("tenant" + i + ":secret").call(LONG, held -> null);
    }
    await().until(() -> meters.get("latchkey.hold").tag("group", "other").timer().count() == 17);

    assertThat(meters.get("latchkey.lock.hold").timers())
        .extracting(timer -> timer.getId().getTag("group") + "=" + timer.count())
        .containsExactlyInAnyOrder("tenant0=1", "tenant1=1", "tenant2=1", "other=17");
    assertThat(meters.scrape())
        .contains("latchkey_wait_seconds_count", "latchkey_lock_wait_seconds_count")
        .doesNotContain("secret");
  }

  @Test
  void aLockOnManyNamesShowsTheFirstFew() {
    locks.allOf(IntStream.range(0, 9).mapToObj(i -> "sku:" + i).toList()).call(LONG, held -> null);
    assertThat(span("lock hold sku").tag("lock.name")).isEqualTo("sku:0, sku:1, sku:2 and 6 more");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "supportsContext",
        "onStart",
        "onScopeOpened",
        "onScopeClosed",
        "onError",
        "onStop"
      })
  @Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
  void aHandlerThatThrowsHarmsNoLockAndLeavesNoScope(String step) {
    observations.observationConfig().observationHandler(throwingAt(step));

    assertThat(lock.call(LONG, LockHandle::isHeld)).isTrue();
    assertThat(lock.callAsync(LONG, held -> completedFuture(held.isHeld())))
        .succeedsWithin(LONG)
        .isEqualTo(true);
    assertThatThrownBy(() -> lock.call(LONG, held -> store.loseHold("sku:1")))
        .isInstanceOf(LockLostException.class);

    assertThat(store.entryCount()).isZero();
    assertThat(observations.getCurrentObservation()).isNull();
    // There Micrometer skips the remaining handlers, so the tracer's span stays on this thread.
    if (!step.equals("onScopeClosed")) {
      assertThat(tracer.currentSpan()).isNull();
    }
  }

  private static ObservationHandler<?> throwingAt(String step) {
    return (ObservationHandler<?>)
        Proxy.newProxyInstance(
            LockTracingTest.class.getClassLoader(),
            new Class<?>[] {ObservationHandler.class},
            (handler, method, arguments) -> {
              if (method.getName().equals(step)) {
                throw new AssertionError("A broken handler");
              }
              return true;
            });
  }

  private void assertNested() {
    assertThat(spans).hasSize(4);
    assertThat(span("lock wait sku").parentId()).isEqualTo(span("request").id());
    assertThat(span("lock hold sku").parentId()).isEqualTo(span("request").id());
    assertThat(span("work").parentId()).isEqualTo(span("lock hold sku").id());
  }

  private long work(LockHandle held) {
    observe("work", () -> {});
    return held.fencingToken();
  }

  private void observe(String name, Runnable work) {
    Observation.createNotStarted(name, observations).observe(work);
  }

  private List<String> outcomes() {
    return spans.stream().map(span -> span.tag("outcome")).toList();
  }

  private MutableSpan span(String name) {
    return spans.stream().filter(span -> span.name().equals(name)).findFirst().orElseThrow();
  }
}
