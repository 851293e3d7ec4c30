package dev.latchkey.micrometer;

import static java.util.Objects.requireNonNull;

import dev.latchkey.LockListener.Miss;
import dev.latchkey.LossReason;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.TimeGauge;
import io.micrometer.core.instrument.Timer;
import java.time.Duration;
import java.util.EnumMap;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.LongStream;

/**
 * The meters of one group. All are registered at once, at zero: a series that first appears with
 * the value 1 has no rate, and would hide the first failure from an alert.
 */
final class GroupMeters {
  /** Each bound costs a series per timer. The documented alerts need the one at 50 ms. */
  private static final Duration[] BUCKETS =
      LongStream.of(1, 5, 10, 25, 50, 100, 250, 1_000, 5_000, 30_000)
          .mapToObj(Duration::ofMillis)
          .toArray(Duration[]::new);

  private final AtomicLong waiting = new AtomicLong();
  private final AtomicLong held = new AtomicLong();
  private final Map<Miss, Timer> misses = new EnumMap<>(Miss.class);
  private final Map<LossReason, Counter> losses = new EnumMap<>(LossReason.class);
  private final Timer grants;
  private final Timer holds;
  private final Counter renewalFailures;
  private final Counter longHolds;
  private final Counter deadlocks;
  private final Counter claimsWon;
  private final Counter claimsTaken;
  private final Counter claimsFailed;

  GroupMeters(MeterRegistry registry, Tags shared, String group, Oldest oldest) {
    Tags tags = shared.and("group", group);
    TimeGauge.builder("latchkey.oldest.hold", () -> oldest.holdNanos(group), TimeUnit.NANOSECONDS)
        .description("How long the oldest open hold has lasted")
        .tags(tags)
        .register(registry);
    TimeGauge.builder("latchkey.oldest.wait", () -> oldest.waitNanos(group), TimeUnit.NANOSECONDS)
        .description("How long the oldest waiting acquire has waited")
        .tags(tags)
        .register(registry);
    deadlocks =
        Counter.builder("latchkey.deadlocks")
            .description("Deadlocks that a thread of this process was in")
            .tags(tags)
            .register(registry);
    claimsWon = claims(tags, "won").register(registry);
    claimsTaken = claims(tags, "taken").register(registry);
    claimsFailed = claims(tags, "unavailable").register(registry);
    Gauge.builder("latchkey.waiting", waiting::get)
        .description("Acquires that are waiting now")
        .tags(tags)
        .register(registry);
    Gauge.builder("latchkey.held", held::get)
        .description("Holds that are open now")
        .tags(tags)
        .register(registry);
    grants = waits(tags, "acquired").register(registry);
    for (Miss why : Miss.values()) {
      misses.put(why, waits(tags, label(why)).register(registry));
    }
    holds =
        Timer.builder("latchkey.hold")
            .description("Time from an acquire to its release or loss")
            .serviceLevelObjectives(BUCKETS)
            .tags(tags)
            .register(registry);
    for (LossReason reason : LossReason.values()) {
      losses.put(
          reason,
          Counter.builder("latchkey.losses")
              .description("Holds that ended before they were released")
              .tags(tags.and("reason", label(reason)))
              .register(registry));
    }
    renewalFailures =
        Counter.builder("latchkey.renewal.failures")
            .description("Attempts to renew a hold that failed")
            .tags(tags)
            .register(registry);
    longHolds =
        Counter.builder("latchkey.long.holds")
            .description("Holds that passed the client's warnAfter")
            .tags(tags)
            .register(registry);
  }

  void requested() {
    waiting.incrementAndGet();
  }

  void acquired(Duration waited) {
    waiting.decrementAndGet();
    held.incrementAndGet();
    grants.record(waited);
  }

  void missed(Duration waited, Miss why) {
    waiting.decrementAndGet();
    requireNonNull(misses.get(why)).record(waited);
  }

  void ended(Duration heldFor) {
    held.decrementAndGet();
    holds.record(heldFor);
  }

  void lost(Duration heldFor, LossReason reason) {
    ended(heldFor);
    requireNonNull(losses.get(reason)).increment();
  }

  void renewalFailed() {
    renewalFailures.increment();
  }

  void heldTooLong() {
    longHolds.increment();
  }

  void deadlocked() {
    deadlocks.increment();
  }

  void claimed() {
    claimsWon.increment();
  }

  void notClaimed(Miss why) {
    (why == Miss.BUSY ? claimsTaken : claimsFailed).increment();
  }

  private static Counter.Builder claims(Tags tags, String outcome) {
    return Counter.builder("latchkey.claims")
        .description("Calls for a claim")
        .tags(tags.and("outcome", outcome));
  }

  private static Timer.Builder waits(Tags tags, String outcome) {
    return Timer.builder("latchkey.wait")
        .description("Time from asking for a lock to the outcome")
        .serviceLevelObjectives(BUCKETS)
        .tags(tags.and("outcome", outcome));
  }

  private static String label(Enum<?> value) {
    return value.name().toLowerCase(Locale.ROOT);
  }
}
