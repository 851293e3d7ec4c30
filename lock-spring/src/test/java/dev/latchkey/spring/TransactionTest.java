package dev.latchkey.spring;

import static dev.latchkey.spring.Database.afterCommit;
import static dev.latchkey.spring.Database.beforeCommit;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.latchkey.LockClient;
import dev.latchkey.LockHandle;
import dev.latchkey.LockLostException;
import dev.latchkey.spring.internal.advice.LockedAdvisor;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.springframework.transaction.ConfigurableTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.TransactionExecution;
import org.springframework.transaction.TransactionExecutionListener;
import org.springframework.transaction.annotation.EnableTransactionManagement;
import org.springframework.transaction.annotation.Propagation;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.support.TransactionTemplate;
import reactor.core.publisher.Mono;

class TransactionTest {
  @AutoClose final TestApp app = new TestApp();

  static class Shop {
    @Locked(name = "sku", waitFor = "1m")
    @Transactional
    boolean sell(Runnable then) {
      return sellAnd(then);
    }

    @Locked("sku")
    @Transactional(propagation = Propagation.REQUIRES_NEW)
    boolean sellApart() {
      return Database.sellOne();
    }

    @Locked("sku")
    @Transactional
    CompletableFuture<Boolean> sellAsync(CompletableFuture<Boolean> receipt) {
      Database.sellOne();
      return receipt;
    }

    @Locked("sku")
    Mono<Boolean> sellOnSubscription() {
      return Mono.fromSupplier(Database::sellOne);
    }

    @Locked("sku")
    @Transactional(readOnly = true)
    void look(Runnable body) {
      body.run();
    }

    @Locked("sku")
    void facade(Runnable body) {
      body.run();
    }

    @Transactional
    boolean sellReleasingEarly(LockClient locks, Runnable then) {
      return locks.lock("sku").call(TestApp.LONG, held -> sellAnd(then));
    }

    private static boolean sellAnd(Runnable then) {
      boolean sold = Database.sellOne();
      then.run();
      return sold;
    }
  }

  @EnableTransactionManagement(order = 0)
  static class EarlyTransactions {}

  @BeforeEach
  void lastUnit() {
    Database.setStock(1);
  }

  /** The control: the same race, with the lock released inside the transaction, does oversell. */
  @Test
  void releasingBeforeCommitOversells() {
    Shop shop = shop();
    assertThat(race(then -> shop.sellReleasingEarly(app.client(), then)))
        .containsExactly(true, true);
  }

  @Test
  void theLastUnitIsSoldOnce() {
    assertThat(race(shop()::sell)).containsExactly(true, false);
  }

  @Test
  void theLastUnitIsSoldOnceInsideACallersTransaction() {
    Shop shop = shop();
    assertThat(race(then -> transactions().execute(status -> shop.sell(then))))
        .containsExactly(true, false);
  }

  @Test
  void theLockPrecedesTheTransactionWhereverItsAdviceIsOrdered() {
    Shop shop = app.start(Shop.class, Database.class, EarlyTransactions.class);
    assertThat(app.context.getBean(LockedAdvisor.class).getOrder()).isNegative();
    List<Boolean> lockedAtBegin = new ArrayList<>();
    app.context
        .getBean(ConfigurableTransactionManager.class)
        .addListener(
            new TransactionExecutionListener() {
              @Override
              public void beforeBegin(TransactionExecution transaction) {
                lockedAtBegin.add(app.isLocked("sku"));
              }
            });
    shop.sell(() -> {});
    assertThat(lockedAtBegin).containsExactly(true);
  }

  @Test
  void aJoinedHoldEndsWithARollbackToo() {
    Shop shop = shop();
    transactions()
        .executeWithoutResult(
            status -> {
              shop.sell(() -> {});
              shop.sell(() -> {});
              assertThat(app.isLocked("sku")).isTrue();
              status.setRollbackOnly();
            });
    assertThat(app.isLocked("sku")).isFalse();
    assertThat(Database.stock()).isOne();
  }

  @Test
  void aMethodWithItsOwnTransactionDoesNotWaitForTheCallers() {
    Shop shop = shop();
    transactions()
        .executeWithoutResult(
            status -> {
              assertThat(shop.sellApart()).isTrue();
              assertThat(app.isLocked("sku")).isFalse();
            });
  }

  @Test
  void aLossBeforeCommitRollsBack() {
    Shop shop = shop();
    assertRolledBack(() -> shop.sell(() -> app.lose(CurrentLock.handle())));
  }

  @Test
  void aLossAfterTheMethodRollsBackItsCallersTransaction() {
    Shop shop = shop();
    AtomicReference<LockHandle> held = new AtomicReference<>();
    assertRolledBack(
        () ->
            transactions()
                .executeWithoutResult(
                    status -> {
                      shop.sell(() -> held.set(CurrentLock.handle()));
                      app.lose(held.get());
                    }));
  }

  @Test
  void aLossInALaterCallbackRollsBackTheCallersTransaction() {
    Shop shop = shop();
    Runnable sale = () -> shop.sell(() -> beforeCommit(() -> app.store.loseHold("sku")));
    assertRolledBack(() -> transactions().executeWithoutResult(status -> sale.run()));
  }

  @Test
  void aLockThatACallbackTakesIsCheckedBeforeTheCommit() {
    Shop shop = shop();
    Runnable listener =
        () -> {
          shop.sell(() -> {});
          app.store.loseHold("sku");
        };
    assertRolledBack(() -> transactions().executeWithoutResult(status -> beforeCommit(listener)));
  }

  @Test
  void aLossRollsBackATransactionThatTheMethodOpens() {
    Shop shop = shop();
    assertRolledBack(
        () ->
            shop.facade(
                () ->
                    transactions()
                        .executeWithoutResult(
                            status -> {
                              Database.sellOne();
                              app.lose(CurrentLock.handle());
                            })));
  }

  @Test
  void eachTransactionOfALoopIsChecked() {
    Shop shop = shop();
    assertRolledBack(
        () ->
            shop.facade(
                () -> {
                  transactions().executeWithoutResult(status -> Database.setStock(1));
                  app.lose(CurrentLock.handle());
                  transactions().executeWithoutResult(status -> Database.sellOne());
                }));
  }

  @Test
  void aLossAfterCommitGoesToTheListenerAlone() {
    TransactionTemplate followUp = new TransactionTemplate();
    followUp.setPropagationBehavior(TransactionDefinition.PROPAGATION_REQUIRES_NEW);
    Shop shop = shop();
    followUp.setTransactionManager(transactions().getTransactionManager());

    assertThat(
            shop.sell(
                () ->
                    afterCommit(
                        () -> {
                          app.lose(CurrentLock.handle());
                          followUp.executeWithoutResult(status -> Database.stock());
                        })))
        .isTrue();
    assertSoldAndReported();
  }

  @Test
  void aLossAfterTheCallersCommitGoesToTheListenerAlone() {
    Shop shop = shop();
    transactions()
        .executeWithoutResult(
            status -> shop.sell(() -> afterCommit(() -> app.store.loseHold("sku"))));
    assertSoldAndReported();
  }

  @Test
  void aReadOnlyTransactionIsSafeToRepeatSoItsCallerIsTold() {
    Shop shop = shop();
    assertRolledBack(() -> shop.look(() -> afterCommit(() -> app.store.loseHold("sku"))));
  }

  @Test
  void aStageKeepsTheLockUntilItAndTheCallersTransactionHaveEnded() {
    Shop shop = shop();
    transactions()
        .executeWithoutResult(
            status -> {
              assertThat(shop.sellAsync(completedFuture(true))).succeedsWithin(TestApp.LONG);
              assertThat(app.isLocked("sku")).isTrue();
              status.setRollbackOnly();
            });
    assertThat(app.isLocked("sku")).isFalse();
    assertThat(Database.stock()).isOne();

    CompletableFuture<Boolean> receipt = new CompletableFuture<>();
    CompletableFuture<Boolean> sale = transactions().execute(status -> shop.sellAsync(receipt));
    assertThat(app.isLocked("sku")).isTrue();
    app.store.loseHold("sku");
    receipt.complete(true);
    assertThat(sale).succeedsWithin(TestApp.LONG);
    assertSoldAndReported();
  }

  @Test
  void aMonoThatIsAwaitedInATransactionJoinsIt() {
    Shop shop = shop();
    transactions()
        .executeWithoutResult(
            status -> {
              assertThat(shop.sellOnSubscription().block()).isTrue();
              assertThat(app.isLocked("sku")).isTrue();
              status.setRollbackOnly();
            });
    assertThat(app.isLocked("sku")).isFalse();
    assertThat(Database.stock()).isOne();
  }

  /**
   * Lets a second buyer in at the worst moment: the first has written but not committed, and stays
   * so until the second has either read the stock or is queued for the lock.
   */
  private List<Boolean> race(Function<Runnable, Boolean> sell) {
    CompletableFuture<Boolean> second = new CompletableFuture<>();
    Runnable admitSecond =
        () -> {
          new Thread(() -> second.completeAsync(() -> sell.apply(() -> {}), Runnable::run)).start();
          TestApp.eventually(
              () -> app.events.requests.get() == 2 && (secondIsWriting() || isFirstStillHolding()));
        };
    boolean first = sell.apply(() -> beforeCommit(admitSecond));
    return List.of(first, second.join());
  }

  private boolean isFirstStillHolding() {
    return app.client().lock("sku").isHeldByCurrentThread();
  }

  private static boolean secondIsWriting() {
    return Database.JDBC.queryForObject(
        "SELECT EXISTS (SELECT FROM pg_locks WHERE NOT granted)", Boolean.class);
  }

  private void assertRolledBack(Runnable call) {
    assertThatThrownBy(call::run).isInstanceOf(LockLostException.class);
    assertThat(Database.stock()).isOne();
    assertThat(app.client().lock("sku").currentHold()).isEmpty();
  }

  private void assertSoldAndReported() {
    assertThat(Database.stock()).isZero();
    TestApp.eventually(() -> app.events.losses.size() == 1);
  }

  private Shop shop() {
    return app.start(Shop.class, Database.class);
  }

  private TransactionTemplate transactions() {
    return app.context.getBean(TransactionTemplate.class);
  }
}
