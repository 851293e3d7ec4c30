package dev.latchkey.spring.internal.advice;

import java.lang.reflect.Method;
import java.util.List;
import org.springframework.aop.framework.AopInfrastructureBean;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.context.ApplicationListener;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.MergedAnnotations;

/**
 * Refuses a bean that Spring would schedule or subscribe without its proxy.
 *
 * <p>In a circular reference, the proxy is made early for the other bean. The post-processors that
 * register {@code @Scheduled} methods and listeners are then given the bare object.
 */
final class EarlyReferenceCheck implements BeanPostProcessor, Ordered {
  /** The listeners of Kafka, RabbitMQ and JMS all carry the last. */
  private static final List<String> REGISTERED_EARLY =
      List.of(
          "org.springframework.scheduling.annotation.Scheduled",
          "org.springframework.scheduling.annotation.Schedules",
          "org.springframework.messaging.handler.annotation.MessageMapping");

  @Override
  public int getOrder() {
    return LOWEST_PRECEDENCE;
  }

  @Override
  public Object postProcessAfterInitialization(Object bean, String name) {
    // A scoped proxy has no advice of its own, but its targets have.
    if (bean instanceof AopInfrastructureBean || ProxyCoverage.isAdvised(bean)) {
      return bean;
    }
    for (Method method : LockedBeans.lockedMethods(AopProxyUtils.ultimateTargetClass(bean))) {
      if (REGISTERED_EARLY.stream()
              .anyMatch(
                  MergedAnnotations.from(method, MergedAnnotations.SearchStrategy.TYPE_HIERARCHY)
                      ::isPresent)
          || (bean instanceof ApplicationListener
              && method.getName().equals("onApplicationEvent"))) {
        throw new IllegalStateException(
            LockedMethod.describe(method)
                + ": Spring would call it past its proxy, with no lock. That happens when the bean '"
                + name
                + "' is in a circular reference, even with itself; inject it with @Lazy");
      }
    }
    return bean;
  }
}
