package dev.latchkey.spring.internal.advice;

import static java.util.Objects.requireNonNull;

import dev.latchkey.LockHandle;
import dev.latchkey.internal.hooks.CallTrace;
import dev.latchkey.internal.hooks.Nesting;
import dev.latchkey.spring.Locked;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import kotlin.Unit;
import kotlin.coroutines.AbstractCoroutineContextElement;
import kotlin.coroutines.Continuation;
import kotlin.coroutines.CoroutineContext;
import kotlinx.coroutines.Job;
import kotlinx.coroutines.ThreadContextElement;
import kotlinx.coroutines.flow.Flow;
import kotlinx.coroutines.reactor.ReactorFlowKt;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import org.springframework.aop.ProxyMethodInvocation;
import org.springframework.core.KotlinDetector;
import reactor.core.CoreSubscriber;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Operators;

/**
 * The coroutine that runs a {@link Locked} function: it keeps the lock until it has really ended,
 * is cancelled if the lock is lost, and has the hold as its thread's current one wherever it runs.
 *
 * <p>Spring starts that coroutine with no parent. Cancelling its publisher cancels it, but does not
 * wait while it finishes a blocking call or a {@code finally}. So this element of its context notes
 * its job when it first runs, and leaves the hold only when that job is complete.
 */
final class CoroutineBody extends AbstractCoroutineContextElement
    implements ThreadContextElement<CallTrace.Scope>, Nesting.Holder {
  private final MethodHold hold;
  private final AtomicReference<@Nullable Job> job = new AtomicReference<>();
  private final AtomicBoolean left = new AtomicBoolean();
  private final CompletableFuture<@Nullable Void> subscribed = new CompletableFuture<>();
  private final CompletableFuture<@Nullable Void> ended = new CompletableFuture<>();

  private CoroutineBody(MethodHold hold) {
    // A key of its own, so that an inner function's element does not replace an outer one's.
    super(new CoroutineContext.Key<CoroutineBody>() {});
    this.hold = hold;
  }

  /** Calls the function for one subscriber, whose context has the hold. */
  static void run(ProxyMethodInvocation invocation, CoreSubscriber<? super Object> subscriber) {
    MethodHold hold = subscriber.currentContext().get(MethodHold.class);
    if (!hold.tryJoin()) {
      Operators.error(subscriber, new CancellationException("The caller has been cancelled"));
      return;
    }
    CoroutineBody body = new CoroutineBody(hold);
    try {
      CoroutineContext caller = subscriber.currentContext().get(CoroutineContext.class);
      body.watch(body.call(invocation, caller.plus(body))).subscribe(subscriber);
    } finally {
      body.subscribed.complete(null);
    }
  }

  @Override
  public List<LockHandle> handles() {
    return List.of(hold.handle());
  }

  @Override
  public CallTrace.Scope updateThreadContext(CoroutineContext context) {
    job.compareAndSet(null, context.get(Job.Key));
    return hold.enter();
  }

  @Override
  public void restoreThreadContext(CoroutineContext context, CallTrace.Scope entered) {
    entered.close();
  }

  private Flux<Object> call(ProxyMethodInvocation invocation, CoroutineContext context) {
    try {
      if (!KotlinDetector.isSuspendingFunction(invocation.getMethod())) {
        Flow<?> flow = (Flow<?>) requireNonNull(hold.run(invocation.invocableClone()));
        return ReactorFlowKt.asFlux(flow, context).cast(Object.class);
      }
      Object[] arguments = invocation.getArguments().clone();
      arguments[arguments.length - 1] = new ContextOnly(context);
      return Flux.from(
          (Publisher<?>) requireNonNull(hold.run(invocation.invocableClone(arguments))));
    } catch (Throwable failure) {
      return Flux.error(failure);
    }
  }

  private Flux<Object> watch(Flux<Object> signals) {
    LockHandle handle = hold.handle();
    // The loss is a value and not an error, since only a value makes Reactor cancel the function.
    AtomicBoolean isLost = new AtomicBoolean();
    Mono<?> loss =
        Mono.fromFuture(handle.whenLost().toCompletableFuture(), true)
            .doOnNext(reason -> isLost.set(true));
    Mono<Object> report = Mono.fromFuture(ended, true).then(Mono.fromRunnable(handle::ensureHeld));
    return signals
        .doOnTerminate(this::end)
        .doFinally(signal -> subscribed.thenRun(this::endAfterJob))
        .takeUntilOther(loss)
        .concatWith(Mono.defer(() -> isLost.get() ? report : Mono.empty()));
  }

  /**
   * Runs once the job, if there is one, has been cancelled or has ended. One that has not been seen
   * by now never runs the function: an unconfined job starts within the subscribe, and a dispatcher
   * updates the thread's context before it checks that the job is still active.
   */
  private void endAfterJob() {
    Job seen = job.get();
    if (seen == null) {
      end();
    } else {
      seen.invokeOnCompletion(
          cause -> {
            end();
            return Unit.INSTANCE;
          });
    }
  }

  private void end() {
    if (left.compareAndSet(false, true)) {
      hold.leaveAsync();
      ended.complete(null);
    }
  }

  /** Spring takes the context of the continuation that it is given, and resumes another. */
  private record ContextOnly(CoroutineContext context) implements Continuation<Object> {
    @Override
    public CoroutineContext getContext() {
      return context;
    }

    @Override
    public void resumeWith(Object result) {
      throw new IllegalStateException("Advice inside @Locked resumed the function's caller itself");
    }
  }
}
