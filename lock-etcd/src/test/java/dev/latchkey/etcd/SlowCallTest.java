package dev.latchkey.etcd;

import static dev.latchkey.etcd.SteppedStore.LEASE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.latchkey.etcd.HeldCalls.Held;
import dev.latchkey.spi.LockStore;
import dev.latchkey.spi.Outcome;
import dev.latchkey.spi.Ticket;
import io.etcd.jetcd.KeyValue;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** One request or reply is held back while the store changes under it. */
class SlowCallTest extends OnOneServer {
  private SteppedStore stepped;
  private HeldCalls calls;
  private LockStore slow;
  private StoppedClock clock;

  @BeforeEach
  void openSlowStore() {
    stepped = new SteppedStore(server.endpoint());
    calls = stepped.calls;
    slow = stepped.store;
    clock = stepped.clock;
  }

  @AfterEach
  void closeSlowStore() {
    stepped.close();
  }

  /** A restart begins a new term, as does the election that replaces a leader that is cut off. */
  @Test
  void doesNotCountAKeepAliveFromAnEarlierTerm() {
    Ticket holder = stepped.granted("a");
    long old = operator.read("latchkey/a/").get(0).getLease();
    clock.skip(LEASE.dividedBy(2));
    Held keepAlive = calls.nextReplyWith("TTL:");
    var renewal = holder.renew();
    keepAlive.awaitHeld();
    server.kill();
    server.start();
    await().ignoreExceptions().until(() -> join(slow.highestToken()) > 0);

    keepAlive.deliver();

    assertThat(join(renewal).isGone()).isFalse();
    assertThat(operator.read("latchkey/a/").get(0).getLease()).isNotEqualTo(old);
  }

  /** Older servers can answer a read from before an election, but commit nothing there. */
  @Test
  void countsAKeepAliveOnlyOnceAWriteIsCommittedInItsTerm() {
    Ticket holder = stepped.granted("a");
    long revision = join(slow.highestToken());
    clock.skip(LEASE.dividedBy(2));
    Held write = calls.nextRequestWith("request_delete_range");

    var renewal = holder.renew().toCompletableFuture();

    write.awaitHeld();
    assertThat(renewal).isNotDone();
    write.deliver();
    assertThat(renewal.join().isGone()).isFalse();
    assertThat(join(slow.highestToken())).isEqualTo(revision);
  }

  /** The deletion stands for the revocation of a lease that the server still confirms. */
  @Test
  void doesNotGrantOnTheWordOfAKeepAliveThatCameTooLate() {
    Ticket other = stepped.granted("b");
    Held put = calls.nextReplyWith("latchkey/a/");
    var outcome = stepped.ticket("a", "").acquire();
    put.awaitHeld();
    clock.skip(LEASE.multipliedBy(2));
    assertThat(join(other.renew()).isGone()).isFalse();
    operator.delete("latchkey/a/");

    put.deliver();

    assertThat(join(outcome).kind()).isEqualTo(Outcome.Kind.GONE);
  }

  /** The first round finds no offset, and the second finds one. */
  @Test
  void keepsTheHigherOfTwoTokenFloorsRaisedAtOnce() {
    connect("latchkey");
    for (long floor : new long[] {1L << 40, 1L << 50}) {
      raiseAtOnce(floor, floor * 2);
      assertThat(join(store.highestToken())).isGreaterThanOrEqualTo(floor * 2);
    }

    raiseAtOnce(1L << 53, 1L << 52);

    assertThat(join(store.highestToken())).isGreaterThanOrEqualTo(1L << 53);
  }

  @Test
  void theSweepSparesAKeyThatIsTakenBeforeItIsRead() {
    KeyValue stray = strayInASpareSlot();
    Held read = calls.nextRequestWith("latchkey/a/");
    Ticket holder = takeKeyDuringSweep(stray, read);

    read.deliver();

    // Deletions go in order, so the next sweep's comes after any that this one makes.
    operator.put("latchkey/stray/0", "", stray.getLease());
    clock.advance(LEASE.dividedBy(4));
    await().until(() -> operator.keys("latchkey/stray/").isEmpty());
    assertThat(join(holder.renew()).isGone()).isFalse();
  }

  @Test
  void theSweepSparesAKeyThatIsTakenBeforeItsDeletionArrives() {
    KeyValue stray = strayInASpareSlot();
    Held deletion = calls.nextRequestWith("target: CREATE");
    Ticket holder = takeKeyDuringSweep(stray, deletion);

    deletion.deliver();

    assertThat(join(holder.renew()).isGone()).isFalse();
  }

  /** Another client raises the floor between the slow one's read and its write. */
  private void raiseAtOnce(long slowFloor, long otherFloor) {
    Held write = calls.nextRequestWith("request_put");
    var raised = slow.raiseTokenFloor(slowFloor);
    write.awaitHeld();
    join(store.raiseTokenFloor(otherFloor));
    write.deliver();
    join(raised);
  }

  /** Also fails a write, after which the client sweeps its lease. */
  private KeyValue strayInASpareSlot() {
    Ticket tooLarge = stepped.ticket("b", "x".repeat(1_600_000));
    assertThatThrownBy(() -> join(tooLarge.acquire())).hasMessageContaining("max-request-bytes");
    Ticket first = stepped.granted("a");
    KeyValue old = operator.read("latchkey/a/").get(0);
    join(first.release());
    operator.put(old.getKey().toString(UTF_8), "", old.getLease());
    return old;
  }

  private Ticket takeKeyDuringSweep(KeyValue stray, Held callOfSweep) {
    clock.advance(LEASE.dividedBy(4));
    callOfSweep.awaitHeld();
    operator.delete("latchkey/a/");
    Ticket holder = stepped.granted("a");
    assertThat(operator.keys("latchkey/a/")).containsExactly(stray.getKey().toString(UTF_8));
    return holder;
  }
}
