package dev.latchkey.spring.internal.advice;

import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.springframework.aop.Advisor;
import org.springframework.aop.ProxyMethodInvocation;
import reactor.core.CoreSubscriber;
import reactor.core.publisher.Flux;

/**
 * Runs a function as a {@link CoroutineBody}. It sits inside the transaction advice, which would
 * put a coroutine of its own between the lock and a flow.
 */
final class CoroutineAdvice implements MethodInterceptor {
  private CoroutineAdvice() {}

  static Advisor advisor() {
    return LockedAdvisor.inner(CoroutineMethods::matches, new CoroutineAdvice());
  }

  @Override
  public Object invoke(MethodInvocation invocation) {
    // Not an operator, since the body must know when the subscription has been made.
    Flux<Object> signals =
        new Flux<>() {
          @Override
          public void subscribe(CoreSubscriber<? super Object> subscriber) {
            CoroutineBody.run((ProxyMethodInvocation) invocation, subscriber);
          }
        };
    return CoroutineCall.asReturnedBy(invocation.getMethod(), signals);
  }
}
