package dev.latchkey.spring.internal.advice;

import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.framework.Advised;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.aop.support.AopUtils;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.beans.factory.InitializingBean;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.beans.factory.support.AbstractBeanDefinition;
import org.springframework.beans.factory.support.RootBeanDefinition;
import org.springframework.core.annotation.MergedAnnotations;
import org.springframework.util.ClassUtils;

/**
 * The ways in which Spring would run a {@link Locked} method past the proxy that takes its lock.
 * Each check throws {@link IllegalArgumentException} with the reason.
 */
final class ProxyCoverage {
  /** Spring calls a method with one of these on the bean itself. */
  private static final List<String> CALLED_DIRECTLY =
      List.of(
          "jakarta.annotation.PostConstruct",
          "jakarta.annotation.PreDestroy",
          "jakarta.annotation.Resource",
          "jakarta.inject.Inject",
          "org.springframework.beans.factory.annotation.Autowired");

  private static final String LIFECYCLE =
      "Spring calls it on the bean itself while it creates or destroys that, so it would run with"
          + " no lock. Use an ApplicationRunner or an @EventListener, or the LockClient";

  private ProxyCoverage() {}

  /** Checks what the class alone shows. */
  static void checkDeclaration(Method method, Class<?> type) {
    int modifiers = method.getModifiers();
    if ((modifiers & (Modifier.PRIVATE | Modifier.STATIC | Modifier.FINAL)) != 0) {
      throw new IllegalArgumentException(
          "a private, static or final method cannot be intercepted, and would run with no lock");
    }
    if ((modifiers & (Modifier.PUBLIC | Modifier.PROTECTED)) == 0
        && !method.getDeclaringClass().getPackageName().equals(type.getPackageName())) {
      throw new IllegalArgumentException(
          "a package-private method cannot be intercepted in "
              + type.getName()
              + ", which is in another package; make it public");
    }
    if (CALLED_DIRECTLY.stream().anyMatch(MergedAnnotations.from(method)::isPresent)
        || overrides(method, type, InitializingBean.class, "afterPropertiesSet")
        || overrides(method, type, DisposableBean.class, "destroy")) {
      throw new IllegalArgumentException(LIFECYCLE);
    }
  }

  /** Checks the methods that a bean's definition has Spring call. */
  static void checkDefinition(Method method, Class<?> type, BeanDefinition definition) {
    if (!(definition instanceof RootBeanDefinition root) || method.getParameterCount() > 0) {
      return;
    }
    List<String> named =
        Stream.of(root.getInitMethodNames(), root.getDestroyMethodNames())
            .filter(Objects::nonNull)
            .flatMap(Stream::of)
            .toList();
    boolean isInferred =
        named.contains(AbstractBeanDefinition.INFER_METHOD)
            ? method.getName().equals(ClassUtils.hasMethod(type, "close") ? "close" : "shutdown")
            : root.getDestroyMethodNames() == null
                && overrides(method, type, AutoCloseable.class, "close");
    if (named.contains(method.getName()) || (isInferred && !root.isPrototype())) {
      throw new IllegalArgumentException(LIFECYCLE);
    }
  }

  /** Checks that the proxy of a bean that has the lock's advice can be called with this method. */
  static void checkProxy(Method method, Object proxy) {
    if (AopUtils.isJdkDynamicProxy(proxy)
        && Stream.of(proxy.getClass().getMethods())
            .noneMatch(
                each ->
                    each.getName().equals(method.getName())
                        && each.getParameterCount() == method.getParameterCount())) {
      throw new IllegalArgumentException(
          "the bean's proxy has only its interfaces, and none has this method. Add it to one, or set spring.aop.proxy-target-class=true");
    }
  }

  /** Returns whether calls of this object pass the lock's advice, in its proxy or an inner one. */
  static boolean isAdvised(@Nullable Object bean) {
    return bean instanceof Advised proxy
        && (Stream.of(proxy.getAdvisors()).anyMatch(LockedAdvisor.class::isInstance)
            || isAdvised(AopProxyUtils.getSingletonTarget(bean)));
  }

  private static boolean overrides(Method method, Class<?> type, Class<?> callback, String name) {
    return callback.isAssignableFrom(type)
        && method.getName().equals(name)
        && method.getParameterCount() == 0;
  }
}
