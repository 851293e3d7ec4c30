package dev.latchkey.internal.record;

import static dev.latchkey.internal.record.FakeClient.LEASE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.latchkey.Guarantee;
import dev.latchkey.LockMode;
import dev.latchkey.internal.record.FakeClient.Call;
import dev.latchkey.spi.Outcome;
import dev.latchkey.spi.Outcome.Kind;
import dev.latchkey.spi.Release;
import dev.latchkey.spi.StoreRefusedException;
import dev.latchkey.spi.Ticket;
import dev.latchkey.spi.record.RecordLocks;
import dev.latchkey.spi.record.RecordTraits;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletionStage;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Which calls the kit makes, and what it does when they are lost, late or beaten by others. */
class CallsTest {
  private final FakeStore store = new FakeStore();
  private final FakeClient a = store.client();
  private final FakeClient b = store.client();

  @Test
  void aNewNameCostsOneReadAndFourWritesAndABusyOneTwoWrites() {
    a.pass("x");
    assertThat(a.calls)
        .containsExactly(
            "read counter", "create lock", "create counter", "write lock", "delete lock");
    a.pass("x");
    a.calls.clear();
    a.pass("x");
    assertThat(a.calls).containsExactly("write lock", "write lock");
  }

  @Test
  void newNamesShareTheirCallsToTheCounters() {
    List<CompletionStage<Outcome>> all =
        IntStream.range(0, 600).mapToObj(i -> a.ticket("x" + i).acquire()).toList();
    all.forEach(acquire -> assertThat(store.await(acquire).kind()).isEqualTo(Kind.GRANTED));

    assertThat(a.calls).hasSizeLessThanOrEqualTo(2 * 600 + 3 * Keys.COUNTERS);
  }

  @Test
  void oneWriteCarriesAllThatIsPendingInOrder() {
    Ticket holder = granted(a.ticket("x"));
    a.calls.clear();
    holder.renew();
    List<CompletionStage<Outcome>> joins =
        IntStream.range(0, 50).mapToObj(i -> a.ticket("x").acquire()).toList();
    joins.forEach(store::await);

    assertThat(a.calls).containsExactly("write lock", "write lock");
    assertThat(store.await(a.locks.inspect("x", 2)).waiters())
        .extracting(waiter -> waiter.id().substring(20))
        .containsExactly("-2", "-3");
  }

  @Test
  void aWaiterLearnsOfItsGrantFromAReadAndCountsFromItsOwnLastWrite() {
    Ticket holder = granted(a.ticket("x"));
    Ticket waiter = b.ticket("x");
    store.await(waiter.acquire());
    long joinedAt = store.now();
    store.pass(LEASE.dividedBy(6));
    store.await(holder.release());
    b.calls.clear();
    Outcome outcome = store.await(waiter.acquire());

    assertThat(outcome.kind()).isEqualTo(Kind.GRANTED);
    assertThat(outcome.validUntilNanos()).isLessThan(joinedAt + LEASE.toNanos());
    assertThat(b.calls).containsExactly("read lock");
  }

  @Test
  void onlyAClientsFirstWaiterPollsAndThenTheNextIsWoken() {
    granted(a.ticket("x"));
    Ticket first = b.ticket("x");
    Ticket second = b.ticket("x");
    assertThat(store.await(first.acquire()).checkWithin()).isLessThan(Duration.ofMillis(100));
    assertThat(store.await(second.acquire()).checkWithin()).isGreaterThan(Duration.ofMillis(900));
    store.await(first.release());

    assertThat(b.woken).containsExactly(b.clientId() + "-2");
    assertThat(store.await(second.acquire()).checkWithin()).isLessThan(Duration.ofMillis(100));
  }

  @Test
  void aWatchedWaiterDoesNotPollAndIsGrantedWithOneRead() {
    store.traits = RecordTraits.of(8_000, Set.of(Guarantee.WAKES_WAITERS));
    FakeClient watching = store.client();
    Ticket holder = granted(a.ticket("x"));
    Ticket waiter = watching.ticket("x");
    assertThat(store.await(waiter.acquire()).checkWithin()).isGreaterThan(Duration.ofMillis(900));
    store.await(holder.release());
    watching.calls.clear();
    watching.watcher.accept(RecordLocks.keyOf(FakeClient.NAMESPACE, "x"));
    store.runUntil(() -> !watching.woken.isEmpty());

    granted(waiter);
    assertThat(watching.calls).containsExactly("read lock");
  }

  @Test
  void theStoreIsToldOfAWaiterEachTimeThatItChecks() {
    granted(a.ticket("x"));
    Ticket waiter = b.ticket("x");
    store.await(waiter.acquire());
    store.await(waiter.acquire());

    String key = RecordLocks.keyOf(FakeClient.NAMESPACE, "x");
    assertThat(a.awaited).isEmpty();
    assertThat(b.awaited).containsExactly(key, key);
  }

  @Test
  void aBurstLeavesAQuarterOfTheStoresCallsToRenewals() {
    store.traits = store.traits.withMaxCalls(8);
    FakeClient client = store.client();
    Ticket holder = granted(client.ticket("held"));
    List<Call<?>> unanswered = new ArrayList<>();
    client.catcher = call -> call.what().equals("create lock") && unanswered.add(call);
    IntStream.range(0, 100).forEach(i -> client.ticket("x" + i).acquire());
    store.pass(LEASE.dividedBy(3));

    assertThat(unanswered).hasSize(6);
    assertThat(store.await(holder.renew()).isGone()).isFalse();
  }

  @Test
  void aStoreThatThrottlesGetsFewerCallsAtOnce() {
    List<Call<?>> unanswered = new ArrayList<>();
    a.catcher = call -> call.what().equals("create lock") && unanswered.add(call);
    IntStream.range(0, 200).forEach(i -> a.ticket("x" + i).acquire());
    store.pass(Duration.ofMillis(50));
    List<Call<?>> throttled = List.copyOf(unanswered);
    unanswered.clear();
    throttled.forEach(call -> call.reply().completeExceptionally(new IOException("Slow down")));
    store.pass(Duration.ofMillis(50));

    assertThat(throttled).hasSizeGreaterThanOrEqualTo(16);
    assertThat(unanswered).hasSize(4);
  }

  @Test
  void busyIsNeverAnsweredFromMemory() {
    Ticket holder = granted(a.ticket("x"));
    assertThat(b.tryOnce("x")).isEqualTo(Kind.BUSY);
    store.await(holder.release());

    assertThat(b.tryOnce("x")).isEqualTo(Kind.GRANTED);
  }

  @Test
  void anAcquireWhoseReplyIsLostFailsAndItsRepeatFindsTheSameEntry() {
    Ticket ticket = a.ticket("x");
    List<CompletionStage<Outcome>> first = new ArrayList<>();
    Call<?> install = a.catchNext("write lock", () -> first.add(ticket.acquire()));
    install.effect().get();
    install.reply().completeExceptionally(new IOException("Too many requests"));
    assertThatThrownBy(() -> store.await(first.get(0))).hasRootCauseMessage("Too many requests");

    assertThat(store.await(ticket.acquire()).token()).isEqualTo(1);
    assertThat(store.await(ticket.release())).isEqualTo(Release.RELEASED);
    assertThat(b.tryOnce("x")).isEqualTo(Kind.GRANTED);
  }

  @Test
  void anAcquireThatAReleaseHasOvertakenDoesNotJoin() {
    granted(b.ticket("x"));
    Ticket ticket = a.ticket("x");
    Call<?> create = a.catchNext("create lock", ticket::acquire);
    CompletionStage<Release> release = ticket.release();
    create.deliver();
    store.await(release);

    assertThat(a.calls).doesNotContain("write lock");
    assertThat(store.await(b.locks.inspect("x", 1)).waiterCount()).isZero();
  }

  @Test
  void aRevokedGrantIsNeitherRenewedNorReleasedNorMadeAgain() {
    Ticket holder = granted(a.ticket("x"));
    assertThat(store.await(b.locks.revoke("x", a.clientId() + "-1"))).isTrue();

    assertThat(store.await(holder.renew()).isGone()).isTrue();
    assertThat(store.await(holder.acquire()).kind()).isEqualTo(Kind.GONE);
    assertThat(store.await(holder.release())).isEqualTo(Release.NOT_FOUND);
  }

  @Test
  void aRenewalDoesNotWaitForACallOnASilentConnection() {
    Ticket holder = granted(a.ticket("x"));
    store.pass(LEASE.dividedBy(3));
    Call<?> silent = a.catchNext("write lock", holder::renew);
    store.pass(LEASE.multipliedBy(2).dividedBy(9));
    long sentAt = store.now();

    assertThat(store.await(holder.renew()).isGone()).isFalse();
    assertThat(Duration.ofNanos(store.now() - sentAt)).isLessThan(Duration.ofMillis(10));
    silent.deliver();
    store.pass(LEASE.multipliedBy(9).dividedBy(10));
    assertThat(b.tryOnce("x")).isEqualTo(Kind.BUSY);
  }

  @ParameterizedTest
  @EnumSource
  void aDistantHolderRenewsAmidNearbyClientsThatJoinAndLeave(LockMode mode) {
    a.oneWay = Duration.ofMillis(25);
    Ticket holder = granted(a.ticket("x", mode, true));
    List<FakeClient> others = List.of(b, store.client(), store.client());
    others.forEach(other -> joinAndLeave(other, mode));

    for (int renewal = 0; renewal < 10; renewal++) {
      store.pass(LEASE.dividedBy(3));
      assertThat(store.await(holder.renew()).isGone()).isFalse();
    }
    others.forEach(other -> assertThat(other.calls).hasSizeGreaterThan(100));
  }

  @Test
  void aFullQueueRefusesJoinersAndStillServesItsMembers() {
    store.traits = RecordTraits.of(8_000, Set.of());
    FakeClient client = store.client();
    Ticket holder = granted(client.ticket("x"));
    assertThatThrownBy(
            () -> IntStream.range(0, 100).forEach(i -> store.await(client.ticket("x").acquire())))
        .hasCauseInstanceOf(StoreRefusedException.class)
        .hasMessageContaining("is full: it has 69 requests")
        .hasMessageContaining("8000 bytes");

    store.await(holder.amend(LockMode.SHARED, "d".repeat(2_000)));
    var stored = store.await(client.locks.inspect("x", 0)).holders().get(0);
    assertThat(stored.mode()).isEqualTo(LockMode.SHARED);
    assertThat(stored.description()).isEqualTo("host=a");
    assertThat(store.await(holder.renew()).isGone()).isFalse();
    store.await(holder.release());
    assertThat(store.await(client.ticket("x").acquire()).kind()).isEqualTo(Kind.QUEUED);
  }

  private Ticket granted(Ticket ticket) {
    assertThat(store.await(ticket.acquire()).kind()).isEqualTo(Kind.GRANTED);
    return ticket;
  }

  private static void joinAndLeave(FakeClient client, LockMode mode) {
    Ticket ticket = client.ticket("x", mode, true);
    ticket
        .acquire()
        .thenCompose(outcome -> ticket.release())
        .thenRun(() -> joinAndLeave(client, mode));
  }
}
