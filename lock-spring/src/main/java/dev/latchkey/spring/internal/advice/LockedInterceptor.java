package dev.latchkey.spring.internal.advice;

import static java.util.Objects.requireNonNull;

import dev.latchkey.DistributedLock;
import dev.latchkey.LockBusyException;
import dev.latchkey.LockClient;
import dev.latchkey.LockLostException;
import dev.latchkey.spring.Locked;
import dev.latchkey.spring.internal.config.LatchkeyProperties;
import java.lang.reflect.Method;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.ProxyMethodInvocation;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.aop.support.AopUtils;
import org.springframework.beans.factory.config.ConfigurableBeanFactory;
import org.springframework.core.MethodClassKey;
import org.springframework.util.function.SingletonSupplier;

/** Takes the lock around each call to a {@link Locked} method. */
final class LockedInterceptor implements MethodInterceptor {
  private final ConfigurableBeanFactory beans;
  private final Supplier<LockClient> client;
  private final Map<MethodClassKey, LockedMethod> methods = new ConcurrentHashMap<>();

  // Advice is created before ordinary beans can be, so it looks them up when first needed.
  LockedInterceptor(ConfigurableBeanFactory beans) {
    this.beans = beans;
    client = SingletonSupplier.of(() -> beans.getBean(LockClient.class));
  }

  @Override
  public @Nullable Object invoke(MethodInvocation invocation) throws Throwable {
    LockedMethod method = parse(invocation);
    DistributedLock lock = method.lock(client.get(), invocation.getArguments());
    method.prepareCall(lock);
    return switch (method.returnKind()) {
      case BLOCKING -> callBlocking(method, lock, invocation);
      case STAGE -> new StageCall(method, invocation).start(lock);
      case REACTOR -> ReactorCall.publisher(method, lock, (ProxyMethodInvocation) invocation);
      case COROUTINE -> CoroutineCall.start(method, lock, (ProxyMethodInvocation) invocation);
    };
  }

  /** Returns the settings of the method that is being called. */
  LockedMethod parse(MethodInvocation invocation) {
    Class<?> type = AopProxyUtils.ultimateTargetClass(requireNonNull(invocation.getThis()));
    return parse(invocation.getMethod(), type);
  }

  /** Returns a method's settings, or throws {@link IllegalStateException} if they are wrong. */
  LockedMethod parse(Method method, Class<?> type) {
    MethodClassKey key = new MethodClassKey(method, type);
    LockedMethod known = methods.get(key);
    if (known != null) {
      return known;
    }
    Method declared = AopUtils.getMostSpecificMethod(method, type);
    LatchkeyProperties properties = beans.getBean(LatchkeyProperties.class);
    try {
      LockedMethod parsed = new LockedMethod(declared, type, properties, beans);
      // Calls through an interface share the declared method's state, such as its one warning.
      LockedMethod shared =
          methods.computeIfAbsent(new MethodClassKey(declared, type), absent -> parsed);
      methods.put(key, shared);
      return shared;
    } catch (IllegalArgumentException e) {
      throw new IllegalStateException(LockedMethod.describe(declared) + ": " + e.getMessage(), e);
    }
  }

  private static @Nullable Object callBlocking(
      LockedMethod method, DistributedLock lock, MethodInvocation invocation) throws Throwable {
    MethodHold hold;
    try {
      hold = new MethodHold(lock.acquire(method.waitFor()));
    } catch (LockBusyException busy) {
      if (method.skips(busy)) {
        return method.skippedResult();
      }
      throw busy;
    }
    Object result;
    try {
      method.keepUntilCompletion(hold);
      result = hold.run(invocation);
      hold.check();
    } catch (Throwable failure) {
      leaveAfter(failure, hold);
      throw failure;
    }
    hold.leave();
    return result;
  }

  private static void leaveAfter(Throwable failure, MethodHold hold) {
    try {
      hold.leave();
    } catch (LockLostException lost) {
      if (!(failure instanceof LockLostException)) {
        failure.addSuppressed(lost);
      }
    }
  }
}
