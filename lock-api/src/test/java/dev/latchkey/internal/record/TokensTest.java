package dev.latchkey.internal.record;

import static org.assertj.core.api.Assertions.assertThat;

import dev.latchkey.internal.record.FakeClient.Call;
import dev.latchkey.spi.Outcome;
import dev.latchkey.spi.Ticket;
import dev.latchkey.spi.record.RecordLocks;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletionStage;
import org.junit.jupiter.api.Test;

class TokensTest {
  private static final String KEY = RecordLocks.keyOf(FakeClient.NAMESPACE, "x");

  private final FakeStore store = new FakeStore();
  private final FakeClient a = store.client();
  private final FakeClient b = store.client();
  private final List<CompletionStage<Outcome>> acquires = new ArrayList<>();

  @Test
  void aBlockIsNotGivenToALaterRecordEvenIfThatHasTheSameRequest() {
    Call<?> create = a.catchNext("create lock", () -> acquires.add(a.ticket("x").acquire()));
    Call<?> install = a.catchNext("write lock", create::deliver);
    store.records.remove(KEY);
    long between = b.pass("x");
    // A copy of the first write arrives, finds no record, and makes one.
    create.deliver();
    install.deliver();

    assertThat(store.await(acquires.get(0)).token()).isGreaterThan(between);
  }

  @Test
  void aClientThatStallsBeforeItsRecordExistsHasDrawnNothing() {
    Call<?> create = a.catchNext("create lock", () -> acquires.add(a.ticket("x").acquire()));
    long between = b.pass("x");
    create.deliver();

    assertThat(store.await(acquires.get(0)).token()).isGreaterThan(between);
  }

  @Test
  void tokensRiseFromBlockToBlock() {
    long last = 0;
    for (int i = 0; i < 2_100; i++) {
      long token = (i % 3 == 0 ? a : b).pass("x");
      assertThat(token).isGreaterThan(last);
      last = token + Outcome.MAX_SPAN - 1;
    }
    assertThat(store.await(a.locks.highestToken())).isGreaterThanOrEqualTo(last);
  }

  @Test
  void aRaisedFloorReachesAClientThatHasJustReadTheOldOne() {
    a.pass("x");
    var raised = b.locks.raiseTokenFloor(1_000_000).toCompletableFuture();
    while (!raised.isDone()) {
      a.pass("x");
    }

    assertThat(a.pass("x")).isGreaterThan(1_000_000);
  }

  @Test
  void raisingTheFloorToTheHighestTokenRaisesNothingFurther() {
    a.pass("x");
    long highest = store.await(a.locks.highestToken());
    store.await(a.locks.raiseTokenFloor(highest));
    a.calls.clear();
    store.await(a.locks.raiseTokenFloor(highest));

    assertThat(store.await(a.locks.highestToken())).isEqualTo(highest);
    assertThat(a.calls).containsOnly("read counter");
  }

  @Test
  void aGrantsFloorHoldsForAWaiterAndAfterTheRecordIsDeleted() {
    Ticket holder = a.ticket("x");
    Ticket waiter = b.ticket("x");
    store.await(holder.acquire());
    store.await(waiter.acquire());
    assertThat(store.await(holder.raiseTokenFloor(1_000_000))).isTrue();
    store.await(holder.release());
    assertThat(store.await(waiter.acquire()).token()).isGreaterThan(1_000_000);

    assertThat(store.await(waiter.raiseTokenFloor(2_000_000))).isTrue();
    store.records.remove(KEY);
    assertThat(store.await(waiter.raiseTokenFloor(2_000_000))).isFalse();
    assertThat(a.pass("x")).isGreaterThan(2_000_000);
  }
}
