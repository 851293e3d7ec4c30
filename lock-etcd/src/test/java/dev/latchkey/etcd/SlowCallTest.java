package dev.latchkey.etcd;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.latchkey.LockClient;
import dev.latchkey.LockMode;
import dev.latchkey.Locks;
import dev.latchkey.etcd.HeldCalls.Held;
import dev.latchkey.spi.LockStore;
import dev.latchkey.spi.Outcome;
import dev.latchkey.spi.Ticket;
import io.etcd.jetcd.Client;
import io.etcd.jetcd.KeyValue;
import java.time.Duration;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** One request or reply is held back while the store changes under it. */
class SlowCallTest extends OnOneServer {
  private static final Duration LEASE = Duration.ofMinutes(2);

  private final HeldCalls calls = new HeldCalls();
  private Client etcd;
  private LockClient locks;
  private LockStore slow;
  private StoppedClock clock;
  private int requests;

  @BeforeEach
  void openSlowStore() {
    etcd = Client.builder().endpoints(server.endpoint()).interceptor(calls).build();
    locks =
        open(
            Locks.builder()
                .lease(LEASE)
                .storeTimeout(PATIENCE)
                .store(
                    context -> {
                      clock = new StoppedClock(context);
                      slow = EtcdSettings.of(etcd).open(clock);
                      return slow;
                    }));
  }

  @AfterEach
  void closeSlowStore() {
    locks.close();
    etcd.close();
  }

  /** A restart begins a new term, as does the election that replaces a leader that is cut off. */
  @Test
  void doesNotCountAKeepAliveFromAnEarlierTerm() {
    Ticket holder = granted("a");
    clock.skip(LEASE.dividedBy(2));
    Held keepAlive = calls.nextReplyWith("TTL:");
    var renewal = holder.renew();
    keepAlive.awaitHeld();
    server.kill();
    server.start();
    await().ignoreExceptions().until(() -> join(slow.highestToken()) > 0);

    keepAlive.deliver();

    assertThatThrownBy(() -> join(renewal)).hasMessageContaining("leader changed");
    assertThat(join(holder.renew()).validUntilNanos())
        .isGreaterThan(clock.nanoTime() + LEASE.toNanos() * 3 / 4);
  }

  /** The deletion stands for the revocation of a lease that the server still confirms. */
  @Test
  void doesNotGrantOnTheWordOfAKeepAliveThatCameTooLate() {
    Ticket other = granted("b");
    Held put = calls.nextReplyWith("latchkey/a/");
    var outcome = ticket("a", "").acquire();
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
    Held deletion = calls.nextRequestWith("request_delete_range");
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
    Ticket tooLarge = ticket("b", "x".repeat(1_600_000));
    assertThatThrownBy(() -> join(tooLarge.acquire())).hasMessageContaining("max-request-bytes");
    Ticket first = granted("a");
    KeyValue old = operator.read("latchkey/a/").get(0);
    join(first.release());
    operator.put(old.getKey().toString(UTF_8), "", old.getLease());
    return old;
  }

  private Ticket takeKeyDuringSweep(KeyValue stray, Held callOfSweep) {
    clock.advance(LEASE.dividedBy(4));
    callOfSweep.awaitHeld();
    operator.delete("latchkey/a/");
    Ticket holder = granted("a");
    assertThat(operator.keys("latchkey/a/")).containsExactly(stray.getKey().toString(UTF_8));
    return holder;
  }

  private Ticket ticket(String name, String description) {
    String id = "0123456789abcdef0123-" + ++requests;
    return slow.ticket(new Asking(id, name, LockMode.EXCLUSIVE, true, description));
  }

  private Ticket granted(String name) {
    Ticket ticket = ticket(name, "");
    assertThat(join(ticket.acquire()).kind()).isEqualTo(Outcome.Kind.GRANTED);
    return ticket;
  }
}
