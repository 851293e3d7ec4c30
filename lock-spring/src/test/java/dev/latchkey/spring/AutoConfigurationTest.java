package dev.latchkey.spring;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.latchkey.LockClient;
import dev.latchkey.LockHandle;
import dev.latchkey.Locks;
import dev.latchkey.Participant;
import dev.latchkey.spi.StoreSettings;
import dev.latchkey.spring.internal.config.LatchkeyProperties;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.aot.hint.RuntimeHints;
import org.springframework.beans.factory.BeanCreationException;
import org.springframework.boot.SpringBootVersion;
import org.springframework.boot.diagnostics.FailureAnalyzer;
import org.springframework.boot.json.JsonParserFactory;
import org.springframework.context.aot.AbstractAotProcessor;
import org.springframework.core.SpringProperties;
import org.springframework.core.io.UrlResource;
import org.springframework.core.io.support.SpringFactoriesLoader;
import org.springframework.core.io.support.SpringFactoriesLoader.FailureHandler;

class AutoConfigurationTest {
  @AutoClose final TestApp app = new TestApp();

  @Test
  void runsOnTheBootThatTheBuildAskedFor() {
    assertThat(SpringBootVersion.getVersion()).isEqualTo(System.getProperty("boot.version"));
  }

  @Test
  void theUrlAloneGivesAClientThatTellsListenerBeans() {
    app.start();
    app.client().lock("a").call(TestApp.LONG, held -> assertThat(app.isLocked("a")).isTrue());
    TestApp.eventually(() -> app.events.acquired.contains("a"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"", " ", "${LOCK_URL_THAT_IS_NOT_SET:}", "false"})
  void withNoStoreThereIsNoClient(String url) {
    app.with("latchkey.url", url).with("latchkey.use", "").start();
    assertThat(app.context.getBeansOfType(LockClient.class)).isEmpty();
  }

  @Test
  void aheadOfTimeTheClientIsKeptForAUrlThatComesAtRunTime() {
    SpringProperties.setFlag(AbstractAotProcessor.AOT_PROCESSING);
    try {
      app.context.register(LatchkeyAutoConfiguration.class);
      app.context.refreshForAotProcessing(new RuntimeHints());
    } finally {
      SpringProperties.setProperty(AbstractAotProcessor.AOT_PROCESSING, null);
    }
    assertThat(app.context.containsBeanDefinition("lockClient")).isTrue();
  }

  @Test
  void aTestsStoreInMemoryStandsInForWhateverProductionUsesAndRequires() {
    app.with("latchkey.use", "redis").with("latchkey.require", "survives-failover").start();
    app.client().lock("a").call(TestApp.LONG, held -> assertThat(app.isLocked("a")).isTrue());
  }

  @Test
  void theApplicationsOwnClientIsKept() {
    app.context.registerBean("own", LockClient.class, () -> app.rival);
    app.start();
    assertThat(app.client()).isSameAs(app.rival);
  }

  @Test
  void propertiesReachTheBuilder() {
    app.with("latchkey.namespace", "shop")
        .with("latchkey.deadlocks", "Break")
        .with("latchkey.create", "false")
        .with("latchkey.lease", " 1h 30M ")
        .with("latchkey.warn-after", "PT0.01S")
        .with("latchkey.bridge-from", "")
        .with("latchkey.connect", "")
        .with("latchkey.max-waiters", "")
        .with("latchkey.stale-reads", "")
        .with("latchkey.default-wait", "")
        .with("spring.application.name", "checkout ")
        .start();
    try (LockClient shop = Locks.builder().url(app.store.url()).namespace("shop").build();
        LockHandle held = app.client().lock("a").acquire(TestApp.LONG)) {
      Participant holder = shop.admin().inspect("a").holders().get(0);
      assertThat(holder.owner()).contains("checkout");
      assertThat(holder.timeLeft().orElseThrow()).isGreaterThan(Duration.ofMinutes(80));
      assertThat(app.isLocked("a")).isFalse();
      TestApp.eventually(() -> app.events.heldTooLong.contains("a"));
    }
  }

  @Test
  void aCustomizerHasTheLastWord() {
    app.context.registerBean(LockClientCustomizer.class, () -> builder -> builder.owner("custom"));
    app.with("latchkey.owner", "property").start();
    try (LockHandle held = app.client().lock("a").acquire(TestApp.LONG)) {
      assertThat(app.rival.admin().inspect("a").holders().get(0).owner()).contains("custom");
    }
  }

  @Test
  void aBridgeHoldsTheLockInBothStores() {
    try (TestApp old = new TestApp()) {
      app.with("latchkey.bridge-from", old.store.url()).start();
      try (LockHandle held = app.client().lock("a").acquire(TestApp.LONG)) {
        assertThat(old.isLocked("a")).isTrue();
        assertThat(app.isLocked("a")).isTrue();
      }
    }
  }

  @ParameterizedTest
  @CsvSource({
    "latchkey.lease, 30, bad latchkey.lease: '30' is not a duration",
    "latchkey.store-timeout, soon, bad latchkey.store-timeout",
    "latchkey.close-grace, -PT1S, latchkey.close-grace must not be negative",
    "latchkey.default-wait, 10, bad latchkey.default-wait",
    "latchkey.leese, 30s, latchkey.leese",
    "latchkey.require, survives-anything, latchkey.require",
    "latchkey.use, postgres, latchkey.use",
    "latchkey.deadlocks, ignore, latchkey.deadlocks",
    "latchkey.url, nosuch://app:s3cret@127.0.0.1, nosuch"
  })
  void aBadSettingStopsTheStartAndIsNamed(String property, String value, String message) {
    app.with("latchkey.password", "s3cret").with(property, value);
    Throwable failure = catchThrowable(app::start);
    assertThat(failure).hasStackTraceContaining(message);
    assertThat(org.assertj.core.util.Throwables.getStackTrace(failure)).doesNotContain("s3cret");
  }

  @Test
  void aLazyApplicationStartsWithoutItsStoreAndIsUnhealthyUntilItAnswers() {
    app.store.startOutage();
    app.with("latchkey.connect", "lazy").start();
    assertThat(StoreHealth.of(app.client()).status()).isEqualTo("DOWN");

    app.store.endOutage();
    TestApp.eventually(() -> StoreHealth.of(app.client()).status().equals("UP"));
  }

  @Test
  void aUrlBesideASettingsBeanIsRefused() {
    app.context.registerBean(StoreSettings.class, () -> context -> null);
    assertThatThrownBy(app::start)
        .hasMessageContaining("has latchkey.url and a StoreSettings bean");
  }

  @Test
  void anOldNettyIsExplained() {
    Error missing = new NoClassDefFoundError("io/netty/channel/MultiThreadIoEventLoopGroup");
    app.context.registerBean(
        StoreSettings.class,
        () ->
            context -> {
              throw missing;
            });
    Throwable failure = catchThrowable(app.withoutUrl()::start);
    FailureAnalyzer analyzer =
        SpringFactoriesLoader.forDefaultResourceLocation()
            .load(FailureAnalyzer.class, FailureHandler.handleMessage((message, cause) -> {}))
            .stream()
            .filter(OldNettyAnalyzer.class::isInstance)
            .findAny()
            .orElseThrow();

    assertThat(analyzer.analyze(failure).getAction()).contains("lock-bom", "netty.version");
    assertThat(analyzer.analyze(new BeanCreationException("webServer", "", missing))).isNull();
  }

  @Test
  void theSettingsDoNotPrintTheirPassword() {
    app.with("latchkey.password", "s3cret").start();
    assertThat(app.context.getBean(LatchkeyProperties.class).toString()).doesNotContain("s3cret");
  }

  @Test
  void metersAreCappedOrSwitchedOffByProperties() {
    MeterRegistry meters =
        app.with("latchkey.metrics.max-groups", "0").start(SimpleMeterRegistry.class);
    app.client().lock("sku:1").acquire(TestApp.LONG).close();
    TestApp.eventually(
        () -> meters.get("latchkey.hold").tag("group", "other").timer().count() == 1);

    try (TestApp off = new TestApp().with("latchkey.metrics.enabled", "false")) {
      assertThat(off.start(SimpleMeterRegistry.class).getMeters()).isEmpty();
    }
  }

  @Test
  @SuppressWarnings("unchecked")
  void theIdeMetadataDescribesEveryProperty() throws IOException {
    var json =
        new UrlResource(
            Locked.class
                .getResource("Locked.class")
                .toString()
                .replace(
                    "dev/latchkey/spring/Locked.class",
                    "META-INF/spring-configuration-metadata.json"));
    var properties =
        (List<Map<String, Object>>)
            JsonParserFactory.getJsonParser()
                .parseMap(json.getContentAsString(UTF_8))
                .get("properties");

    assertThat(properties).allSatisfy(property -> assertThat(property).containsKey("description"));
    assertThat(properties)
        .extracting(property -> property.get("name").toString().replace("-", ""))
        .contains("latchkey.metrics.maxgroups", "management.health.latchkey.enabled")
        .containsAll(
            Stream.of(LatchkeyProperties.class.getRecordComponents())
                .map(component -> "latchkey." + component.getName().toLowerCase(Locale.ROOT))
                .filter(name -> !name.matches("latchkey.(metrics|tracing)"))
                .toList());
  }
}
