package dev.latchkey.spring.internal.advice;

import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** Ties a hold to the innermost transaction that was open before its method was called. */
final class CallerTransaction implements TransactionSynchronization {
  private final MethodHold hold;

  private CallerTransaction(MethodHold hold) {
    this.hold = hold;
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
    hold.leaveAfterTransaction(status == STATUS_COMMITTED);
  }
}
