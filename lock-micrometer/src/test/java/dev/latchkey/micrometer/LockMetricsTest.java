package dev.latchkey.micrometer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.latchkey.DistributedLock;
import dev.latchkey.LockClient;
import dev.latchkey.LockHandle;
import dev.latchkey.LockLostException;
import dev.latchkey.LockUnavailableException;
import dev.latchkey.Locks;
import dev.latchkey.testing.MemoryStore;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.TimeGauge;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LockMetricsTest {
  private static final Duration LONG = Duration.ofSeconds(60);

  private final MemoryStore store = MemoryStore.named(UUID.randomUUID().toString());
  private final PrometheusMeterRegistry registry =
      new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
  @AutoClose private final LockClient rival = Locks.connect(store.url());

  @Test
  void countsWaitersHoldersAndOutcomes() {
    try (LockClient locks = client(LockMetrics.of(registry)).build()) {
      DistributedLock lock = locks.lock("sku:1");
      LockHandle gate = rival.lock("sku:1").acquire(LONG);
      assertThat(lock.tryAcquire(Duration.ofMillis(60))).isEmpty();
      lock.acquireAsync(LONG).cancel(true);
      CompletableFuture<LockHandle> next = lock.acquireAsync(LONG);
      expect("latchkey_waiting{group=\"sku\"} 1.0", "latchkey_held{group=\"sku\"} 0.0");

      gate.close();
      expect("latchkey_waiting{group=\"sku\"} 0.0", "latchkey_held{group=\"sku\"} 1.0");
      next.join().close();
      expect(
          "latchkey_held{group=\"sku\"} 0.0",
          "latchkey_hold_seconds_count{group=\"sku\"} 1",
          "latchkey_wait_seconds_count{group=\"sku\",outcome=\"acquired\"} 1",
          "latchkey_wait_seconds_count{group=\"sku\",outcome=\"cancelled\"} 1",
          "latchkey_wait_seconds_count{group=\"sku\",outcome=\"busy\"} 1",
          "latchkey_wait_seconds_bucket{group=\"sku\",outcome=\"busy\",le=\"0.05\"} 0");
    }
  }

  @Test
  void countsAnOutageItsFailedRenewalsAndTheLoss() {
    try (LockClient locks =
        client(LockMetrics.of(registry))
            .lease(Duration.ofSeconds(3))
            .storeTimeout(Duration.ofMillis(500))
            .warnAfter(Duration.ofMillis(1))
            .build()) {
      LockHandle held = locks.lock("sku:1").acquire(LONG);
      store.startOutage();
      assertThatThrownBy(locks.lock("sku:2")::tryLock).isInstanceOf(LockUnavailableException.class);
      expect(
          "latchkey_wait_seconds_count{group=\"sku\",outcome=\"unavailable\"} 1",
          "latchkey_losses_total{group=\"sku\",reason=\"expired\"} 1.0",
          "latchkey_long_holds_total{group=\"sku\"} 1.0",
          "latchkey_held{group=\"sku\"} 0.0");
      assertThat(registry.get("latchkey.renewal.failures").tag("group", "sku").counter().count())
          .isPositive();
      store.endOutage();
      assertThatThrownBy(held::close).isInstanceOf(LockLostException.class);
    }
  }

  @ParameterizedTest
  @CsvSource({
    "sku:1001, sku",
    "jobs/nightly, jobs",
    "api#permit-3, api",
    "a:b:c, a",
    "nightly-report, nightly-report",
    "s3_sync, s3_sync",
    "order-17, other",
    "a3f9c2, other",
    "kim@example.com, other",
    ":17, other"
  })
  void theGroupIsThePrefix(String name, String group) {
    try (LockClient locks = client(LockMetrics.of(registry)).build()) {
      locks.lock(name).acquire(LONG).close();
      expect("latchkey_hold_seconds_count{group=\"" + group + "\"} 1");
    }
  }

  @Test
  void noChoiceOfNamesPassesTheCap() {
    try (LockClient locks = client(LockMetrics.builder(registry).maxGroups(3).build()).build()) {
      locks.allOf(List.of("sku:1", "sku:2")).acquire(LONG).close();
      locks.allOf(List.of("sku:1", "user:1")).acquire(LONG).close();
      IntStream.range(0, 500).forEach(id -> locks.lock(id + ":cart").acquire(LONG).close());
      expect(
          "latchkey_hold_seconds_count{group=\"other\"} 499", "latchkey_held{group=\"other\"} 0.0");
      assertThat(
              registry.getMeters().stream().map(meter -> meter.getId().getTag("group")).distinct())
          .containsExactlyInAnyOrder("sku", "mixed", "0", "other");
    }
    assertThatIllegalArgumentException()
        .isThrownBy(() -> LockMetrics.builder(registry).maxGroups(-1));
  }

  @Test
  void namesOfWordsLeaveHalfOfTheGroupsToPrefixes() {
    try (LockClient locks = client(LockMetrics.builder(registry).maxGroups(4).build()).build()) {
      Stream.of("a", "b", "c", "d", "sku:1", "user:1")
          .forEach(name -> locks.lock(name).acquire(LONG).close());
      expect("latchkey_hold_seconds_count{group=\"user\"} 1");
      assertThat(
              registry.getMeters().stream().map(meter -> meter.getId().getTag("group")).distinct())
          .containsExactlyInAnyOrder("a", "b", "sku", "user", "other");
    }
  }

  @Test
  void showsTheOldestHoldAndWaitUntilTheyEnd() {
    try (LockClient locks = client(LockMetrics.of(registry)).build()) {
      LockHandle held = locks.lock("sku:1").acquireAsync(LONG).join();
      store.advanceTime(Duration.ofSeconds(100));
      CompletableFuture<LockHandle> next = locks.lock("sku:1").acquireAsync(Duration.ofHours(1));
      store.advanceTime(Duration.ofSeconds(100));
      await().atMost(LONG).until(() -> seconds("latchkey.oldest.wait") >= 100);
      assertThat(seconds("latchkey.oldest.hold") - seconds("latchkey.oldest.wait"))
          .isBetween(99.0, 160.0);

      held.close();
      next.join().close();
      expect(
          "latchkey_oldest_hold_seconds{group=\"sku\"} 0.0",
          "latchkey_oldest_wait_seconds{group=\"sku\"} 0.0");
    }
  }

  @Test
  void countsClaims() {
    try (LockClient locks =
        client(LockMetrics.of(registry)).storeTimeout(Duration.ofMillis(200)).build()) {
      IntStream.range(0, 3).forEach(i -> locks.tryClaim("report", LONG));
      store.startOutage();
      assertThatThrownBy(() -> locks.tryClaim("report", LONG))
          .isInstanceOf(LockUnavailableException.class);
      expect(
          "latchkey_claims_total{group=\"report\",outcome=\"won\"} 1.0",
          "latchkey_claims_total{group=\"report\",outcome=\"taken\"} 2.0",
          "latchkey_claims_total{group=\"report\",outcome=\"unavailable\"} 1.0");
    }
  }

  @Test
  void takesItsOwnGroupsAndTags() {
    LockMetrics metrics =
        LockMetrics.builder(registry)
            .groupBy(name -> name.split("-")[0])
            .tags(Tags.of("client", "main"))
            .build();
    try (LockClient locks = client(metrics).build()) {
      locks.lock("order-17").acquire(LONG).close();
      expect("latchkey_hold_seconds_count{client=\"main\",group=\"order\"} 1");
    }
  }

  private double seconds(String gauge) {
    return Optional.ofNullable(registry.find(gauge).tag("group", "sku").timeGauge())
        .map(TimeGauge::value)
        .orElse(0.0);
  }

  private Locks.Builder client(LockMetrics metrics) {
    return Locks.builder().url(store.url()).listener(metrics);
  }

  private void expect(String... series) {
    await()
        .atMost(LONG)
        .untilAsserted(() -> assertThat(registry.scrape().lines()).contains(series));
  }
}
