package dev.latchkey.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.latchkey.LockLostException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Primary;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.TransactionSystemException;
import org.springframework.transaction.annotation.Propagation;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.support.AbstractPlatformTransactionManager;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionTemplate;

/** Transactions that Spring's synchronization callbacks do not follow. */
class SeveralManagersTest {
  @AutoClose final TestApp app = new TestApp();
  private Shop shop;

  static class Shop {
    @Locked("sku")
    @Transactional("transactionManager")
    void sell() {
      Database.sellOne();
    }

    @Locked("sku")
    @Transactional(transactionManager = "audit", propagation = Propagation.REQUIRES_NEW)
    void sellWithOwnAudit() {
      Database.sellOne();
    }

    @Locked("sku")
    void plain() {}
  }

  static class Audit {
    @Bean
    @Primary
    JdbcTransactionManager audit() {
      return new JdbcTransactionManager(new DriverManagerDataSource("jdbc:h2:mem:"));
    }
  }

  @BeforeEach
  void start() {
    Database.setStock(1);
    shop = app.start(Shop.class, Database.class, Audit.class);
  }

  @Test
  void theLockOutlastsAnInnerTransactionOfAnotherManager() {
    assertHeldUntilTheEnd(() -> in("audit").executeWithoutResult(audit -> shop.sell()));
  }

  @Test
  void theLockIsKeptForAManagerThatHasNoSynchronization() {
    manager("transactionManager")
        .setTransactionSynchronization(AbstractPlatformTransactionManager.SYNCHRONIZATION_NEVER);
    assertHeldUntilTheEnd(shop::sell);
  }

  @Test
  void aNewTransactionOfOneManagerLeavesThatOfAnotherOpen() {
    assertHeldUntilTheEnd(shop::sellWithOwnAudit);
  }

  @Test
  void aLossRollsBackTheOuterTransaction() {
    assertThatThrownBy(
            () ->
                in("transactionManager")
                    .executeWithoutResult(
                        status -> {
                          in("audit").executeWithoutResult(audit -> shop.sell());
                          app.store.loseHold("sku");
                        }))
        .isInstanceOf(LockLostException.class);
    assertThat(Database.stock()).isOne();
  }

  @Test
  void aSuspendedTransactionKeepsNoLock() {
    TransactionTemplate outside = in("transactionManager");
    outside.setPropagationBehavior(TransactionDefinition.PROPAGATION_NOT_SUPPORTED);
    in("transactionManager")
        .executeWithoutResult(
            status -> {
              outside.executeWithoutResult(none -> shop.plain());
              assertThat(app.isLocked("sku")).isFalse();
            });
  }

  @Test
  void aCompletedTransactionKeepsNoLock() {
    List<Boolean> lockedAfterCall = new ArrayList<>();
    in("transactionManager")
        .executeWithoutResult(
            status ->
                TransactionSynchronizationManager.registerSynchronization(
                    new TransactionSynchronization() {
                      @Override
                      public void afterCompletion(int outcome) {
                        shop.plain();
                        lockedAfterCall.add(app.isLocked("sku"));
                      }
                    }));
    assertThat(lockedAfterCall).containsExactly(false);
  }

  @Test
  void anEndThatNoListenerHearsOfStillReleases() {
    assertThatThrownBy(
            () ->
                in("transactionManager")
                    .executeWithoutResult(
                        status -> {
                          shop.plain();
                          Database.beforeCommit(
                              () -> {
                                throw new TransactionSystemException("refused");
                              });
                        }))
        .hasMessage("refused");
    assertThat(app.isLocked("sku")).isFalse();
  }

  private void assertHeldUntilTheEnd(Runnable sale) {
    in("transactionManager")
        .executeWithoutResult(
            status -> {
              sale.run();
              assertThat(app.isLocked("sku")).isTrue();
            });
    assertThat(app.isLocked("sku")).isFalse();
    assertThat(Database.stock()).isZero();
  }

  private JdbcTransactionManager manager(String name) {
    return app.context.getBean(name, JdbcTransactionManager.class);
  }

  private TransactionTemplate in(String manager) {
    return new TransactionTemplate(manager(manager));
  }
}
