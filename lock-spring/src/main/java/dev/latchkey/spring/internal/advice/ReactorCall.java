package dev.latchkey.spring.internal.advice;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.latchkey.DistributedLock;
import dev.latchkey.LockHandle;
import dev.latchkey.internal.hooks.CallTrace;
import dev.latchkey.spi.Failures;
import dev.latchkey.spring.Locked;
import java.lang.reflect.Method;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.aopalliance.intercept.MethodInvocation;
import org.reactivestreams.Publisher;
import org.springframework.aop.ProxyMethodInvocation;
import org.springframework.aop.support.AopUtils;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** One subscription to the publisher of a {@link Locked} method. */
final class ReactorCall {
  private final CompletableFuture<LockHandle> request;
  private final CompletableFuture<MethodHold> hold;
  private final AtomicBoolean ended = new AtomicBoolean();

  private ReactorCall(LockedMethod method, DistributedLock lock) {
    request = method.request(lock);
    hold = request.thenApply(MethodHold::new);
    if (method.joinsOpenTransaction()) {
      hold.thenAccept(method::keepUntilCompletion);
    }
  }

  /** Returns a publisher that, for each subscriber, takes the lock and calls the method. */
  static Object publisher(
      LockedMethod method, DistributedLock lock, ProxyMethodInvocation invocation) {
    return asReturnedBy(invocation, calls(method, lock, invocation));
  }

  static Flux<Object> calls(
      LockedMethod method, DistributedLock lock, ProxyMethodInvocation invocation) {
    // The resource is the request, not the grant: a grant that crosses a cancel would be dropped
    // by Reactor and then be renewed for ever.
    return Flux.deferContextual(
        caller ->
            Flux.using(
                () ->
                    CallTrace.from(
                        key -> caller.getOrDefault(key, null), () -> new ReactorCall(method, lock)),
                call -> call.signals(method, invocation.invocableClone()),
                ReactorCall::end));
  }

  /** Calls the method, which keeps the lock while its body runs even if the subscriber cancels. */
  static Flux<Object> callMethod(MethodHold hold, MethodInvocation invocation) {
    if (!hold.tryJoin()) {
      return Flux.error(new CancellationException("The subscriber has cancelled"));
    }
    try {
      Object result =
          requireNonNull(hold.run(invocation), "A @Locked method returned null, not a publisher");
      return result instanceof Publisher<?> publisher
          ? Flux.from(publisher)
          : CoroutineCall.fromFlow(result);
    } catch (Throwable failure) {
      return Flux.error(failure);
    } finally {
      hold.leaveAsync();
    }
  }

  /** A Mono holds back its value until the end, so its subscriber finds the lock released. */
  static Object asReturnedBy(MethodInvocation invocation, Flux<Object> signals) {
    Class<?> type = requireNonNull(invocation.getThis()).getClass();
    Method declared = AopUtils.getMostSpecificMethod(invocation.getMethod(), type);
    if (CoroutineMethods.matches(declared)) {
      return CoroutineCall.asReturnedBy(invocation.getMethod(), signals);
    }
    return declared.getReturnType() == Mono.class ? signals.singleOrEmpty() : signals;
  }

  private Flux<Object> signals(LockedMethod method, MethodInvocation invocation) {
    // A cancel fails the future. Mono.fromFuture would log that as a dropped error.
    Mono<MethodHold> granted =
        Mono.create(
            sink ->
                hold.whenComplete(
                    (held, failure) -> {
                      if (failure == null) {
                        sink.success(held);
                      } else if (!ended.get()) {
                        sink.error(Failures.unwrap(failure));
                      }
                    }));
    return granted
        .onErrorComplete(method::skips)
        .flatMapMany(
            held ->
                callMethod(held, invocation)
                    .doOnNext(element -> held.check())
                    .onErrorResume(failure -> release().onErrorComplete().then(Mono.error(failure)))
                    .concatWith(release())
                    .contextWrite(
                        context ->
                            context
                                .put(MethodHold.class, held)
                                .put(LockHandle.class, held.handle())
                                .putAllMap(CallTrace.of(held.handle()).context())));
  }

  private Mono<Object> release() {
    return Mono.fromFuture(this::end, true).then(Mono.empty());
  }

  /** Withdraws the request or leaves the hold, the first time that it is called. */
  private CompletableFuture<?> end() {
    if (ended.getAndSet(true)) {
      return completedFuture(null);
    }
    request.cancel(false);
    return hold.thenCompose(MethodHold::leaveAsync);
  }
}
