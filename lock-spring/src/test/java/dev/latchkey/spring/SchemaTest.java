package dev.latchkey.spring;

import static org.assertj.core.api.Assertions.assertThat;

import dev.latchkey.LockClient;
import dev.latchkey.Locks;
import dev.latchkey.jdbc.FenceGuard;
import dev.latchkey.jdbc.JdbcSettings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.UUID;
import javax.sql.DataSource;
import org.flywaydb.core.api.callback.BaseCallback;
import org.flywaydb.core.api.callback.Callback;
import org.flywaydb.core.api.callback.Context;
import org.flywaydb.core.api.callback.Event;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.autoconfigure.AutoConfigurationPackage;
import org.springframework.boot.test.context.assertj.AssertableApplicationContext;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.annotation.Bean;
import org.springframework.core.io.ClassPathResource;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;

/** Latchkey and each of Boot's migration tools start on one new database. */
class SchemaTest {
  private static final String SCRIPTS = "SqlInitialization|DataSourceInitialization";

  @TempDir Path files;

  /** Has the client made first, as any bean of the application may. */
  record Shop(LockClient client) {}

  static class OwnBeans {
    @Bean
    FenceGuard guard(DataSource pool) {
      return FenceGuard.on(pool);
    }

    @Bean
    LockClient locks(DataSource pool) {
      return Locks.builder().store(JdbcSettings.of(pool)).build();
    }
  }

  static class CallbackThatLocks {
    @Bean
    Callback callback(LockClient client) {
      return new BaseCallback() {
        @Override
        public void handle(Event event, Context context) {
          client.lock("migration").acquire(TestApp.LONG).close();
        }
      };
    }
  }

  @AutoConfigurationPackage(basePackages = "no.entities")
  static class Jpa {}

  @ParameterizedTest
  @CsvSource({"postgresql, eager", "postgresql, lazy", "mysql, eager"})
  void flywayFindsTheDatabaseEmpty(String dialect, String connect) throws IOException {
    String url = newDatabase(dialect);
    flyway(url, "")
        .withPropertyValues("latchkey.url=" + url, "latchkey.connect=" + connect)
        .run(SchemaTest::assertLocks);
  }

  @Test
  void theApplicationsOwnClientAndGuardWaitToo() throws IOException {
    flyway(newDatabase("postgresql"), "")
        .withUserConfiguration(OwnBeans.class)
        .run(SchemaTest::assertLocks);
  }

  @Test
  void aMigrationMayStillUseTheClient() throws IOException {
    flyway(newDatabase("postgresql"), "")
        .withUserConfiguration(CallbackThatLocks.class)
        .withPropertyValues("latchkey.url=memory:" + UUID.randomUUID())
        .run(SchemaTest::assertLocks);
  }

  @ParameterizedTest
  @ValueSource(strings = {"postgresql", "mysql"})
  void flywayAppliesLatchkeysFilesBesideJpa(String dialect) throws IOException {
    copy(dialect, "V1__latchkey.sql", "V2__latchkey.sql");
    copy(dialect, "V2__latchkey.sql", "V3__latchkey.sql");
    copy(dialect, "latchkey.sql", "V4__latchkey_again.sql");
    flyway(newDatabase(dialect), "|HibernateJpa")
        .withUserConfiguration(Jpa.class)
        .withPropertyValues("latchkey.use=datasource", "latchkey.create=false")
        .run(SchemaTest::assertMigrationMadeSchema);
  }

  @ParameterizedTest
  @ValueSource(strings = {"postgresql", "mysql"})
  void liquibaseAppliesLatchkeysFiles(String dialect) {
    String url = newDatabase(dialect);
    on(url, "Liquibase")
        .withSystemProperties("liquibase.analytics.enabled=false")
        .withPropertyValues(
            "spring.liquibase.change-log=classpath:liquibase-" + dialect + ".yaml",
            "spring.liquibase.analytics-enabled=false",
            "latchkey.url=" + url,
            "latchkey.create=false")
        .run(SchemaTest::assertMigrationMadeSchema);
  }

  @Test
  void aScriptThatRunsAfterJpaAppliesLatchkeysFile() {
    on(newDatabase("postgresql"), SCRIPTS + "|HibernateJpa")
        .withUserConfiguration(Jpa.class)
        .withPropertyValues(
            "spring.jpa.defer-datasource-initialization=true",
            "spring.sql.init.mode=always",
            "spring.sql.init.schema-locations=classpath:dev/latchkey/jdbc/postgresql/latchkey.sql",
            "spring.sql.init.separator=^^^ END OF SCRIPT ^^^",
            "latchkey.use=datasource",
            "latchkey.create=false")
        .run(SchemaTest::assertMigrationMadeSchema);
  }

  @Test
  void aScriptRunsBeforeLatchkeyCreatesAnything() throws IOException {
    Path script = files.resolve("schema.sql");
    Files.writeString(
        script,
        "CREATE TABLE seen AS SELECT count(*) AS tables FROM information_schema.tables WHERE table_schema = database() AND table_name LIKE 'latchkey%';");
    on(newDatabase("mysql"), SCRIPTS)
        .withPropertyValues(
            "spring.sql.init.mode=always",
            "spring.sql.init.schema-locations=" + script.toUri(),
            "latchkey.use=datasource")
        .run(
            context -> {
              assertLocks(context);
              assertThat(number(context, "SELECT tables FROM seen")).isZero();
            });
  }

  @Test
  void createFalseCreatesNothing() {
    String url = newDatabase("postgresql");
    for (String store : new String[] {"latchkey.use=datasource", "latchkey.url=" + url}) {
      on(url, "DataSource")
          .withPropertyValues(store, "latchkey.create=false")
          .run(context -> assertThat(context).getFailure().hasMessageContaining("latchkey.sql"));
    }
  }

  private ApplicationContextRunner flyway(String url, String more) throws IOException {
    Files.writeString(files.resolve("V1__stock.sql"), "CREATE TABLE stock (units int);");
    return on(url, "Flyway" + more)
        .withPropertyValues("spring.flyway.locations=filesystem:" + files);
  }

  private static ApplicationContextRunner on(String url, String tools) {
    return BootApp.with("DataSource|" + tools)
        .withBean(Shop.class)
        .withPropertyValues(
            "spring.datasource.url=" + url, "spring.datasource.hikari.minimum-idle=0");
  }

  private void copy(String dialect, String file, String as) throws IOException {
    var original = new ClassPathResource("dev/latchkey/jdbc/" + dialect + "/" + file);
    Files.write(files.resolve(as), original.getContentAsByteArray());
  }

  private static String newDatabase(String dialect) {
    String url = dialect.equals("mysql") ? MariaDb.SERVER.url() : Database.SERVER.url();
    String name = "shop_" + UUID.randomUUID().toString().replace("-", "");
    // A schema is to PostgreSQL what a database is to MariaDB.
    new JdbcTemplate(new DriverManagerDataSource(url)).execute("CREATE SCHEMA " + name);
    return dialect.equals("mysql")
        ? url.replace("/latchkey?", "/" + name + "?")
        : url + "&currentSchema=" + name;
  }

  private static void assertMigrationMadeSchema(AssertableApplicationContext context) {
    assertLocks(context);
    assertThat(number(context, "SELECT max(version) FROM latchkey_schema")).isGreaterThan(1);
  }

  private static void assertLocks(AssertableApplicationContext context) {
    if (context.getStartupFailure() != null) {
      throw new AssertionError(context.getStartupFailure());
    }
    context
        .getBean(LockClient.class)
        .lock("a")
        .call(TestApp.LONG, held -> assertThat(held.fencingToken()).isPositive());
  }

  private static int number(AssertableApplicationContext context, String query) {
    return new JdbcTemplate(context.getBean(DataSource.class)).queryForObject(query, Integer.class);
  }
}
