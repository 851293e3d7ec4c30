package dev.latchkey;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.latchkey.testing.MemoryStore;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class BridgeTest {
  private static final Duration LONG = Duration.ofMinutes(1);

  private final MemoryStore older = MemoryStore.named(UUID.randomUUID().toString());
  private final MemoryStore newer = MemoryStore.named(UUID.randomUUID().toString());
  @AutoClose private final LockClient onOlder = Locks.connect(older.url());
  @AutoClose private final LockClient onNewer = Locks.connect(newer.url());
  @AutoClose private final LockClient bridge = bridge();

  private LockClient bridge() {
    return Locks.builder().url(newer.url()).bridgeFrom(older.url()).build();
  }

  private static long token(LockClient client, String name) {
    return client.lock(name).call(LONG, LockHandle::fencingToken);
  }

  @Test
  void excludesAndIsExcludedByTheClientsOfEitherStore() {
    for (LockClient plain : List.of(onOlder, onNewer)) {
      assertThat(
              bridge
                  .lock("a")
                  .<Boolean, RuntimeException>call(LONG, held -> plain.lock("a").tryLock()))
          .isFalse();
      assertThat(
              plain
                  .lock("a")
                  .<Boolean, RuntimeException>call(LONG, held -> bridge.lock("a").tryLock()))
          .isFalse();
    }
    assertThat(older.entryCount() + newer.entryCount()).isZero();
  }

  @Test
  void tokensRiseAcrossAMixedFleetInBothDirections() {
    var random = new Random(1);
    long last = 0;
    for (LockClient plain : List.of(onOlder, onNewer, onOlder)) {
      for (int i = 0; i < 200; i++) {
        long token = token(i % 199 == 0 || random.nextInt(5) == 0 ? bridge : plain, "a");
        assertThat(token).isGreaterThan(last);
        last = token;
      }
    }
  }

  @Test
  void tokensRiseForANameThatNoBridgeEverLocked() {
    long last = 0;
    for (int i = 0; i < 10; i++) {
      last = token(onOlder, "quiet");
    }
    bridge.close();
    assertThat(token(onNewer, "quiet")).isGreaterThan(last);
  }

  @Test
  void keepsTheOldHalfWhileItWaitsForTheNew() throws Exception {
    LockHandle blocker = onNewer.lock("a").acquire(LONG);
    var waiting = bridge.lock("a").acquireAsync(Duration.ofDays(1));
    await().until(() -> bridge.admin().inspect("a").waiterCount() == 1);
    assertThat(bridge.admin().inspect("a").holders()).hasSize(1);
    for (int i = 0; i < 20; i++) {
      newer.advanceTime(Duration.ofSeconds(5));
      older.advanceTime(Duration.ofSeconds(5));
      assertThat(onOlder.lock("a").tryLock()).isFalse();
    }
    blocker.close();
    waiting.get(20, SECONDS).close();
  }

  @Test
  void eitherStoreLosesTheHoldAndTheOtherHalfIsFreed() {
    for (MemoryStore store : List.of(older, newer)) {
      LockHandle held = bridge.lock("a").acquire(LONG);
      store.loseHold("a");
      assertThatThrownBy(held::close).isInstanceOf(LockLostException.class);
      assertThat(older.entryCount() + newer.entryCount()).isZero();
    }
  }

  @Test
  void anOutageOfTheOldStoreAloneEndsTheHold() {
    LockHandle held = bridge.lock("a").acquire(LONG);
    older.startOutage();
    newer.advanceTime(Duration.ofSeconds(31));
    assertThat(held.isHeld()).isFalse();
    assertThatThrownBy(() -> bridge.lock("b").tryLock())
        .isInstanceOf(LockUnavailableException.class);
  }

  @Test
  void claimsAndListingsCoverBothStores() {
    assertThat(onOlder.tryClaim("old", LONG)).isTrue();
    assertThat(onNewer.tryClaim("new", LONG)).isTrue();
    assertThat(bridge.tryClaim("old", LONG) || bridge.tryClaim("new", LONG)).isFalse();
    assertThat(bridge.tryClaim("both", LONG)).isTrue();
    assertThat(onOlder.tryClaim("both", LONG) || onNewer.tryClaim("both", LONG)).isFalse();

    onOlder.lock("old").lock();
    onNewer.lock("new").lock();
    bridge.lock("both").lock();
    assertThat(bridge.admin().list("").map(LockInfo::name))
        .containsExactlyInAnyOrder("old", "new", "both");
  }

  @Test
  void aClaimThatEndsALittleLaterInTheNewStoreDoesNotCostAPeriod() {
    assertThat(bridge.tryClaim("job", LONG)).isTrue();
    older.advanceTime(LONG);
    newer.advanceTime(LONG.minusSeconds(3));
    boolean wonInTheGap = bridge.tryClaim("job", LONG);
    older.advanceTime(Duration.ofSeconds(10));
    newer.advanceTime(Duration.ofSeconds(10));
    assertThat(bridge.tryClaim("job", LONG)).isNotEqualTo(wonInTheGap);
  }

  @Test
  void aBridgeThatLosesAClaimInTheNewStoreCanWinItWhenThatEnds() {
    assertThat(onNewer.tryClaim("job", LONG)).isTrue();
    assertThat(bridge.tryClaim("job", LONG.multipliedBy(10))).isFalse();

    older.advanceTime(LONG.plusSeconds(1));
    newer.advanceTime(LONG.plusSeconds(1));

    assertThat(bridge.tryClaim("job", LONG)).isTrue();
  }

  @Test
  void aBridgeToItselfIsRefused() {
    var builder = Locks.builder().url(older.url()).bridgeFrom(older.url());
    assertThatIllegalArgumentException()
        .isThrownBy(builder::build)
        .withMessageContaining("two stores");
  }
}
