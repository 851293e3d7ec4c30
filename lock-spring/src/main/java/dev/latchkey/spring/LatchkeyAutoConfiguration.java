package dev.latchkey.spring;

import dev.latchkey.LockClient;
import dev.latchkey.LockListener;
import dev.latchkey.Locks;
import dev.latchkey.micrometer.LockMetrics;
import dev.latchkey.spi.StoreSettings;
import dev.latchkey.spring.internal.advice.LockedConfiguration;
import dev.latchkey.spring.internal.advice.ShutdownOrder;
import dev.latchkey.spring.internal.config.BlankValues;
import dev.latchkey.spring.internal.config.LatchkeyProperties;
import dev.latchkey.spring.internal.job.JobConfiguration;
import dev.latchkey.spring.internal.store.ApplicationConnections;
import dev.latchkey.spring.internal.store.OnStore;
import dev.latchkey.spring.internal.store.SchemaOrder;
import dev.latchkey.spring.internal.store.StoreChoice;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.List;
import java.util.Optional;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBooleanProperty;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Conditional;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;
import org.springframework.core.env.Environment;

/**
 * Creates the {@link LockClient} from {@code latchkey.url}, {@code latchkey.use} or a {@link
 * StoreSettings} bean, and enables {@link Locked} and {@link RunOnce}. With none it creates no
 * client.
 */
@AutoConfiguration(
    afterName = {
      // Boot 3 first, then Boot 4. Advice of equal order nests in the order of its definition.
      "org.springframework.boot.autoconfigure.transaction.TransactionAutoConfiguration",
      "org.springframework.boot.transaction.autoconfigure.TransactionAutoConfiguration",
      "org.springframework.boot.actuate.autoconfigure.metrics.CompositeMeterRegistryAutoConfiguration",
      "org.springframework.boot.micrometer.metrics.autoconfigure.CompositeMeterRegistryAutoConfiguration"
    })
public final class LatchkeyAutoConfiguration {
  private static final int MAX_OWNER_LENGTH = 64;

  LatchkeyAutoConfiguration() {}

  // Lists, unlike providers, register a dependency: the store's own client then closes after this.
  @Bean
  @ConditionalOnMissingBean
  @Conditional(OnStore.class)
  LockClient lockClient(
      LatchkeyProperties properties,
      List<StoreSettings> stores,
      ApplicationConnections connections,
      List<LockClientCustomizer> customizers,
      ObjectProvider<LockListener> listeners,
      Environment environment) {
    Locks.Builder builder = Locks.builder();
    new StoreChoice(properties, stores, connections).applyTo(builder);
    Optional.ofNullable(environment.getProperty("spring.application.name"))
        .map(String::strip)
        .map(name -> name.substring(0, Math.min(name.length(), MAX_OWNER_LENGTH)))
        .ifPresent(builder::owner);
    properties.applyTo(builder);
    listeners.orderedStream().forEach(builder::listener);
    customizers.forEach(customizer -> customizer.customize(builder));
    return builder.build();
  }

  @Bean
  ApplicationConnections latchkeyApplicationConnections(
      ConfigurableListableBeanFactory beans,
      Environment environment,
      LatchkeyProperties properties) {
    return new ApplicationConnections(beans, environment, properties);
  }

  @Bean
  ShutdownOrder latchkeyShutdownOrder(ConfigurableListableBeanFactory beans) {
    return new ShutdownOrder(beans);
  }

  // Not on the public class, whose Javadoc could not refer to internal ones.
  @Configuration(proxyBeanMethods = false)
  @EnableConfigurationProperties(LatchkeyProperties.class)
  @Import({BlankValues.class, LockedConfiguration.class, JobConfiguration.class, SchemaOrder.class})
  static final class Parts {}

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass({LockMetrics.class, MeterRegistry.class})
  @ConditionalOnBean(MeterRegistry.class)
  @ConditionalOnBooleanProperty(name = "latchkey.metrics.enabled", matchIfMissing = true)
  static final class Metrics {
    @Bean
    @ConditionalOnMissingBean
    LockMetrics lockMetrics(MeterRegistry registry, LatchkeyProperties properties) {
      return LockMetrics.builder(registry).maxGroups(properties.metrics().maxGroups()).build();
    }
  }
}
