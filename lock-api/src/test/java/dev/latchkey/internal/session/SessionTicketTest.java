package dev.latchkey.internal.session;

import static dev.latchkey.LockMode.EXCLUSIVE;
import static dev.latchkey.LockMode.SHARED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.latchkey.LockMode;
import dev.latchkey.spi.Outcome;
import dev.latchkey.spi.Ticket;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** What a late call, a late reply or a watch that lags can do to a request. */
class SessionTicketTest {
  private static final long FLOOR = 1_000_000;

  private final ScriptedSession queue = new ScriptedSession();
  private final CompletableFuture<Void> gate = new CompletableFuture<>();

  @Test
  void keepsItsPlaceWhileALockOutsideTheQueueIsHeld() {
    queue.turn = RequestDriver.Turn.BLOCKED;
    Ticket waiter = queued("waiter", EXCLUSIVE);
    List<QueueEntry> before = queue.entries();

    queue.turn = RequestDriver.Turn.TAKEN;

    assertThat(tokenOf(waiter)).isPositive();
    assertThat(queue.entries()).hasSize(1).isEqualTo(before);
  }

  @Test
  void aTryLeavesNothingWhileALockOutsideTheQueueIsHeld() {
    queue.turn = RequestDriver.Turn.BLOCKED;

    Outcome outcome = queue.ticket("try", EXCLUSIVE, false).acquire().toCompletableFuture().join();

    assertThat(outcome.kind()).isEqualTo(Outcome.Kind.BUSY);
    assertThat(queue.entries()).isEmpty();
  }

  @Test
  void doesNotTakeALateReportForTheRemovalOfALaterEntryWithThatKey() {
    QueueEntry earlier = queue.add("holder", EXCLUSIVE);
    queue.delete("holder");
    queue.add("holder", EXCLUSIVE);
    Ticket waiter = queued("waiter", EXCLUSIVE);

    queue.waiters.removed(earlier);

    assertThat(waiter.acquire().toCompletableFuture().join().kind()).isEqualTo(Outcome.Kind.QUEUED);
  }

  @Test
  void readsAnOffsetWhoseChangeWasReported() {
    queue.add("holder", EXCLUSIVE);
    Ticket waiter = queued("waiter", EXCLUSIVE);

    queue.setOffset(FLOOR);
    queue.delete("holder");
    queue.report();

    assertThat(tokenOf(waiter)).isGreaterThan(FLOOR);
  }

  @Test
  void readsTheOffsetAfterABreakInTheWatch() {
    queue.add("holder", EXCLUSIVE);
    Ticket waiter = queued("waiter", EXCLUSIVE);

    queue.setOffset(FLOOR);
    queue.restartWatch();
    queue.delete("holder");
    queue.report();

    assertThat(tokenOf(waiter)).isGreaterThan(FLOOR);
  }

  @Test
  void readsTheOffsetWhenAnothersProbeIsAheadOfTheWatch() {
    queue.add("holder", EXCLUSIVE);
    Ticket first = queued("first", SHARED);
    Ticket second = queued("second", SHARED);
    queue.report();

    queue.setOffset(FLOOR);
    queue.delete("holder");

    assertThat(tokenOf(first)).isGreaterThan(FLOOR);
    assertThat(tokenOf(second)).isGreaterThan(FLOOR);
  }

  @Test
  void readsTheOffsetWhenAnothersListingIsAheadOfTheWatch() {
    queue.add("holder", EXCLUSIVE);
    queue.add("quitter", EXCLUSIVE);
    Ticket waiter = queued("waiter", EXCLUSIVE);
    queue.delete("quitter");
    queue.report();

    queue.setOffset(FLOOR);
    queue.delete("holder");
    queued("newcomer", EXCLUSIVE);

    assertThat(tokenOf(waiter)).isGreaterThan(FLOOR);
  }

  /** The next holder may have been granted with the old offset. */
  @Test
  void doesNotVouchForAFloorThatWasRaisedAfterItsEntryWent() {
    Ticket holder = granted("holder");
    queue.delayNextCall(gate);
    CompletionStage<Boolean> raised = holder.raiseTokenFloor(FLOOR);

    queue.delete("holder");
    gate.complete(null);

    assertThat(answer(raised)).isFalse();
  }

  @Test
  void staysSharedWhenAnEarlierAmendmentIsRepeated() {
    Ticket holder = granted("holder");
    answer(holder.amend(SHARED, ""));

    answer(holder.amend(EXCLUSIVE, ""));

    assertThat(queue.entries()).singleElement().returns(SHARED, QueueEntry::mode);
  }

  @Test
  void leavesNothingOfAJoinThatItsReleaseOvertook() {
    Ticket ticket = queue.ticket("late", EXCLUSIVE, true);
    queue.delayNextCall(gate);
    ticket.acquire();
    var released = ticket.release();

    gate.complete(null);

    answer(released);
    assertThat(queue.entries()).isEmpty();
    queue.waiters.sessionEnded();
    assertThat(queue.woken).isEmpty();
  }

  @Test
  void doesNotAnswerARepeatWithTheBlockerThatAnEarlierCallFound() {
    queue.add("holder", EXCLUSIVE);
    Ticket waiter = queue.ticket("waiter", EXCLUSIVE, true);
    queue.delayNextReply(gate);
    waiter.acquire();
    queue.delete("holder");
    CompletionStage<Outcome> repeat = waiter.acquire();

    gate.complete(null);

    assertThat(answer(repeat).kind()).isEqualTo(Outcome.Kind.GRANTED);
  }

  @Test
  void doesNotJoinAgainWhenAnEarlierCallWithdrawsDuringARepeat() {
    queue.add("holder", EXCLUSIVE);
    Ticket trying = queue.ticket("trying", EXCLUSIVE, false);
    queue.delayNextReply(new OpensWhenPolled<>());
    trying.acquire();
    queue.delete("holder");

    Outcome repeat = answer(trying.acquire());

    assertThat(repeat.kind()).isEqualTo(Outcome.Kind.BUSY);
    assertThat(queue.entries()).isEmpty();
  }

  @Test
  void grantsAReaderWhoseBlockerDowngradedBeforeItWasFollowed() {
    queue.add("holder", EXCLUSIVE);
    queue.delayNextReply(gate);
    CompletionStage<Outcome> reader = queue.ticket("reader", SHARED, true).acquire();
    queue.amend("holder", SHARED);
    queue.report();

    gate.complete(null);

    assertThat(answer(reader).kind()).isEqualTo(Outcome.Kind.GRANTED);
  }

  @Test
  void takesOneCallToAcquireAndOneToRelease() {
    Ticket holder = granted("holder");
    assertThat(queue.calls).isEqualTo(1);

    answer(holder.release());

    assertThat(queue.calls).isEqualTo(2);
  }

  @Test
  void grantsAWaiterOnTheWordOfTheWatch() {
    queue.add("holder", EXCLUSIVE);
    Ticket waiter = queued("waiter", EXCLUSIVE);
    queue.delete("holder");
    queue.report();

    tokenOf(waiter);

    assertThat(queue.woken).containsExactly("waiter");
    assertThat(queue.calls).isEqualTo(1);
  }

  /** A simulation must give the same history each time. */
  @Test
  void wakesHoldersAndThenWaitersInOrderOfArrivalWhenTheSessionEnds() {
    List<String> ids = IntStream.range(0, 40).mapToObj(i -> "request" + i).toList();
    ids.subList(0, 20).forEach(id -> tokenOf(queue.ticket(id, SHARED, true)));
    ids.subList(20, 40).forEach(id -> queued(id, EXCLUSIVE));

    queue.waiters.sessionEnded();

    assertThat(queue.woken).isEqualTo(ids);
  }

  @Test
  void revokesAHolderAndNeverAWaiter() {
    granted("holder");
    queued("waiter", EXCLUSIVE);

    assertThat(answer(queue.store.revoke("q", "waiter"))).isFalse();
    assertThat(answer(queue.store.revoke("q", "holder"))).isTrue();

    assertThat(queue.entries()).singleElement().returns("q/waiter", QueueEntry::key);
  }

  @Test
  void refusesToBeCalledUnderTheSessionsLock() {
    Ticket holder = granted("holder");

    assertThatThrownBy(() -> queue.waiters.lock.run(holder::renew))
        .isInstanceOf(AssertionError.class);
  }

  @Test
  void refusesToShowItsStateWithoutTheSessionsLock() {
    assertThatThrownBy(queue.waiters::queues).isInstanceOf(AssertionError.class);
  }

  private Ticket queued(String id, LockMode mode) {
    Ticket ticket = queue.ticket(id, mode, true);
    assertThat(answer(ticket.acquire()).kind()).isEqualTo(Outcome.Kind.QUEUED);
    return ticket;
  }

  private Ticket granted(String id) {
    Ticket ticket = queue.ticket(id, EXCLUSIVE, true);
    tokenOf(ticket);
    return ticket;
  }

  private static long tokenOf(Ticket ticket) {
    Outcome outcome = answer(ticket.acquire());
    assertThat(outcome.kind()).isEqualTo(Outcome.Kind.GRANTED);
    return outcome.token();
  }

  private static <T> T answer(CompletionStage<T> stage) {
    return assertThat(stage).succeedsWithin(Duration.ZERO).actual();
  }

  /**
   * A gate that opens just as someone asks whether a stage behind it is done, as if the store's
   * thread had run at that instant.
   */
  private static final class OpensWhenPolled<T> extends CompletableFuture<T> {
    private final CompletableFuture<?> gate;

    OpensWhenPolled() {
      this.gate = this;
    }

    private OpensWhenPolled(CompletableFuture<?> gate) {
      this.gate = gate;
    }

    @Override
    public <U> CompletableFuture<U> newIncompleteFuture() {
      return new OpensWhenPolled<>(gate);
    }

    @Override
    public boolean isDone() {
      gate.complete(null);
      return super.isDone();
    }
  }
}
