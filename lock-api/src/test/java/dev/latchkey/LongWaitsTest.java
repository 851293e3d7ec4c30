package dev.latchkey;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What waits and holds tell an operator, and what errors tell their caller. */
class LongWaitsTest extends WithThreads {
  private final LockClient one = open(builder().owner("orders"));
  private final LockClient two = open(builder());
  private final LockAdmin admin = open(builder()).admin();

  @Test
  void callsBehindTheirOwnClientsHolderAndRequestAreCounted() {
    one.lock("a").acquire(LONG);
    var asks =
        Stream.concat(Stream.generate(() -> one).limit(3), Stream.generate(() -> two).limit(21))
            .map(client -> client.lock("a").acquireAsync(LONG))
            .toList();
    store.advanceTime(ofSeconds(1));
    assertThat(admin.inspect("a").waiterCount()).isEqualTo(1);
    assertThat(admin.inspect("a").waitingCalls()).isEqualTo(24);

    asks.subList(0, 10).forEach(ask -> ask.cancel(false));
    store.advanceTime(ofSeconds(1));
    assertThat(admin.inspect("a").waitingCalls()).isEqualTo(14);
  }

  @Test
  void aLongWaitNamesItsLockInAThreadDumpAndLeavesItsPlaceToItsHold() {
    LockHandle first = one.lock("a\nb").acquire(LONG);
    var nameAfterwards = new CompletableFuture<String>();
    inThread("worker", () -> waitHere(nameAfterwards));
    Thread worker = lastThread();
    advanceUntil(
        () -> admin.inspect("a\nb").waiters().stream().anyMatch(w -> w.place().isPresent()));
    assertThat(worker.getName()).isEqualTo("worker (waiting for lock 'a\\u000ab')");
    Participant waiter = admin.inspect("a\nb").waiters().get(0);
    assertThat(waiter.thread()).hasValue("worker");
    assertThat(waiter.place().orElseThrow())
        .matches("dev.latchkey.LongWaitsTest.waitHere\\(LongWaitsTest.java:\\d+\\) < .*");

    first.close();
    assertThat(nameAfterwards.join()).isEqualTo("worker");
    store.advanceTime(ofSeconds(2));
    assertThat(admin.inspect("a\nb").holders().get(0).place()).isEqualTo(waiter.place());
  }

  @Test
  void aLongHoldShowsWhereItsThreadIsOrWithWarnAfterWhereItBegan() {
    inThread("worker", () -> two.lock("a").call(LONG, held -> hang()));
    open(builder().warnAfter(LONG)).lock("b").acquireAsync(LONG).join();
    store.advanceTime(ofSeconds(2));
    assertThat(admin.inspect("a").holders().get(0).place().orElseThrow())
        .startsWith("near dev.latchkey.LongWaitsTest.hang(");
    assertThat(admin.inspect("b").holders().get(0).place().orElseThrow())
        .startsWith("dev.latchkey.LongWaitsTest.aLongHoldShows");
  }

  @Test
  void aListenerCanReadTheHoldsAndWaitsOldestFirst() {
    var opened = new CompletableFuture<LockActivity>();
    LockListener listener =
        new LockListener() {
          @Override
          public void onOpened(LockActivity activity) {
            opened.complete(activity);
          }
        };
    LockClient client = open(builder().listener(listener));
    LockHandle oldest = client.lock("a").acquire(LONG);
    store.advanceTime(ofSeconds(20));
    client.lock("b").acquire(LONG);
    client.lock("b").acquire(LONG);
    var waiting = client.lock("b").acquireAsync(LONG);
    store.advanceTime(ofSeconds(10));

    LockActivity activity = opened.join();
    assertThat(activity.holds()).flatExtracting(LockEvent::names).containsExactly("a", "b");
    assertThat(activity.holds().get(0).elapsed()).isGreaterThanOrEqualTo(ofSeconds(30));
    assertThat(activity.waits().get(0).elapsed()).isBetween(ofSeconds(10), ofSeconds(29));
    oldest.close();
    waiting.cancel(false);
    assertThat(activity.holds()).hasSize(1);
    assertThat(activity.waits()).isEmpty();
    client.close();
    assertThat(activity.isClosed()).isTrue();
    assertThat(activity.holds()).isEmpty();
  }

  @Test
  void errorsGiveTheNameTheHolderAndTheToken() {
    LockHandle held = one.lock("b").acquire(LONG);
    assertThatThrownBy(() -> two.allOf(List.of("a", "b")).acquire(Duration.ZERO))
        .isInstanceOfSatisfying(
            LockBusyException.class,
            busy -> {
              assertThat(busy.name()).hasValue("b");
              assertThat(busy.holder().flatMap(Participant::owner)).hasValue("orders");
              assertThat(busy.token()).hasValue(held.fencingToken());
            });
    store.loseHold("b");
    assertThatThrownBy(held::close)
        .isInstanceOfSatisfying(
            LockLostException.class,
            lost -> {
              assertThat(lost.name()).hasValue("b");
              assertThat(lost.token()).hasValue(held.fencingToken());
            });
  }

  private void waitHere(CompletableFuture<String> nameAfterwards) {
    two.lock("a\nb").lock();
    nameAfterwards.complete(Thread.currentThread().getName());
    hang();
  }

  private boolean hang() {
    while (!Thread.currentThread().isInterrupted()) {
      LockSupport.park(this);
    }
    return true;
  }
}
