package dev.latchkey.spring.internal.advice;

import dev.latchkey.spring.Locked;
import java.lang.reflect.Method;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.core.KotlinDetector;
import org.springframework.core.MethodParameter;
import org.springframework.core.ResolvableType;
import org.springframework.util.ClassUtils;

/** Recognises and checks suspending functions and flows. It loads no class of Kotlin's. */
final class CoroutineMethods {
  private static final String FLOW = "kotlinx.coroutines.flow.Flow";
  private static final Set<String> DEFERRED =
      Set.of(FLOW, "kotlinx.coroutines.Job", "kotlinx.coroutines.channels.ReceiveChannel");

  private CoroutineMethods() {}

  static boolean matches(Method method) {
    return KotlinDetector.isSuspendingFunction(method)
        || method.getReturnType().getName().equals(FLOW);
  }

  static boolean givesFlow(Method method) {
    return resultType(method).getName().equals(FLOW);
  }

  /** Returns the type that Kotlin declares, where the JVM's is {@code Object}. */
  static Class<?> resultType(Method method) {
    return new MethodParameter(method, -1).getParameterType();
  }

  /** Leaves out the continuation, which the compiler adds. */
  static int declaredParameterCount(Method method) {
    return method.getParameterCount() - (KotlinDetector.isSuspendingFunction(method) ? 1 : 0);
  }

  /** Returns whether a type is one of Kotlin's for work that goes on after the return. */
  static boolean isDeferredWork(Class<?> type) {
    return DEFERRED.contains(type.getName())
        || Stream.of(type.getInterfaces()).anyMatch(CoroutineMethods::isDeferredWork);
  }

  /** Refuses a function whose work would not be under the lock. */
  static void check(Method method) {
    // Without these, Spring calls a suspending function as if it ended at its first suspension.
    if (!KotlinDetector.isKotlinReflectPresent()
        || !ClassUtils.isPresent(
            "kotlinx.coroutines.reactor.MonoKt", Locked.class.getClassLoader())) {
      throw new IllegalArgumentException(
          "a suspending function or a Flow needs the dependencies"
              + " org.jetbrains.kotlinx:kotlinx-coroutines-reactor and"
              + " org.jetbrains.kotlin:kotlin-reflect");
    }
    if (!givesFlow(method)) {
      DeferredWork.refuse(resultType(method));
      DeferredWork.refuseInside(ResolvableType.forMethodParameter(new MethodParameter(method, -1)));
    }
  }

  /** Returns what a skipped function gives, and refuses one whose type has no such value. */
  static @Nullable Object skippedResult(Method method) {
    Class<?> type = ClassUtils.resolvePrimitiveIfNecessary(resultType(method));
    if (type == Optional.class) {
      return Optional.empty();
    }
    if (type == Void.class
        || type == void.class
        || givesFlow(method)
        || new MethodParameter(method, -1).isOptional()) {
      return null;
    }
    if (type == Boolean.class) {
      return false;
    }
    throw new IllegalArgumentException(
        "skipIfBusy has no " + type.getSimpleName() + " to return; make the result nullable");
  }
}
