package dev.latchkey.internal.record;

import static dev.latchkey.internal.record.FakeStore.EPOCH_MILLIS;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Random;
import org.junit.jupiter.api.Test;

class ClockBoundsTest {
  private static final long MILLI = 1_000_000;
  private static final long SECOND = 1_000 * MILLI;

  @Test
  void theTimeIsWithinTheBoundsWhateverTheDriftTheDelayAndTheServer() {
    for (int seed = 0; seed < 200; seed++) {
      var random = new Random(seed);
      long tick = random.nextBoolean() ? 1 : 1_000;
      long margin = random.nextInt(3) * 1_000L;
      double speed = random.nextDouble(0.9901, 1.01);
      var bounds = new ClockBounds(tick * MILLI, margin * MILLI, 30 * SECOND);
      long now = 0;
      for (int sample = 0; sample < 100; sample++) {
        long sentAt = now;
        now += random.nextLong(50 * MILLI);
        long read = EPOCH_MILLIS + (long) (now * speed / MILLI) - random.nextLong(margin + 1);
        now += random.nextLong(50 * MILLI);
        assertThat(bounds.add(read - read % tick, sentAt, now)).as("seed %d", seed).isFalse();

        now += random.nextLong(10 * SECOND);
        StoreTime time = bounds.at(now);
        assertThat(EPOCH_MILLIS + (long) (now * speed / MILLI))
            .as("seed %d", seed)
            .isBetween(time.earliest(), time.latest());
        assertThat(time.earliest() > 0).isEqualTo(sample > 0);
      }
    }
  }

  @Test
  void afterAContradictionNothingExpiresAndDeadlinesFollowTheLaterClockForAWhile() {
    var bounds = new ClockBounds(MILLI, 0, 30 * SECOND);
    bounds.add(EPOCH_MILLIS, 0, 0);
    bounds.add(EPOCH_MILLIS, 0, 0);
    long behind = EPOCH_MILLIS - 3_600_000;

    assertThat(bounds.add(behind + 1_000, SECOND, SECOND)).isTrue();
    bounds.add(behind + 30_000, 30 * SECOND, 30 * SECOND);
    assertThat(bounds.at(40 * SECOND).earliest()).isZero();
    assertThat(bounds.at(40 * SECOND).latest()).isGreaterThan(EPOCH_MILLIS + 40_000);

    bounds.add(behind + 40_000, 40 * SECOND, 40 * SECOND);
    assertThat(bounds.at(40 * SECOND).earliest()).isEqualTo(behind + 40_000);
    assertThat(bounds.at(40 * SECOND).latest()).isLessThan(behind + 40_010);
  }
}
