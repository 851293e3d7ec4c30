package dev.latchkey.spring.internal.advice;

import dev.latchkey.spring.Locked;
import org.springframework.aop.Advisor;
import org.springframework.aop.config.AopConfigUtils;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.support.BeanDefinitionRegistry;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;
import org.springframework.context.annotation.ImportBeanDefinitionRegistrar;
import org.springframework.context.annotation.Role;
import org.springframework.core.type.AnnotationMetadata;
import org.springframework.transaction.ConfigurableTransactionManager;

/** The advice behind {@link Locked}. It is there with no client too, to refuse an unlocked run. */
@Configuration(proxyBeanMethods = false)
@Role(BeanDefinition.ROLE_INFRASTRUCTURE)
@Import(LockedConfiguration.Proxies.class)
public final class LockedConfiguration {
  @Bean
  @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
  LockedInterceptor lockedInterceptor(ConfigurableListableBeanFactory beans) {
    return new LockedInterceptor(beans);
  }

  @Bean
  @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
  LockedAdvisor lockedAdvisor(LockedInterceptor interceptor, BeanFactory beans) {
    return new LockedAdvisor(interceptor, beans);
  }

  @Bean
  LockedBeans lockedBeans(ConfigurableListableBeanFactory beans, LockedInterceptor interceptor) {
    return new LockedBeans(beans, interceptor);
  }

  @Configuration(proxyBeanMethods = false)
  @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
  @ConditionalOnClass(ConfigurableTransactionManager.class)
  static final class Transactions {
    @Bean
    @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
    static BeanPostProcessor lockedCommitCheck() {
      return new CommitCheck();
    }

    @Bean
    @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
    @ConditionalOnClass(name = "reactor.core.publisher.Flux")
    Advisor lockedReactiveTransactionAdvisor() {
      return LockedAdvisor.inner(ReturnKind::isPublisher, new ReactiveTransactionAdvice());
    }
  }

  @Bean
  @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
  static EarlyReferenceCheck lockedEarlyReferenceCheck() {
    return new EarlyReferenceCheck();
  }

  // These two are defined after the advisors of transactions, and so are inside them.
  @Bean
  @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
  Advisor lockedBodyAdvisor(LockedInterceptor interceptor) {
    return BodyAdvice.advisor(interceptor);
  }

  @Bean
  @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
  @ConditionalOnClass(name = "kotlinx.coroutines.reactor.MonoKt")
  Advisor lockedCoroutineAdvisor() {
    return CoroutineAdvice.advisor();
  }

  /** Makes sure that something creates proxies, even under {@code spring.aop.auto=false}. */
  static final class Proxies implements ImportBeanDefinitionRegistrar {
    @Override
    public void registerBeanDefinitions(
        AnnotationMetadata metadata, BeanDefinitionRegistry registry) {
      AopConfigUtils.registerAutoProxyCreatorIfNecessary(registry);
    }
  }
}
