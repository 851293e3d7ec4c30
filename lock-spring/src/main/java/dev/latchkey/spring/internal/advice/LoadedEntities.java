package dev.latchkey.spring.internal.advice;

import static java.util.stream.Collectors.joining;

import jakarta.persistence.EntityManager;
import java.util.Optional;
import java.util.Set;
import org.hibernate.Session;
import org.hibernate.engine.spi.EntityKey;
import org.springframework.orm.jpa.EntityManagerHolder;

/** Finds entities in the persistence context that a method is about to use. Needs Hibernate. */
final class LoadedEntities {
  private static final int MAX_TYPES_SHOWN = 3;

  private LoadedEntities() {}

  /** Returns the cause and the cure, if this resource of the thread has entities. */
  static Optional<String> in(Object resource, boolean suspendsCaller) {
    // Suspending a transaction sets its context aside, but one that is open for the view is reused.
    if (!(resource instanceof EntityManagerHolder holder)
        || (suspendsCaller && holder.getEntityManager().isJoinedToTransaction())) {
      return Optional.empty();
    }
    EntityManager context = holder.getEntityManager();
    if (!(context.getDelegate() instanceof Session session)
        || session.getStatistics().getEntityCount() == 0) {
      return Optional.empty();
    }
    Set<?> keys = session.getStatistics().getEntityKeys();
    String types =
        keys.stream()
            .map(key -> ((EntityKey) key).getEntityName())
            .distinct()
            .limit(MAX_TYPES_SHOWN)
            .collect(joining(", "));
    return Optional.of(
        "It was entered with entities that JPA loaded before the lock ("
            + types
            + "), and will hand back unchanged if the method reads them again. "
            + (context.isJoinedToTransaction()
                ? "Put @Locked on the method that begins the transaction, or make this one REQUIRES_NEW."
                : "Set spring.jpa.open-in-view=false, so that each transaction reads afresh."));
  }
}
