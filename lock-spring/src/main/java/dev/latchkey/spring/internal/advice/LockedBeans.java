package dev.latchkey.spring.internal.advice;

import dev.latchkey.LockClient;
import dev.latchkey.spring.Locked;
import java.lang.reflect.Method;
import java.util.List;
import java.util.stream.Stream;
import org.springframework.aop.framework.autoproxy.AutoProxyUtils;
import org.springframework.aop.support.AopUtils;
import org.springframework.beans.factory.BeanFactoryUtils;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.core.annotation.AnnotationUtils;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/** Checks every {@link Locked} method at start-up, those of lazy and prototype beans too. */
final class LockedBeans implements SmartInitializingSingleton {
  private final ConfigurableListableBeanFactory beans;
  private final LockedInterceptor interceptor;

  LockedBeans(ConfigurableListableBeanFactory beans, LockedInterceptor interceptor) {
    this.beans = beans;
    this.interceptor = interceptor;
  }

  @Override
  public void afterSingletonsInstantiated() {
    for (String name : beans.getBeanNamesForType(Object.class)) {
      Class<?> target = AutoProxyUtils.determineTargetClass(beans, name);
      if (target == null || !AnnotationUtils.isCandidateClass(target, Locked.class)) {
        continue;
      }
      Class<?> type = ClassUtils.getUserClass(target);
      for (Method method : lockedMethods(type)) {
        interceptor.parse(method, type);
        checkIntercepted(name, type, method);
        dependOnClient(name, method);
      }
    }
  }

  private static List<Method> lockedMethods(Class<?> type) {
    try {
      return Stream.of(
              ReflectionUtils.getUniqueDeclaredMethods(type, ReflectionUtils.USER_DECLARED_METHODS))
          .filter(method -> AnnotatedElementUtils.hasAnnotation(method, Locked.class))
          .toList();
    } catch (IllegalStateException missingOptionalClass) {
      // Spring cannot read, and so cannot advise, a class whose signatures name an absent type.
      return List.of();
    }
  }

  private void checkIntercepted(String name, Class<?> type, Method method) {
    Object bean = beans.getSingleton(name);
    if (type.isInstance(bean) && !AopUtils.isAopProxy(bean)) {
      throw new IllegalStateException(
          LockedMethod.describe(method)
              + ": the bean '"
              + name
              + "' has no proxy, and would run with no lock. It was registered as a ready object,"
              + " or a BeanPostProcessor needs it too early");
    }
  }

  /** Keeps the client open while the bean is destroyed, as if it had been injected. */
  private void dependOnClient(String name, Method method) {
    if (BeanFactoryUtils.beanNamesForTypeIncludingAncestors(beans, LockClient.class).length == 0) {
      throw new IllegalStateException(
          LockedMethod.describe(method)
              + ": there is no lock store. Set latchkey.url, for example to"
              + " redis://localhost:6379, or to memory:test in a test");
    }
    // Fails now, and not on the first call, if there are several clients and none is primary.
    beans.getBean(LockClient.class);
    ShutdownOrder.closeClientsAfter(name, beans);
  }
}
