package dev.latchkey.spring.internal.config;

import dev.latchkey.LockClient;
import dev.latchkey.LockListener;
import dev.latchkey.Locks;
import dev.latchkey.spring.LatchkeyAutoConfiguration;
import dev.latchkey.spring.internal.advice.LockedConfiguration;
import dev.latchkey.spring.internal.store.SchemaOrder;
import java.util.UUID;
import org.springframework.aop.config.AopConfigUtils;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.BeanFactoryPostProcessor;
import org.springframework.beans.factory.support.BeanDefinitionRegistry;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBooleanProperty;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;

/**
 * Enables {@link Locked} in a slice test such as {@code @DataJpaTest}. As such a test replaces the
 * database, this replaces the lock store with one in memory. A test that wants its real store
 * imports {@link LatchkeyAutoConfiguration}.
 */
@AutoConfiguration(
    after = LatchkeyAutoConfiguration.class,
    afterName = {
      "org.springframework.boot.autoconfigure.transaction.TransactionAutoConfiguration",
      "org.springframework.boot.transaction.autoconfigure.TransactionAutoConfiguration"
    })
@ConditionalOnMissingBean(LatchkeyAutoConfiguration.class)
@EnableConfigurationProperties(LatchkeyProperties.class)
@Import({BlankValues.class, LockedConfiguration.class, SchemaOrder.class})
final class SliceConfiguration {
  /** As Boot does in the whole application. A controller behind a JDK proxy loses its mappings. */
  @Bean
  @ConditionalOnBooleanProperty(name = "spring.aop.proxy-target-class", matchIfMissing = true)
  static BeanFactoryPostProcessor latchkeyClassProxies() {
    return beans ->
        AopConfigUtils.forceAutoProxyCreatorToUseClassProxying((BeanDefinitionRegistry) beans);
  }

  @Bean
  @ConditionalOnMissingBean
  LockClient lockClient(LatchkeyProperties properties, ObjectProvider<LockListener> listeners) {
    String url =
        properties
            .givenUrl()
            .filter(given -> given.matches("(?is)memory:.*"))
            .orElse("memory:" + UUID.randomUUID());
    Locks.Builder builder = Locks.builder().url(url);
    properties.applyTo(builder);
    listeners.orderedStream().forEach(builder::listener);
    return builder.build();
  }
}
