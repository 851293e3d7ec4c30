package dev.latchkey.spring.internal.advice;

import dev.latchkey.LockLostException;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.transaction.NoTransactionException;
import org.springframework.transaction.reactive.TransactionSynchronization;
import org.springframework.transaction.reactive.TransactionSynchronizationManager;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * Ties a hold to the reactive transaction that its method runs in, its own or its caller's. That
 * transaction is in the subscriber's context, so this advice sits inside the transaction advice.
 */
final class ReactiveTransactionAdvice implements MethodInterceptor {
  @Override
  public @Nullable Object invoke(MethodInvocation invocation) throws Throwable {
    // A transaction that is bound to this thread ends as the body returns: don't defer the body.
    if (CallerTransaction.isOpen()) {
      return invocation.proceed();
    }
    return ReactorCall.asReturnedBy(
        invocation,
        Flux.deferContextual(
            context -> {
              MethodHold hold = context.get(MethodHold.class);
              return enlist(hold)
                  .thenMany(Flux.defer(() -> ReactorCall.callMethod(hold, invocation)));
            }));
  }

  private static Mono<?> enlist(MethodHold hold) {
    return TransactionSynchronizationManager.forCurrentTransaction()
        .onErrorComplete(NoTransactionException.class)
        .filter(manager -> manager.isActualTransactionActive() && manager.isSynchronizationActive())
        .doOnNext(
            manager -> {
              if (hold.tryJoin()) {
                manager.registerSynchronization(
                    new Completion(hold, manager.isCurrentTransactionReadOnly()));
              }
            });
  }

  private record Completion(MethodHold hold, boolean readOnly)
      implements TransactionSynchronization {
    @Override
    public Mono<Void> beforeCommit(boolean ignored) {
      return Mono.fromRunnable(hold.handle()::ensureHeld);
    }

    @Override
    public Mono<Void> afterCompletion(int status) {
      if (status == STATUS_COMMITTED && !readOnly) {
        hold.markCommitted();
      }
      return Mono.fromFuture(hold::leaveAsync, true).onErrorComplete(LockLostException.class);
    }
  }
}
