package dev.latchkey.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.latchkey.LockBusyException;
import dev.latchkey.LockLostException;
import dev.latchkey.StaleTokenException;
import jakarta.persistence.EntityManagerFactory;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.logging.Logger;
import javax.sql.DataSource;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.ApplicationContext;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.mock.web.MockHttpServletRequest;
import org.springframework.orm.jpa.support.OpenEntityManagerInViewInterceptor;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.support.TransactionTemplate;
import org.springframework.web.context.request.ServletWebRequest;

/** Stale reads and fenced methods, with Boot's own JPA set-up on real databases. */
class JpaTest {
  private static final Runnable NOTHING = () -> {};

  @AutoClose final TestApp other = new TestApp();

  enum Server {
    POSTGRESQL,
    MARIADB
  }

  @ParameterizedTest
  @EnumSource(Server.class)
  void entitiesOfAnOpenViewAreRefusedBeforeTheMethodRuns(Server server) {
    on(server, "fail")
        .run(
            context -> {
              JpaShop shop = stocked(context);
              inView(context, () -> shop.sell(NOTHING));
              for (Runnable sale : List.<Runnable>of(() -> shop.sell(NOTHING), shop::sellApart)) {
                assertThatIllegalStateException()
                    .isThrownBy(
                        () ->
                            inView(
                                context,
                                () -> {
                                  shop.units();
                                  sale.run();
                                }))
                    .withMessageContainingAll(
                        "JpaShop.sell", Item.class.getName(), "open-in-view=false");
              }
              assertThat(shop.units()).isEqualTo(9);
            });
  }

  @Test
  void byDefaultEachMethodWarnsOnce() {
    List<String> warnings = new CopyOnWriteArrayList<>();
    Logger log = Logger.getLogger("dev.latchkey");
    var level = log.getLevel();
    log.setLevel(java.util.logging.Level.WARNING);
    log.setFilter(record -> warnings.add(record.getMessage()));
    try {
      on(Server.POSTGRESQL, "")
          .run(
              context -> {
                JpaShop shop = stocked(context);
                for (int i = 0; i < 3; i++) {
                  inView(
                      context,
                      () -> {
                        shop.units();
                        shop.sell(NOTHING);
                      });
                }
                assertThat(shop.units()).isEqualTo(7);
              });
    } finally {
      log.setFilter(null);
      log.setLevel(level);
    }
    assertThat(warnings)
        .filteredOn(text -> text.contains("JpaShop.sell"))
        .singleElement()
        .asString()
        .contains("open-in-view=false");
  }

  @ParameterizedTest
  @EnumSource(Server.class)
  void aCallersEntitiesAreRefusedUnlessReadUnderTheLockOrSetAside(Server server) {
    on(server, "fail")
        .run(
            context -> {
              JpaShop shop = stocked(context);
              TransactionTemplate caller = transactions(context);
              assertThatIllegalStateException()
                  .isThrownBy(() -> caller.execute(status -> shop.units() + shop.sell(NOTHING)))
                  .withMessageContaining("the method that begins the transaction");
              caller.execute(status -> shop.sell(NOTHING) + shop.sell(NOTHING));
              caller.executeWithoutResult(
                  status -> {
                    shop.units();
                    shop.sellApart();
                  });
              assertThat(shop.units()).isEqualTo(7);
            });
  }

  @ParameterizedTest
  @EnumSource(Server.class)
  void anOpenSnapshotIsRefused(Server server) {
    on(server, "fail")
        .run(
            context -> {
              JpaShop shop = stocked(context);
              JdbcTemplate jdbc = new JdbcTemplate(context.getBean(DataSource.class));
              TransactionTemplate caller = transactions(context);
              Runnable readThenSell =
                  () ->
                      caller.execute(
                          status ->
                              jdbc.queryForList("SELECT * FROM item").size() + shop.sell(NOTHING));
              if (server == Server.POSTGRESQL) {
                caller.setIsolationLevel(TransactionDefinition.ISOLATION_REPEATABLE_READ);
              }
              assertThatIllegalStateException()
                  .isThrownBy(readThenSell::run)
                  .withMessageContaining("above READ COMMITTED");

              caller.setIsolationLevel(TransactionDefinition.ISOLATION_READ_COMMITTED);
              readThenSell.run();
              assertThat(shop.units()).isEqualTo(9);
            });
  }

  @ParameterizedTest
  @EnumSource(Server.class)
  void aFencedMethodWithAStaleTokenDoesNotRun(Server server) {
    on(server, "fail")
        .run(
            context -> {
              JpaShop shop = stocked(context);
              long token = shop.sell(NOTHING);
              JdbcTemplate jdbc = new JdbcTemplate(context.getBean(DataSource.class));
              assertThat(
                      jdbc.update(
                          "UPDATE latchkey_fence SET token = token + 100000 WHERE token = ?",
                          token))
                  .isOne();

              assertThatThrownBy(() -> shop.sell(NOTHING))
                  .isInstanceOfSatisfying(
                      StaleTokenException.class,
                      stale -> assertThat(stale.recordedToken()).hasValue(token + 100_000));
              assertThat(shop.units()).isEqualTo(9);
            });
  }

  @ParameterizedTest
  @EnumSource(Server.class)
  void theNextHolderIsToldOfARevokedOnesOpenTransaction(Server server) {
    on(server, "fail")
        .run(
            context -> {
              JpaShop shop = stocked(context);
              Runnable hang =
                  () -> {
                    other.store.loseHold("item");
                    assertThat(CompletableFuture.supplyAsync(() -> shop.sell(NOTHING)))
                        .failsWithin(TestApp.LONG)
                        .withThrowableThat()
                        .havingCause()
                        .isInstanceOf(LockBusyException.class)
                        .withMessageContaining("an earlier holder's transaction is still open");
                  };
              assertThatThrownBy(() -> shop.sell(hang)).isInstanceOf(LockLostException.class);
              shop.sell(NOTHING);
              assertThat(shop.units()).isEqualTo(9);
            });
  }

  private ApplicationContextRunner on(Server server, String staleReads) {
    return BootApp.with("DataSource|HibernateJpa|Transaction|Aop")
        .withUserConfiguration(JpaShop.class)
        .withPropertyValues(
            "latchkey.url=" + other.store.url(),
            "latchkey.stale-reads=" + staleReads,
            "spring.jpa.hibernate.ddl-auto=update",
            "spring.datasource.url="
                + (server == Server.MARIADB ? MariaDb.SERVER.url() : Database.SERVER.url()));
  }

  /** Each test has a new lock store, so the tokens of the last one must go. */
  private static JpaShop stocked(ApplicationContext context) {
    new JdbcTemplate(context.getBean(DataSource.class)).update("DELETE FROM latchkey_fence");
    JpaShop shop = context.getBean(JpaShop.class);
    shop.stock();
    return shop;
  }

  private static TransactionTemplate transactions(ApplicationContext context) {
    return new TransactionTemplate(context.getBean(PlatformTransactionManager.class));
  }

  /** Runs a request's work under the interceptor that Boot installs by default. */
  private static void inView(ApplicationContext context, Runnable work) {
    var view = new OpenEntityManagerInViewInterceptor();
    view.setEntityManagerFactory(context.getBean(EntityManagerFactory.class));
    var request = new ServletWebRequest(new MockHttpServletRequest());
    view.preHandle(request);
    try {
      work.run();
    } finally {
      view.afterCompletion(request, null);
    }
  }
}
