package dev.latchkey.spring;

import dev.latchkey.LockClient;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnSingleCandidate;
import org.springframework.boot.health.autoconfigure.contributor.ConditionalOnEnabledHealthIndicator;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** Adds the {@code latchkey} health indicator, in the form that this version of Boot knows. */
@AutoConfiguration(after = LatchkeyAutoConfiguration.class)
@ConditionalOnSingleCandidate(LockClient.class)
public final class LatchkeyHealthAutoConfiguration {
  LatchkeyHealthAutoConfiguration() {}

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(HealthIndicator.class)
  static final class Boot4 {
    @Bean
    @ConditionalOnMissingBean(name = "latchkeyHealthIndicator")
    @ConditionalOnEnabledHealthIndicator("latchkey")
    HealthIndicator latchkeyHealthIndicator(LockClient client) {
      return () -> {
        StoreHealth store = StoreHealth.of(client);
        return Health.status(store.status()).withDetails(store.details()).build();
      };
    }
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(
      name =
          "org.springframework.boot.actuate.autoconfigure.health.ConditionalOnEnabledHealthIndicator")
  static final class Boot3 {
    @Bean
    @ConditionalOnMissingBean(name = "latchkeyHealthIndicator")
    @org.springframework.boot.actuate.autoconfigure.health.ConditionalOnEnabledHealthIndicator(
        "latchkey")
    org.springframework.boot.actuate.health.HealthIndicator latchkeyHealthIndicator(
        LockClient client) {
      return () -> {
        StoreHealth store = StoreHealth.of(client);
        return org.springframework.boot.actuate.health.Health.status(store.status())
            .withDetails(store.details())
            .build();
      };
    }
  }
}
