package dev.latchkey.spring.internal.advice;

import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.Advisor;

/**
 * Surrounds the body of a {@link Locked} method that works on one thread. It sits inside the
 * transaction advice, so that what it throws rolls back and its interrupt never reaches a commit.
 */
final class BodyAdvice implements MethodInterceptor {
  private final LockedInterceptor methods;

  private BodyAdvice(LockedInterceptor methods) {
    this.methods = methods;
  }

  static Advisor advisor(LockedInterceptor methods) {
    return LockedAdvisor.inner(method -> !ReturnKind.isPublisher(method), new BodyAdvice(methods));
  }

  @Override
  public @Nullable Object invoke(MethodInvocation invocation) throws Throwable {
    LockedMethod method = methods.parse(invocation);
    method.fence().ifPresent(fence -> fence.pass(holdOf(method).handle()));
    Object result =
        method.interruptsOnLoss()
            ? LossInterrupt.run(holdOf(method), invocation)
            : invocation.proceed();
    if (method.returnKind() == ReturnKind.BLOCKING) {
      DeferredWork.refuseResult(result, method);
    }
    return result;
  }

  private static MethodHold holdOf(LockedMethod method) {
    return MethodHold.innermost()
        .orElseThrow(
            () ->
                new IllegalStateException(
                    method
                        + ": other advice has moved it to a thread that does not have its lock"));
  }
}
