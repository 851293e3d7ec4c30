package dev.latchkey.spring.internal.store;

import dev.latchkey.LockClient;
import dev.latchkey.jdbc.FenceGuard;
import dev.latchkey.jdbc.TransactionLocks;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanCreationException;
import org.springframework.beans.factory.BeanCurrentlyInCreationException;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.beans.factory.config.InstantiationAwareBeanPostProcessor;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.sql.init.dependency.DependsOnDatabaseInitialization;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Lazy;
import org.springframework.context.annotation.Role;

/**
 * Has Flyway, Liquibase and Boot's SQL scripts run before any bean that may create Latchkey's
 * tables. Flyway refuses a new database that has tables, and a migration may create them itself.
 *
 * <p>The beans do not simply depend on the migration, since it may need them: a Flyway callback or
 * a JPA entity listener can take the client. Such a cycle must not stop an application whose locks
 * are elsewhere, or whose database is not new.
 */
@Configuration(proxyBeanMethods = false)
@ConditionalOnClass({FenceGuard.class, DependsOnDatabaseInitialization.class})
public final class SchemaOrder {
  private static final System.Logger LOG = System.getLogger("dev.latchkey");

  /** Boot runs every migration before it creates this. */
  record Migrated() {}

  @Bean
  @Lazy
  @DependsOnDatabaseInitialization
  Migrated latchkeyMigrated() {
    return new Migrated();
  }

  @Bean
  @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
  static InstantiationAwareBeanPostProcessor latchkeySchemaOrder(BeanFactory beans) {
    return new InstantiationAwareBeanPostProcessor() {
      @Override
      public @Nullable Object postProcessBeforeInstantiation(Class<?> type, String name) {
        if (Stream.of(LockClient.class, FenceGuard.class, TransactionLocks.class)
            .anyMatch(creator -> creator.isAssignableFrom(type))) {
          migrateBefore(name, beans);
        }
        return null;
      }
    };
  }

  /** Runs the migrations that have not run yet, for the sake of the bean or guard of this name. */
  public static void migrateBefore(String name, BeanFactory beans) {
    try {
      beans.getBeanProvider(Migrated.class).getIfAvailable();
    } catch (BeanCreationException e) {
      if (!e.contains(BeanCurrentlyInCreationException.class)) {
        throw e;
      }
      LOG.log(
          System.Logger.Level.WARNING,
          "The bean ''{0}'' cannot wait for the database''s migration, which needs it. If it creates"
              + " tables in a new database, Flyway will refuse to migrate that. Inject it with @Lazy"
              + " into migrations, callbacks and entity listeners.",
          name);
    }
  }
}
