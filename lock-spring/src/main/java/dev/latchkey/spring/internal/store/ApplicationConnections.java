package dev.latchkey.spring.internal.store;

import com.mongodb.client.MongoClient;
import dev.latchkey.jdbc.JdbcSettings;
import dev.latchkey.mongodb.MongoSettings;
import dev.latchkey.spi.StoreSettings;
import dev.latchkey.spring.internal.config.LatchkeyProperties;
import dev.latchkey.spring.internal.config.LatchkeyProperties.Use;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.springframework.beans.factory.BeanNameAware;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.beans.factory.NoSuchBeanDefinitionException;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.config.NamedBeanHolder;
import org.springframework.core.env.Environment;
import org.springframework.util.ClassUtils;
import org.springframework.util.StringUtils;

/**
 * Turns {@code latchkey.use} into a store's settings, from the connection that Boot has set up.
 * This bean is destroyed after the client and before the beans that it has used.
 */
public final class ApplicationConnections implements BeanNameAware, DisposableBean {
  private final ConfigurableListableBeanFactory beans;
  private final Environment environment;
  private final LatchkeyProperties properties;
  private String ownName = "";
  private Runnable closePool = () -> {};

  public ApplicationConnections(
      ConfigurableListableBeanFactory beans,
      Environment environment,
      LatchkeyProperties properties) {
    this.beans = beans;
    this.environment = environment;
    this.properties = properties;
  }

  @Override
  public void setBeanName(String name) {
    ownName = name;
  }

  @Override
  public void destroy() {
    closePool.run();
  }

  StoreSettings settings(Use use) {
    try {
      if (properties.hasCredentials()) {
        throw new IllegalArgumentException(
            "it logs in as the application does, so remove latchkey.username and latchkey.password");
      }
      return switch (use) {
        case DATASOURCE -> dataSource();
        case REDIS -> redis();
        case MONGODB -> mongoDb();
      };
    } catch (IllegalArgumentException | NoSuchBeanDefinitionException e) {
      throw new IllegalStateException(
          "latchkey.use=" + use.name().toLowerCase(Locale.ROOT) + ": " + e.getMessage(), e);
    }
  }

  private StoreSettings dataSource() {
    type("dev.latchkey:lock-jdbc", "dev.latchkey.jdbc.JdbcSettings");
    DataSource pool = bean(DataSource.class);
    if (ClassUtils.isPresent("com.zaxxer.hikari.HikariDataSource", beans.getBeanClassLoader())) {
      Optional<PoolCopy> copy = PoolCopy.of(pool);
      if (copy.isPresent()) {
        pool = copy.get();
        closePool = copy.get()::close;
      }
    }
    return properties.create() ? JdbcSettings.of(pool) : JdbcSettings.of(pool).withoutCreating();
  }

  private StoreSettings redis() {
    type("dev.latchkey:lock-redis", "dev.latchkey.redis.RedisLockProvider");
    Class<?> details =
        type(
            "spring-boot-starter-data-redis",
            "org.springframework.boot.autoconfigure.data.redis.RedisConnectionDetails",
            "org.springframework.boot.data.redis.autoconfigure.DataRedisConnectionDetails");
    return RedisDetails.settings(new Details(bean(details)), environment, beans);
  }

  private StoreSettings mongoDb() {
    type("dev.latchkey:lock-mongodb", "dev.latchkey.mongodb.MongoSettings");
    Class<?> details =
        type(
            "spring-boot-starter-mongodb",
            "org.springframework.boot.autoconfigure.mongo.MongoConnectionDetails",
            "org.springframework.boot.mongodb.autoconfigure.MongoConnectionDetails");
    // As Boot picks the database of Spring Data. Boot 4 renamed the property.
    boolean isBoot3 = details.getName().startsWith("org.springframework.boot.autoconfigure");
    String property = isBoot3 ? "spring.data.mongodb.database" : "spring.mongodb.database";
    String database =
        Optional.ofNullable(environment.getProperty(property))
            .filter(StringUtils::hasText)
            .or(() -> new Details(bean(details)).find("connectionString.database", String.class))
            .orElseThrow(
                () ->
                    new IllegalArgumentException("name a database, in the URI or by " + property));
    return MongoSettings.of(bean(MongoClient.class), database).withCreate(properties.create());
  }

  /** Returns the first of these classes that is present. */
  private Class<?> type(String dependency, String... names) {
    ClassLoader loader = beans.getBeanClassLoader();
    return Stream.of(names)
        .filter(name -> ClassUtils.isPresent(name, loader))
        .findFirst()
        .map(name -> ClassUtils.resolveClassName(name, loader))
        .orElseThrow(() -> new IllegalArgumentException("add the dependency " + dependency));
  }

  private <T> T bean(Class<T> type) {
    NamedBeanHolder<T> found = beans.resolveNamedBean(type);
    beans.registerDependentBean(found.getBeanName(), ownName);
    return found.getBeanInstance();
  }
}
