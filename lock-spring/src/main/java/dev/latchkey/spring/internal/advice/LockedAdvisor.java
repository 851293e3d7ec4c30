package dev.latchkey.spring.internal.advice;

import dev.latchkey.spring.Locked;
import java.lang.reflect.Method;
import java.util.function.Predicate;
import org.aopalliance.aop.Advice;
import org.springframework.aop.Advisor;
import org.springframework.aop.Pointcut;
import org.springframework.aop.PointcutAdvisor;
import org.springframework.aop.support.AopUtils;
import org.springframework.aop.support.ComposablePointcut;
import org.springframework.aop.support.DefaultPointcutAdvisor;
import org.springframework.aop.support.StaticMethodMatcher;
import org.springframework.aop.support.annotation.AnnotationMatchingPointcut;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.core.Ordered;

/** Applies the interceptor just outside the transaction advice, wherever that has been put. */
public final class LockedAdvisor implements PointcutAdvisor, Ordered {
  static final Pointcut LOCKED_METHODS = new AnnotationMatchingPointcut(null, Locked.class, true);

  // TransactionManagementConfigUtils has this name, but spring-tx is optional.
  private static final String TRANSACTION_ADVISOR =
      "org.springframework.transaction.config.internalTransactionAdvisor";

  private final LockedInterceptor interceptor;
  private final BeanFactory beans;

  LockedAdvisor(LockedInterceptor interceptor, BeanFactory beans) {
    this.interceptor = interceptor;
    this.beans = beans;
  }

  /**
   * Returns an advisor for some {@link Locked} methods. It has the lowest precedence, like that of
   * transactions, and is inside that one if its bean is defined later.
   */
  static Advisor inner(Predicate<Method> applies, Advice advice) {
    var chosen =
        new StaticMethodMatcher() {
          @Override
          public boolean matches(Method method, Class<?> type) {
            return applies.test(AopUtils.getMostSpecificMethod(method, type));
          }
        };
    return new DefaultPointcutAdvisor(
        new ComposablePointcut(LOCKED_METHODS).intersection(chosen), advice);
  }

  @Override
  public Pointcut getPointcut() {
    return LOCKED_METHODS;
  }

  @Override
  public Advice getAdvice() {
    return interceptor;
  }

  @Override
  public int getOrder() {
    int transactions =
        beans.containsBean(TRANSACTION_ADVISOR)
            ? beans.getBean(TRANSACTION_ADVISOR, Ordered.class).getOrder()
            : LOWEST_PRECEDENCE;
    if (transactions == HIGHEST_PRECEDENCE) {
      throw new IllegalStateException(
          "@Locked must run before a transaction begins, but the transaction advice has the highest"
              + " precedence; give @EnableTransactionManagement a larger order");
    }
    return transactions - 1;
  }
}
