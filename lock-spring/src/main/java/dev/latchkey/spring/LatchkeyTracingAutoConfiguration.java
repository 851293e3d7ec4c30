package dev.latchkey.spring;

import dev.latchkey.LockListener;
import dev.latchkey.micrometer.LockMetrics;
import dev.latchkey.micrometer.LockTracing;
import io.micrometer.observation.ObservationRegistry;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBooleanProperty;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.context.annotation.Bean;

/** Observes the client's waits and holds, unless {@code latchkey.tracing.enabled} is false. */
@AutoConfiguration(
    afterName = {
      // Boot 3, then Boot 4.
      "org.springframework.boot.actuate.autoconfigure.observation.ObservationAutoConfiguration",
      "org.springframework.boot.micrometer.observation.autoconfigure.ObservationAutoConfiguration"
    })
@ConditionalOnClass(LockTracing.class)
@ConditionalOnBean(ObservationRegistry.class)
@ConditionalOnBooleanProperty(name = "latchkey.tracing.enabled", matchIfMissing = true)
public final class LatchkeyTracingAutoConfiguration {
  LatchkeyTracingAutoConfiguration() {}

  @Bean
  LockListener lockTracing(ObservationRegistry registry, ObjectProvider<LockMetrics> metrics) {
    LockMetrics meters = metrics.getIfUnique();
    return meters == null ? LockTracing.of(registry) : LockTracing.of(registry, meters);
  }
}
