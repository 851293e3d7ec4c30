package dev.latchkey.spring;

import static org.assertj.core.api.Assertions.assertThat;

import dev.latchkey.LockClient;
import dev.latchkey.micrometer.LockMetrics;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationHandler;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.context.annotation.ImportCandidates;
import org.springframework.boot.test.context.FilteredClassLoader;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.util.ClassUtils;

class TracingAutoConfigurationTest {
  private final ApplicationContextRunner app =
      new ApplicationContextRunner()
          .withPropertyValues("latchkey.url=memory:tracing")
          .withConfiguration(registered(".LatchkeyAutoC", ".LatchkeyTracingAutoC"));
  private final ApplicationContextRunner observed =
      app.withConfiguration(registered(".ObservationAutoC"));

  @Test
  void bootsRegistryIsEnough() {
    assertThat(observationsIn(observed))
        .containsExactly("latchkey.lock.wait sku", "latchkey.lock.hold sku");
  }

  @Test
  void theGroupsAreThoseOfTheMeters() {
    LockMetrics own = LockMetrics.builder(new SimpleMeterRegistry()).groupBy(name -> "all").build();
    assertThat(observationsIn(observed.withBean(LockMetrics.class, () -> own)))
        .containsExactly("latchkey.lock.wait all", "latchkey.lock.hold all");
  }

  @Test
  void locksWorkUnobservedIfItIsOffOrSomethingIsMissing() {
    assertThat(observationsIn(observed.withPropertyValues("latchkey.tracing.enabled=false")))
        .isEmpty();
    assertThat(observationsIn(app)).isEmpty();
    assertThat(
            observationsIn(
                observed.withClassLoader(new FilteredClassLoader("dev.latchkey.micrometer"))))
        .isEmpty();
  }

  private static List<String> observationsIn(ApplicationContextRunner runner) {
    Recorder recorder = new Recorder();
    runner
        .withBean(Recorder.class, () -> recorder)
        .run(beans -> beans.getBean(LockClient.class).lock("sku:1").acquire(TestApp.LONG).close());
    return recorder.stopped;
  }

  /** By name, since Boot 3 and Boot 4 have different packages. */
  private static AutoConfigurations registered(String... parts) {
    return AutoConfigurations.of(
        ImportCandidates.load(AutoConfiguration.class, null).getCandidates().stream()
            .filter(name -> List.of(parts).stream().anyMatch(name::contains))
            .map(name -> ClassUtils.resolveClassName(name, null))
            .toArray(Class<?>[]::new));
  }

  static final class Recorder implements ObservationHandler<Observation.Context> {
    final List<String> stopped = new CopyOnWriteArrayList<>();

    @Override
    public boolean supportsContext(Observation.Context context) {
      return true;
    }

    @Override
    public void onStop(Observation.Context context) {
      stopped.add(context.getName() + " " + context.getLowCardinalityKeyValue("group").getValue());
    }
  }
}
