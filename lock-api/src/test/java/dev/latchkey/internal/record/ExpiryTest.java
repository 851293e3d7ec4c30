package dev.latchkey.internal.record;

import static dev.latchkey.internal.record.FakeClient.LEASE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.latchkey.internal.record.FakeClient.Call;
import dev.latchkey.spi.Outcome.Kind;
import dev.latchkey.spi.Ticket;
import dev.latchkey.spi.record.RecordLocks;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletionStage;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** When entries expire, and how their records come to be deleted. */
class ExpiryTest {
  private static final String PREFIX = RecordLocks.prefixOf(FakeClient.NAMESPACE);

  private final FakeStore store = new FakeStore();

  @ParameterizedTest
  @ValueSource(ints = {0, 300, 990})
  void withACoarseClockANewProcessTakesOverAfterTheLeaseAndWithinTheSlack(int phaseMillis) {
    Duration margin = Duration.ofSeconds(2);
    store.traits = store.traits.withClock(Duration.ofSeconds(1), margin);
    store.pass(Duration.ofMillis(phaseMillis));
    FakeClient holder = store.client();
    assertThat(holder.tryOnce("x")).isEqualTo(Kind.GRANTED);
    holder.die();

    // The next process hears from the server whose clock is furthest ahead.
    store.pass(LEASE.minusMillis(30));
    store.clockError = margin;
    assertThat(tryFromNewProcess()).isEqualTo(Kind.BUSY);
    store.clockError = Duration.ZERO;
    store.pass(margin.plusMillis(2_100));
    assertThat(tryFromNewProcess()).isEqualTo(Kind.GRANTED);
  }

  @Test
  void aWrongSampleOfTheClockEvictsNobody() {
    FakeClient holder = store.client();
    FakeClient rival = store.client();
    holder.tryOnce("x");
    store.pass(Duration.ofMillis(1_500));
    store.clockError = Duration.ofHours(1);

    assertThat(rival.tryOnce("x")).isEqualTo(Kind.BUSY);
  }

  @Test
  void aHolderThatRenewsAfterTheClockWentBackDoesNotBlockForTheJump() {
    FakeClient holder = store.client();
    Ticket ticket = holder.ticket("x");
    store.await(ticket.acquire());
    store.clockError = Duration.ofHours(-1);
    for (int i = 0; i < 8; i++) {
      store.pass(LEASE.dividedBy(3));
      assertThat(store.await(ticket.renew()).isGone()).isFalse();
    }
    holder.die();
    store.pass(LEASE.plusMillis(100));

    assertThat(tryFromNewProcess()).isEqualTo(Kind.GRANTED);
  }

  @Test
  void aClaimLastsItsPeriodFromWhenASlowWriteLands() {
    FakeClient slow = store.client();
    FakeClient other = store.client();
    Duration period = Duration.ofSeconds(10);
    List<CompletionStage<Boolean>> claim = new ArrayList<>();
    Call<?> write =
        slow.catchNext("create claim", () -> claim.add(slow.locks.claim("job", "a", period)));
    store.pass(period.minusSeconds(1));
    write.deliver();
    assertThat(store.await(claim.get(0))).isTrue();
    store.pass(period.minusSeconds(1));

    assertThat(store.await(other.locks.claim("job", "b", period))).isFalse();
  }

  @Test
  void aSlowRoundTripLengthensAClaimByAtMostTheStoreTimeout() {
    FakeClient slow = store.client();
    FakeClient other = store.client();
    store.pass(Duration.ofSeconds(2));
    slow.storeTimeout = Duration.ofSeconds(2);
    slow.oneWay = Duration.ofMillis(900);
    assertThat(store.await(slow.locks.claim("job", "a", Duration.ofSeconds(1)))).isTrue();
    store.pass(Duration.ofMillis(900));
    assertThat(store.await(other.locks.claim("job", "b", LEASE))).isFalse();
    store.pass(Duration.ofSeconds(2));

    assertThat(store.await(other.locks.claim("job", "b", LEASE))).isTrue();
  }

  @Test
  void aLiveClientDeletesWhatADeadOneLeftAndNothingElse() {
    FakeClient dead = store.client();
    for (int i = 0; i < 50; i++) {
      dead.tryOnce("held" + i);
      dead.pass("idle" + i);
      dead.pass("idle" + i);
      store.await(dead.locks.claim("short" + i, "id", Duration.ofSeconds(1)));
    }
    store.await(dead.locks.claim("long", "id", Duration.ofDays(1)));
    dead.die();
    store.client();
    store.pass(LEASE.multipliedBy(4));

    assertThat(store.list(PREFIX, null).records())
        .singleElement()
        .matches(record -> record.text().contains(" long "));
    assertThat(store.records).hasSize(1 + Keys.COUNTERS);
  }

  @Test
  void aRecordThatIsUsedAfterItWasListedIsNotDeleted() {
    FakeClient dead = store.client();
    dead.tryOnce("x");
    dead.die();
    FakeClient sweeping = store.client();
    Call<?> delete = sweeping.catchNext("delete lock", () -> {});
    assertThat(sweeping.tryOnce("x")).isEqualTo(Kind.GRANTED);
    delete.deliver();

    assertThat(tryFromNewProcess()).isEqualTo(Kind.BUSY);
  }

  @Test
  void aPurgeDeletesItsOwnNamespaceAlone() {
    FakeClient client = store.client();
    for (int i = 0; i < 30; i++) {
      client.tryOnce("x" + i);
      store.await(client.locks.claim("x" + i, "id", Duration.ofDays(1)));
    }
    String foreign = RecordLocks.keyOf(FakeClient.NAMESPACE + "2", "x");
    store.swap(foreign, null, "text");

    assertThat(store.await(client.locks.purge())).isTrue();
    assertThat(store.records).containsOnlyKeys(foreign);
  }

  private Kind tryFromNewProcess() {
    FakeClient client = store.client();
    Kind outcome = client.tryOnce("x");
    client.die();
    return outcome;
  }
}
