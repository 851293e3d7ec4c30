package dev.latchkey.spring.internal.advice;

import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionExecution;
import org.springframework.transaction.TransactionExecutionListener;
import org.springframework.transaction.support.DefaultTransactionStatus;
import org.springframework.transaction.support.ResourceTransactionManager;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/**
 * A transaction that one of the application's managers has begun on this thread.
 *
 * <p>Spring's synchronization callbacks belong to the innermost transaction only, and a manager can
 * turn them off. A method can still write in an outer transaction of another manager. So each
 * manager is listened to, and a hold can be kept until any of its transactions has ended.
 */
final class OpenTransaction {
  private static final ThreadLocal<List<OpenTransaction>> BEGUN = new ThreadLocal<>();

  private final PlatformTransactionManager manager;
  private final TransactionExecution execution;
  private final @Nullable Object resource;
  private final List<MethodHold> holds = new ArrayList<>();

  private OpenTransaction(PlatformTransactionManager manager, TransactionExecution execution) {
    this.manager = manager;
    this.execution = execution;
    this.resource = boundResource();
  }

  /** Returns the transactions of this thread that are not suspended. */
  static List<OpenTransaction> active() {
    Map<PlatformTransactionManager, OpenTransaction> innermost = new HashMap<>();
    begun().forEach(each -> innermost.put(each.manager, each));
    // No listener hears of a suspension, but it unbinds the transaction's connection.
    return innermost.values().stream()
        .filter(each -> Objects.equals(each.resource, each.boundResource()))
        .toList();
  }

  PlatformTransactionManager manager() {
    return manager;
  }

  /** Checks the hold before this transaction commits, and keeps it until the end. */
  void keep(MethodHold hold) {
    if (hold.tryJoin()) {
      holds.add(hold);
    }
  }

  private @Nullable Object boundResource() {
    return manager instanceof ResourceTransactionManager owner
        ? TransactionSynchronizationManager.getResource(owner.getResourceFactory())
        : null;
  }

  private void end(boolean committed) {
    List<OpenTransaction> rest = begun().stream().filter(each -> !each.equals(this)).toList();
    if (rest.isEmpty()) {
      BEGUN.remove();
    } else {
      BEGUN.set(rest);
    }
    holds.forEach(hold -> hold.leaveAfterTransaction(committed));
  }

  private static List<OpenTransaction> begun() {
    return requireNonNullElse(BEGUN.get(), List.of());
  }

  private static Optional<OpenTransaction> of(TransactionExecution execution) {
    return begun().stream().filter(each -> each.execution.equals(execution)).findAny();
  }

  /** Follows one manager. Two for one manager are equal, so that it is followed only once. */
  record Listener(PlatformTransactionManager manager) implements TransactionExecutionListener {
    @Override
    public void afterBegin(TransactionExecution execution, @Nullable Throwable failure) {
      if (failure != null || execution.isNested()) {
        return;
      }
      OpenTransaction open = new OpenTransaction(manager, execution);
      BEGUN.set(Stream.concat(begun().stream(), Stream.of(open)).toList());
      if (execution instanceof DefaultTransactionStatus status && status.isNewSynchronization()) {
        TransactionSynchronizationManager.registerSynchronization(new Completion(execution));
      }
    }

    @Override
    public void beforeCommit(TransactionExecution execution) {
      of(execution).ifPresent(open -> open.holds.forEach(hold -> hold.handle().ensureHeld()));
    }

    @Override
    public void afterCommit(TransactionExecution execution, @Nullable Throwable failure) {
      of(execution).ifPresent(open -> open.end(failure == null));
    }

    @Override
    public void afterRollback(TransactionExecution execution, @Nullable Throwable failure) {
      of(execution).ifPresent(open -> open.end(false));
    }
  }

  /**
   * Listeners hear of the end only after the transaction's after-commit events, which must not find
   * it open, and not at all if a callback throws a TransactionException before the commit.
   */
  private record Completion(TransactionExecution execution) implements TransactionSynchronization {
    @Override
    public int getOrder() {
      return HIGHEST_PRECEDENCE;
    }

    @Override
    public void afterCompletion(int status) {
      of(execution).ifPresent(open -> open.end(status == STATUS_COMMITTED));
    }
  }
}
