package dev.latchkey.spring;

import jakarta.persistence.EntityManager;
import jakarta.persistence.PersistenceContext;
import org.springframework.context.annotation.Bean;
import org.springframework.orm.jpa.persistenceunit.PersistenceManagedTypes;
import org.springframework.transaction.annotation.Propagation;
import org.springframework.transaction.annotation.Transactional;

/** An ordinary service on JPA. */
class JpaShop {
  @PersistenceContext EntityManager entities;

  @Bean
  static PersistenceManagedTypes entityTypes() {
    return PersistenceManagedTypes.of(Item.class.getName());
  }

  @Transactional
  void stock() {
    entities.merge(new Item());
  }

  int units() {
    return entities.find(Item.class, 1L).units;
  }

  @Locked(name = "item", fenced = true, waitFor = "1s")
  @Transactional
  long sell(Runnable then) {
    entities.find(Item.class, 1L).units--;
    then.run();
    return CurrentLock.fencingToken();
  }

  @Locked("item")
  @Transactional(propagation = Propagation.REQUIRES_NEW)
  void sellApart() {
    entities.find(Item.class, 1L).units--;
  }
}
