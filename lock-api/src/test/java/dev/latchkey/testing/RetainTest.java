package dev.latchkey.testing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.latchkey.LockClient;
import dev.latchkey.LockHandle;
import dev.latchkey.LockUnavailableException;
import dev.latchkey.Locks;
import dev.latchkey.Participant;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class RetainTest {
  private static final Duration MINUTE = Duration.ofMinutes(1);

  private final MemoryStore store = MemoryStore.named(UUID.randomUUID().toString());
  @AutoClose private final LockClient keeper = Locks.connect(store.url() + "?retain=1m");
  @AutoClose private final LockClient other = Locks.connect(store.url() + "?retain=1m");

  @Test
  void theNextHoldNeedsNoStore() {
    long first = use(keeper, "a");
    store.startOutage();
    assertThat(use(keeper, "a")).isEqualTo(first + 1);
    store.endOutage();
  }

  @Test
  void aGrantWhoseRenewalHasFailedServesNoHold() {
    use(keeper, "a");
    store.startOutage();
    store.advanceTime(Duration.ofSeconds(11));
    assertThatThrownBy(() -> keeper.lock("a").acquire(Duration.ofMillis(50)))
        .isInstanceOf(LockUnavailableException.class);
    store.endOutage();
  }

  @Test
  void useDoesNotProlongIt() {
    use(keeper, "a");
    store.advanceTime(Duration.ofSeconds(40));
    use(keeper, "a");
    assertThat(other.admin().inspect("a").holders())
        .singleElement()
        .matches(Participant::isRetained);
    store.advanceTime(Duration.ofSeconds(21));
    assertThat(store.entryCount()).isZero();
  }

  @Test
  void aLongHoldIsShownAsAHold() {
    use(keeper, "a");
    store.advanceTime(Duration.ofSeconds(2));
    try (LockHandle held = keeper.lock("a").acquire(MINUTE)) {
      store.advanceTime(Duration.ofSeconds(2));
      Participant holder = other.admin().inspect("a").holders().get(0);
      assertThat(holder.isRetained()).isFalse();
      assertThat(holder.token()).hasValue(held.fencingToken());
    }
    store.advanceTime(Duration.ofSeconds(2));
    assertThat(other.admin().inspect("a").holders().get(0).isRetained()).isTrue();
  }

  @Test
  void onlyPlainLocksAreRetained() {
    Stream.of(
            keeper.fairLock("a"),
            keeper.readWriteLock("a").readLock(),
            keeper.semaphore("a", 2),
            keeper.anyOf(List.of("a", "b")),
            keeper.lock("a").withRetain(Duration.ZERO))
        .forEach(
            lock -> {
              lock.acquire(MINUTE).close();
              assertThat(store.entryCount()).as(lock.toString()).isZero();
            });
    keeper.allOf(List.of("a", "b")).acquire(MINUTE).close();
    assertThat(store.entryCount()).isEqualTo(2);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> keeper.lock("a").withRetain(Duration.ofDays(2)));
  }

  @Test
  void aCallThatFailsRetainsNothing() {
    try (LockHandle blocker = other.fairLock("b").acquire(MINUTE)) {
      assertThat(keeper.allOf(List.of("a", "b")).tryAcquire(Duration.ZERO)).isEmpty();
      assertThat(store.entryCount()).isOne();
    }
  }

  @Test
  void theirNumberIsLimited() {
    IntStream.range(0, 5_000).forEach(i -> use(keeper, "n" + i));
    await().until(() -> store.entryCount() == 4_096);
  }

  @Test
  void clientsThatTakeTurnsSoonStopRetaining() {
    int retained = 0;
    for (int turn = 0; turn < 1_000; turn++) {
      use(turn % 2 == 0 ? keeper : other, "a");
      retained += store.entryCount();
    }
    assertThat(retained).isBetween(1, 20);
  }

  private static long use(LockClient client, String name) {
    return client.lock(name).call(MINUTE, LockHandle::fencingToken);
  }
}
