package dev.latchkey.spring.internal.advice;

import dev.latchkey.spring.Locked;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.transaction.ConfigurableTransactionManager;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionExecution;
import org.springframework.transaction.TransactionExecutionListener;

/**
 * Checks the locks of the running {@link Locked} methods as the last step before any commit on
 * their thread. It listens to the transaction managers, rather than advising methods, so it also
 * sees a {@code TransactionTemplate} and the transactions of other beans that the method calls.
 */
final class CommitCheck implements BeanPostProcessor, TransactionExecutionListener {
  /**
   * Holds whose transaction is past its check. A transaction that an after-commit callback opens
   * meanwhile is not refused, since its error would tell the caller that the first had failed.
   */
  private final Map<MethodHold, TransactionExecution> committing = new ConcurrentHashMap<>();

  @Override
  public Object postProcessBeforeInitialization(Object bean, String name) {
    // A reactive manager calls its listeners on any thread.
    if (bean instanceof ConfigurableTransactionManager manager
        && bean instanceof PlatformTransactionManager threadBound) {
      Set<TransactionExecutionListener> listeners =
          new LinkedHashSet<>(manager.getTransactionExecutionListeners());
      listeners.add(new OpenTransaction.Listener(threadBound));
      listeners.add(this);
      manager.setTransactionExecutionListeners(new ArrayList<>(listeners));
    }
    return bean;
  }

  @Override
  public void beforeCommit(TransactionExecution transaction) {
    if (transaction.isNested()) {
      return;
    }
    CallerTransaction.checkHolds();
    for (MethodHold hold : MethodHold.onThisThread()) {
      if (transaction.isReadOnly()) {
        hold.check();
      } else if (committing.putIfAbsent(hold, transaction) == null) {
        hold.handle().ensureHeld();
      }
    }
  }

  @Override
  public void afterCommit(TransactionExecution transaction, @Nullable Throwable failure) {
    for (MethodHold hold : MethodHold.onThisThread()) {
      if (committing.remove(hold, transaction) && failure == null) {
        hold.markCommitted();
      }
    }
  }

  @Override
  public void afterRollback(TransactionExecution transaction, @Nullable Throwable failure) {
    MethodHold.onThisThread().forEach(hold -> committing.remove(hold, transaction));
  }
}
