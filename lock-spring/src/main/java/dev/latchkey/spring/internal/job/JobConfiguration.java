package dev.latchkey.spring.internal.job;

import dev.latchkey.spring.RunOnce;
import io.micrometer.core.instrument.MeterRegistry;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.beans.factory.config.ConfigurableBeanFactory;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBooleanProperty;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Role;

/** The beans behind {@link RunOnce}. */
@Configuration(proxyBeanMethods = false)
public final class JobConfiguration {
  @Bean
  @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
  static JobMethods latchkeyJobMethods(ConfigurableBeanFactory beans) {
    return new JobMethods(beans);
  }

  @Bean
  Jobs latchkeyJobs(
      ApplicationContext context, JobMethods methods, ObjectProvider<JobMeters> meters) {
    return new Jobs(context, methods, job -> meters.ifAvailable(found -> found.accept(job)));
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(MeterRegistry.class)
  @ConditionalOnBean(MeterRegistry.class)
  @ConditionalOnBooleanProperty(name = "latchkey.metrics.enabled", matchIfMissing = true)
  static final class Meters {
    @Bean
    JobMeters latchkeyJobMeters(MeterRegistry registry) {
      return new JobMeters(registry);
    }
  }
}
