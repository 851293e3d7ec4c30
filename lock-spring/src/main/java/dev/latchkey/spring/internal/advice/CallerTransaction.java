package dev.latchkey.spring.internal.advice;

import dev.latchkey.LockLostException;
import java.lang.reflect.Method;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.annotation.AnnotationTransactionAttributeSource;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** Ties a hold to a transaction that was open before its method was called. */
final class CallerTransaction implements TransactionSynchronization {
  private final MethodHold hold;

  private CallerTransaction(MethodHold hold) {
    this.hold = hold;
  }

  /** Returns false for a method that suspends its caller's transaction. */
  static boolean isJoinedBy(Method method, Class<?> type) {
    TransactionDefinition own =
        new AnnotationTransactionAttributeSource(false).getTransactionAttribute(method, type);
    return own == null
        || (own.getPropagationBehavior() != TransactionDefinition.PROPAGATION_REQUIRES_NEW
            && own.getPropagationBehavior() != TransactionDefinition.PROPAGATION_NOT_SUPPORTED);
  }

  static boolean isOpen() {
    return TransactionSynchronizationManager.isActualTransactionActive()
        && TransactionSynchronizationManager.isSynchronizationActive();
  }

  static void keepUntilCompletion(MethodHold hold) {
    if (hold.tryJoin()) {
      TransactionSynchronizationManager.registerSynchronization(new CallerTransaction(hold));
    }
  }

  /** Checks each hold that is tied to this thread's transaction. */
  static void checkHolds() {
    if (TransactionSynchronizationManager.isSynchronizationActive()) {
      for (var callback : TransactionSynchronizationManager.getSynchronizations()) {
        if (callback instanceof CallerTransaction tie) {
          tie.hold.handle().ensureHeld();
        }
      }
    }
  }

  // Other callbacks can run after this one, so CommitCheck checks again where it can listen.
  @Override
  public void beforeCommit(boolean readOnly) {
    hold.handle().ensureHeld();
  }

  @Override
  public void afterCompletion(int status) {
    if (status == STATUS_COMMITTED) {
      hold.markCommitted();
    }
    try {
      hold.leave();
    } catch (LockLostException ignored) {
      // The transaction has failed already, and the client's listeners hear of the loss.
    }
  }
}
