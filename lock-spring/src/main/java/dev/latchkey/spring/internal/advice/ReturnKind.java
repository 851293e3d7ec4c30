package dev.latchkey.spring.internal.advice;

import java.lang.reflect.Method;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Flow;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.springframework.core.KotlinDetector;
import org.springframework.core.ReactiveAdapterRegistry;

/** How to tell that a method's work is over. */
enum ReturnKind {
  /** When it returns. */
  BLOCKING,
  /** When its stage completes. */
  STAGE,
  /** When its publisher terminates. */
  REACTOR;

  // By name, since Reactor is optional.
  private static final Set<String> PUBLISHERS =
      Set.of(
          "reactor.core.publisher.Mono",
          "reactor.core.publisher.Flux",
          "org.reactivestreams.Publisher");

  /** Refuses a method whose work goes on after it returns, in a way that cannot be followed. */
  static ReturnKind of(Method method) {
    Class<?> type = method.getReturnType();
    if (KotlinDetector.isSuspendingFunction(method)) {
      throw new IllegalArgumentException("a suspending function is not supported; return a Mono");
    }
    if (type == CompletionStage.class || type == CompletableFuture.class) {
      return STAGE;
    }
    if (isPublisher(method)) {
      return REACTOR;
    }
    if (Stream.of(Future.class, CompletionStage.class, Flow.Publisher.class, Callable.class)
            .anyMatch(deferred -> deferred.isAssignableFrom(type))
        || ReactiveAdapterRegistry.getSharedInstance().getAdapter(type) != null) {
      throw new IllegalArgumentException(
          "the lock would be released before the work behind a "
              + type.getName()
              + " is done; return a CompletionStage, CompletableFuture, Mono or Flux");
    }
    return BLOCKING;
  }

  static boolean isPublisher(Method method) {
    return PUBLISHERS.contains(method.getReturnType().getName());
  }
}
