package dev.latchkey.spring.internal.advice;

import static java.util.Objects.requireNonNull;

import dev.latchkey.DistributedLock;
import dev.latchkey.LockHandle;
import dev.latchkey.internal.hooks.Nesting;
import dev.latchkey.spring.Locked;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import kotlin.coroutines.Continuation;
import kotlin.coroutines.CoroutineContext;
import kotlinx.coroutines.Job;
import kotlinx.coroutines.channels.BufferOverflow;
import kotlinx.coroutines.flow.Flow;
import kotlinx.coroutines.flow.FlowKt;
import kotlinx.coroutines.reactive.ReactiveFlowKt;
import kotlinx.coroutines.reactor.ReactorFlowKt;
import org.aopalliance.intercept.MethodInvocation;
import org.springframework.aop.ProxyMethodInvocation;
import org.springframework.core.KotlinDetector;
import reactor.core.publisher.Flux;

/**
 * One call to a {@link Locked} function that suspends or returns a flow.
 *
 * <p>Between its proxy and the function, Spring turns a suspending call into a publisher, so the
 * lock is taken by a {@link ReactorCall}. {@link CoroutineBody} ties it to the function's
 * coroutine.
 */
final class CoroutineCall {
  private CoroutineCall() {}

  static Object start(LockedMethod method, DistributedLock lock, ProxyMethodInvocation invocation) {
    Flux<Object> calls = ReactorCall.calls(method, lock, invocation);
    if (!KotlinDetector.isSuspendingFunction(invocation.getMethod())) {
      Flow<Object> lockedWhileCollected =
          (collector, caller) ->
              toFlow(madeBy(caller.getContext(), lock, calls)).collect(collector, caller);
      return lockedWhileCollected;
    }
    Flux<Object> signals = madeBy(continuationOf(invocation).getContext(), lock, calls);
    // Only a type that cannot be null has such a result, so no real result is replaced.
    Object skipped = method.skippedResult();
    return asReturnedBy(
        invocation.getMethod(), skipped == null ? signals : signals.defaultIfEmpty(skipped));
  }

  /** Returns the signals in the form that Spring's other advice expects of this function. */
  static Object asReturnedBy(Method method, Flux<Object> signals) {
    if (!KotlinDetector.isSuspendingFunction(method)) {
      return toFlow(signals);
    }
    return CoroutineMethods.givesFlow(method) ? signals : signals.singleOrEmpty();
  }

  static Flux<Object> fromFlow(Object flow) {
    return ReactorFlowKt.asFlux((Flow<?>) flow).cast(Object.class);
  }

  static Continuation<?> continuationOf(MethodInvocation invocation) {
    Object[] arguments = invocation.getArguments();
    return (Continuation<?>) requireNonNull(arguments[arguments.length - 1]);
  }

  /** With a buffer, the flow would end and release while its collector still had work to do. */
  private static Flow<Object> toFlow(Flux<Object> signals) {
    return FlowKt.buffer(ReactiveFlowKt.asFlow(signals), 0, BufferOverflow.SUSPEND);
  }

  private static Flux<Object> madeBy(
      CoroutineContext caller, DistributedLock lock, Flux<Object> calls) {
    List<LockHandle> enclosing = new ArrayList<>();
    caller.fold(
        enclosing,
        (found, element) -> {
          if (element instanceof Nesting.Holder holder) {
            found.addAll(holder.handles());
          }
          return found;
        });
    Nesting.check(lock, enclosing);
    return calls.contextWrite(
        context -> context.put(CoroutineContext.class, caller.minusKey(Job.Key)));
  }
}
