package dev.latchkey.spring.internal.advice;

import dev.latchkey.LockClient;
import dev.latchkey.spring.Locked;
import dev.latchkey.spring.internal.config.LatchkeyProperties;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.framework.autoproxy.AutoProxyUtils;
import org.springframework.beans.factory.BeanFactoryUtils;
import org.springframework.beans.factory.FactoryBean;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.context.ApplicationListener;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.event.ContextRefreshedEvent;
import org.springframework.util.ClassUtils;

/** Checks every {@link Locked} method at start-up, those of lazy and prototype beans too. */
final class LockedBeans
    implements SmartInitializingSingleton, ApplicationListener<ContextRefreshedEvent> {
  private static final System.Logger LOG = System.getLogger("dev.latchkey");

  /** Spring's tests add one of these in order to replace beans, as for {@code @MockitoBean}. */
  private static final List<String> BEAN_REPLACERS =
      List.of(
          "org.springframework.test.context.bean.override.internalBeanOverridePostProcessor",
          "org.springframework.boot.test.mock.mockito.MockitoPostProcessor");

  private final ConfigurableListableBeanFactory beans;
  private final LockedInterceptor interceptor;

  private record Found(String bean, Class<?> type, Method method) {
    IllegalStateException refusal(@Nullable String reason) {
      return new IllegalStateException(LockedMethod.describe(method) + ": " + reason);
    }
  }

  LockedBeans(ConfigurableListableBeanFactory beans, LockedInterceptor interceptor) {
    this.beans = beans;
    this.interceptor = interceptor;
  }

  @Override
  public void afterSingletonsInstantiated() {
    findAll(beans).forEach(this::check);
  }

  /** A child context sees this one's client, but not its advice. */
  @Override
  public void onApplicationEvent(ContextRefreshedEvent event) {
    if (event.getApplicationContext() instanceof ConfigurableApplicationContext context
        && context.getBeanNamesForType(LockedBeans.class, false, false).length == 0) {
      for (Found found : findAll(context.getBeanFactory())) {
        Object bean = context.getBeanFactory().getSingleton(found.bean());
        if (!ProxyCoverage.isAdvised(bean)) {
          throw found.refusal(
              "the bean '"
                  + found.bean()
                  + "' is in a child context, where it would run with no lock. Import LatchkeyAutoConfiguration there too");
        }
      }
    }
  }

  @Override
  public boolean supportsAsyncExecution() {
    return false;
  }

  static List<Method> lockedMethods(Class<?> type) {
    return AnnotatedMethods.of(type, Locked.class);
  }

  private static List<Found> findAll(ConfigurableListableBeanFactory beans) {
    List<Found> all = new ArrayList<>();
    for (String name : beans.getBeanNamesForType(Object.class)) {
      Class<?> target = AutoProxyUtils.determineTargetClass(beans, name);
      if (target != null) {
        Class<?> type = ClassUtils.getUserClass(target);
        lockedMethods(type).forEach(method -> all.add(new Found(name, type, method)));
      }
    }
    return all;
  }

  private void check(Found found) {
    Object bean = beans.getSingleton(found.bean());
    boolean isBare =
        bean != null && !(bean instanceof FactoryBean) && !ProxyCoverage.isAdvised(bean);
    if (isBare && BEAN_REPLACERS.stream().anyMatch(beans::containsBean)) {
      LOG.log(
          System.Logger.Level.INFO,
          "{0} takes no lock, like any bean that a test replaces",
          LockedMethod.describe(found.method()));
      return;
    }
    LockedMethod method = interceptor.parse(found.method(), found.type());
    if (isBare) {
      throw found.refusal(
          "the bean '"
              + found.bean()
              + "' has no proxy that takes the lock. It was registered as a ready object,"
              + " or a BeanPostProcessor needs it too early");
    }
    try {
      if (beans.containsBeanDefinition(found.bean())) {
        ProxyCoverage.checkDefinition(
            found.method(), found.type(), beans.getMergedBeanDefinition(found.bean()));
      }
      if (bean != null) {
        ProxyCoverage.checkProxy(found.method(), bean);
      }
    } catch (IllegalArgumentException e) {
      throw found.refusal(e.getMessage());
    }
    dependOnClient(found);
    if (beans.getBean(LatchkeyProperties.class).connect() != LatchkeyProperties.Connect.LAZY) {
      method.fence().ifPresent(MethodFence::prepare);
    }
  }

  /** Keeps the client open while the bean is destroyed, as if it had been injected. */
  private void dependOnClient(Found found) {
    if (BeanFactoryUtils.beanNamesForTypeIncludingAncestors(beans, LockClient.class).length == 0) {
      throw found.refusal(
          "there is no lock store. Set latchkey.url, for example to redis://localhost:6379, or to memory:test in a test");
    }
    // Fails now, and not on the first call, if there are several clients and none is primary.
    beans.getBean(LockClient.class);
    ShutdownOrder.closeClientsAfter(found.bean(), beans);
  }
}
