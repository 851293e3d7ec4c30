package dev.latchkey.spring.internal.advice;

import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Flow;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.core.ReactiveAdapterRegistry;
import org.springframework.core.ResolvableType;
import org.springframework.http.HttpEntity;

/** Recognises a result whose work is done after the method has returned, and so with no lock. */
final class DeferredWork {
  // By name, since Spring's web modules are optional.
  private static final Set<String> WEB_TYPES =
      Set.of(
          "org.springframework.web.context.request.async.WebAsyncTask",
          "org.springframework.web.context.request.async.DeferredResult",
          "org.springframework.web.servlet.mvc.method.annotation.ResponseBodyEmitter",
          "org.springframework.web.servlet.mvc.method.annotation.StreamingResponseBody",
          "org.springframework.web.servlet.function.AsyncServerResponse");
  private static final boolean HAS_WEB =
      LockedMethod.isPresent("org.springframework.http.HttpEntity");

  /** Enough for {@code Mono<ResponseEntity<Flux<T>>>}, and an end to recursive types. */
  private static final int MAX_DEPTH = 4;

  private static final ClassValue<Boolean> IS_DEFERRED =
      new ClassValue<>() {
        @Override
        protected Boolean computeValue(Class<?> type) {
          return Stream.of(
                      Future.class, CompletionStage.class, Flow.Publisher.class, Callable.class)
                  .anyMatch(deferred -> deferred.isAssignableFrom(type))
              || CoroutineMethods.isDeferredWork(type)
              || ReactiveAdapterRegistry.getSharedInstance().getAdapter(type) != null
              || WEB_TYPES.contains(type.getName())
              || Stream.concat(
                      Stream.ofNullable(type.getSuperclass()), Stream.of(type.getInterfaces()))
                  .anyMatch(this::get);
        }
      };

  private DeferredWork() {}

  /** Throws {@link IllegalArgumentException} for a type of deferred work. */
  static void refuse(Class<?> type) {
    if (IS_DEFERRED.get(type)) {
      throw new IllegalArgumentException(problem(type));
    }
  }

  /** Refuses such a type among the type arguments, as in {@code ResponseEntity<SseEmitter>}. */
  static void refuseInside(ResolvableType type) {
    refuseInside(type, MAX_DEPTH);
  }

  /** Refuses what a declaration such as {@code Object} or {@code ResponseEntity<?>} has hidden. */
  static void refuseResult(@Nullable Object result, LockedMethod method) {
    Object body = HAS_WEB && result instanceof HttpEntity<?> response ? response.getBody() : result;
    if (body != null && IS_DEFERRED.get(body.getClass())) {
      throw new IllegalStateException(method + ": " + problem(body.getClass()));
    }
  }

  private static void refuseInside(ResolvableType type, int depth) {
    // Spring unwraps these and runs what is inside. A list of tasks is the caller's business.
    Class<?> outer = type.toClass();
    if (depth > 0
        && (IS_DEFERRED.get(outer) || (HAS_WEB && HttpEntity.class.isAssignableFrom(outer)))) {
      for (ResolvableType argument : type.getGenerics()) {
        refuse(argument.toClass());
        refuseInside(argument, depth - 1);
      }
    }
  }

  private static String problem(Class<?> type) {
    return "the lock would be released before the work behind a "
        + type.getName()
        + " is done; return a CompletionStage, CompletableFuture, Mono or Flux of the result, or put @Locked on a method that the work calls";
  }
}
