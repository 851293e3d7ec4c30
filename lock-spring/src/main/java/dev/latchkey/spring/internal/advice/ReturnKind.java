package dev.latchkey.spring.internal.advice;

import java.lang.reflect.Method;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.springframework.core.ResolvableType;

/** How to tell that a method's work is over. */
enum ReturnKind {
  /** When it returns. */
  BLOCKING,
  /** When its stage completes. */
  STAGE,
  /** When its publisher terminates. */
  REACTOR,
  /** When its coroutine, or the collection of its flow, ends. */
  COROUTINE;

  // By name, since Reactor is optional.
  private static final Set<String> PUBLISHERS =
      Set.of(
          "reactor.core.publisher.Mono",
          "reactor.core.publisher.Flux",
          "org.reactivestreams.Publisher");

  /** Refuses a method whose work goes on after it returns, in a way that cannot be followed. */
  static ReturnKind of(Method method) {
    if (CoroutineMethods.matches(method)) {
      CoroutineMethods.check(method);
      return COROUTINE;
    }
    DeferredWork.refuseInside(ResolvableType.forMethodReturnType(method));
    Class<?> type = method.getReturnType();
    if (type == CompletionStage.class || type == CompletableFuture.class) {
      return STAGE;
    }
    if (isPublisher(method)) {
      return REACTOR;
    }
    DeferredWork.refuse(type);
    return BLOCKING;
  }

  /** Returns whether the method's work passes through its advice as a publisher. */
  static boolean isPublisher(Method method) {
    return PUBLISHERS.contains(method.getReturnType().getName())
        || CoroutineMethods.matches(method);
  }
}
