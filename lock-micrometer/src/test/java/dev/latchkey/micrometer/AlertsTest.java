package dev.latchkey.micrometer;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.latchkey.DistributedLock;
import dev.latchkey.LockClient;
import dev.latchkey.LockUnavailableException;
import dev.latchkey.Locks;
import dev.latchkey.testing.MemoryStore;
import io.micrometer.core.instrument.Counter;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Locale;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Causes each trouble of the runbook, and has Prometheus's own tool apply the alerts to the meters.
 */
class AlertsTest {
  private static final Duration LONG = Duration.ofMinutes(1);
  private static final int MINUTES = 15;

  private final MemoryStore store = MemoryStore.named(UUID.randomUUID().toString());
  private final PrometheusMeterRegistry registry =
      new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);

  @AutoClose
  private final LockClient locks =
      Locks.builder()
          .url(store.url() + "?deadlocks=break&closeGrace=0")
          .storeTimeout(Duration.ofMillis(300))
          .listener(LockMetrics.of(registry))
          .build();

  @TempDir Path folder;

  @BeforeAll
  static void needsPromtool() {
    boolean isInstalled =
        Stream.of(System.getenv("PATH").split(":"))
            .anyMatch(bin -> Files.isExecutable(Path.of(bin, "promtool")));
    assumeTrue(isInstalled || System.getenv("CI") != null, "promtool is not installed");
  }

  @Test
  void aQuietServiceRaisesNone() throws Exception {
    assertFiring("latchkey_claims_total", () -> locks.tryClaim("sku:1", LONG));
  }

  @Test
  void aHungHolder() throws Exception {
    locks.lock("sku:1").acquireAsync(LONG).join();
    store.advanceTime(Duration.ofMinutes(6));
    assertFiring("latchkey_oldest_hold_seconds", () -> {}, "LockHeldTooLong");
  }

  @Test
  void aDeadlock() throws Exception {
    DistributedLock onePermit = locks.semaphore("sku", 1);
    onePermit.lock();
    assertFiring(
        "latchkey_deadlocks_total",
        () -> assertThat(onePermit.tryAcquire(LONG)).isEmpty(),
        "LockDeadlock",
        "LockMeanWaitHigh",
        "LockP99WaitHigh");
  }

  @Test
  void aHotName() throws Exception {
    locks.lock("sku:1").acquireAsync(LONG).join();
    assertFiring(
        "outcome=\"busy\"",
        () -> locks.lock("sku:1").tryAcquire(Duration.ofMillis(100)),
        "LockMeanWaitHigh",
        "LockP99WaitHigh");
  }

  @Test
  void anOutage() throws Exception {
    store.startOutage();
    assertFiring(
        "outcome=\"unavailable\"",
        () ->
            assertThatThrownBy(() -> locks.lock("sku:1").acquire(Duration.ofMillis(100)))
                .isInstanceOf(LockUnavailableException.class),
        "LockErrorsHigh",
        "LockMeanWaitHigh",
        "LockP99WaitHigh");
  }

  @Test
  void aLossWhichMakesATokenStale() throws Exception {
    locks.lock("sku:1").acquireAsync(LONG).join();
    assertFiring(
        "latchkey_losses_total", () -> store.loseHold("sku:1"), "LockErrorsHigh", "LockLost");
  }

  /** Supposes that what the trouble adds to each counter is added again in every minute. */
  private void assertFiring(String sign, Runnable trouble, String... alerts) throws Exception {
    Map<String, Double> before = scrapeAfterEvents();
    trouble.run();
    await()
        .atMost(LONG)
        .until(
            () ->
                scrapeAfterEvents().entrySet().stream()
                    .anyMatch(each -> each.getKey().contains(sign) && each.getValue() > 0));
    StringBuilder test =
        new StringBuilder(
            "rule_files: [" + Path.of("../docs/operating/alerts.yml").toAbsolutePath() + "]\n");
    test.append("tests:\n- interval: 1m\n  input_series:\n");
    scrapeAfterEvents()
        .forEach(
            (series, value) -> {
              boolean isCounter = series.matches("\\w+_(total|count|sum|bucket)\\{.*");
              double step = isCounter ? value - before.getOrDefault(series, 0.0) : 0;
              test.append(
                  String.format(
                      Locale.ROOT,
                      "  - {series: '%s', values: '%f+%fx%d'}%n",
                      series,
                      value,
                      step,
                      MINUTES));
            });
    test.append(
            "  promql_expr_test:\n  - expr: count by (alertname) (ALERTS{alertstate='firing', group='sku'})\n")
        .append("    eval_time: " + MINUTES + "m\n    exp_samples:\n");
    Stream.of(alerts)
        .forEach(
            alert -> test.append("    - {labels: '{alertname=\"" + alert + "\"}', value: 1}\n"));

    Path file = Files.writeString(folder.resolve("test.yml"), test);
    Process promtool =
        new ProcessBuilder("promtool", "test", "rules", file.toString())
            .redirectErrorStream(true)
            .start();
    String output = new String(promtool.getInputStream().readAllBytes(), UTF_8);
    assertThat(promtool.waitFor()).as(output).isZero();
  }

  /** Events arrive in order, so all earlier ones have been counted once this claim has. */
  private Map<String, Double> scrapeAfterEvents() {
    double counted = markers();
    catchThrowable(() -> locks.tryClaim("marker", LONG));
    await().atMost(LONG).until(() -> markers() > counted);
    return registry
        .scrape()
        .lines()
        .filter(line -> line.contains("group=\"sku\""))
        .collect(
            Collectors.toMap(
                line -> line.substring(0, line.lastIndexOf(' ')),
                line -> Double.valueOf(line.substring(line.lastIndexOf(' ')))));
  }

  private double markers() {
    return registry.find("latchkey.claims").tag("group", "marker").counters().stream()
        .mapToDouble(Counter::count)
        .sum();
  }
}
