package dev.latchkey.spring.internal.advice;

import java.lang.reflect.Method;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Flow;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.springframework.core.ReactiveAdapterRegistry;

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
    Class<?> type = method.getReturnType();
    if (type == CompletionStage.class || type == CompletableFuture.class) {
      return STAGE;
    }
    if (isPublisher(method)) {
      return REACTOR;
    }
    refuseDeferredWork(type);
    return BLOCKING;
  }

  static void refuseDeferredWork(Class<?> type) {
    if (Stream.of(Future.class, CompletionStage.class, Flow.Publisher.class, Callable.class)
            .anyMatch(deferred -> deferred.isAssignableFrom(type))
        || CoroutineMethods.isDeferredWork(type)
        || ReactiveAdapterRegistry.getSharedInstance().getAdapter(type) != null) {
      throw new IllegalArgumentException(
          "the lock would be released before the work behind a "
              + type.getName()
              + " is done; return a CompletionStage, CompletableFuture, Mono or Flux");
    }
  }

  /** Returns whether the method's work passes through its advice as a publisher. */
  static boolean isPublisher(Method method) {
    return PUBLISHERS.contains(method.getReturnType().getName())
        || CoroutineMethods.matches(method);
  }
}
