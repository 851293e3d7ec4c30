package dev.latchkey.spring.internal.advice;

import dev.latchkey.spring.internal.config.LatchkeyProperties.StaleReads;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/**
 * Notices that a method is entered with data that was read before its lock was taken. The lock
 * would then keep other writers out while the method works on values that they have replaced.
 */
final class StaleReadCheck {
  private static final System.Logger LOG = System.getLogger("dev.latchkey");
  private static final boolean HAS_JDBC =
      LockedMethod.isPresent("org.springframework.jdbc.datasource.ConnectionHolder");
  private static final boolean HAS_HIBERNATE =
      LockedMethod.isPresent("org.springframework.orm.jpa.EntityManagerHolder")
          && LockedMethod.isPresent("org.hibernate.Session");

  private final String method;
  private final MethodTransaction transaction;
  private final StaleReads policy;
  private final AtomicBoolean hasWarned = new AtomicBoolean();

  StaleReadCheck(String method, MethodTransaction transaction, StaleReads policy) {
    this.method = method;
    this.transaction = transaction;
    this.policy = policy;
  }

  /** Warns or throws, as the policy says, if this thread has such data. */
  void check() {
    if (policy == StaleReads.OFF || hasWarned.get()) {
      return;
    }
    for (Object resource :
        List.copyOf(TransactionSynchronizationManager.getResourceMap().values())) {
      findIn(resource).ifPresent(this::report);
    }
  }

  private Optional<String> findIn(Object resource) {
    boolean suspends = transaction.suspendsCaller();
    Optional<String> entities =
        HAS_HIBERNATE ? LoadedEntities.in(resource, suspends) : Optional.empty();
    return entities.or(() -> HAS_JDBC && !suspends ? OpenSnapshot.in(resource) : Optional.empty());
  }

  private void report(String finding) {
    String message = method + " can lose another holder's writes. " + finding;
    if (policy == StaleReads.FAIL) {
      throw new IllegalStateException(message);
    }
    if (!hasWarned.getAndSet(true)) {
      LOG.log(
          System.Logger.Level.WARNING,
          message + " This is logged once; latchkey.stale-reads=fail refuses such calls.");
    }
  }
}
