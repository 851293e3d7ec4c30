package dev.latchkey.spring.internal.job;

import dev.latchkey.ClaimInfo;
import dev.latchkey.LatchkeyException;
import dev.latchkey.LockClient;
import dev.latchkey.spi.Durations;
import java.time.Duration;
import java.util.Optional;

/**
 * The firings of a fixed rate or a fixed delay. Each instance counts those from its own start, so
 * they have no common times. Instead a run takes a claim for one interval, which the store times.
 *
 * <p>The instance that took the claim does not wait for it to end, since its scheduler has timed
 * the interval already. It would otherwise miss every other firing by a millisecond, and more of
 * them on a store that rounds claims up.
 */
final class IntervalFiring implements Firing {
  private static final System.Logger LOG = System.getLogger("dev.latchkey");

  private final LockClient client;
  private final String name;
  private final Duration interval;
  private final boolean countsFromEnd;
  private volatile Taken last = new Taken("", 0);

  private record Taken(String claimId, long atNanos) {}

  private IntervalFiring(Job job, String kind, Duration interval, boolean countsFromEnd) {
    this.client = job.client();
    this.interval = interval.toMillis() == 0 ? Duration.ofMillis(1) : interval;
    this.name = job.name() + "#" + kind + "-" + Durations.format(this.interval);
    this.countsFromEnd = countsFromEnd;
  }

  static IntervalFiring atRate(Job job, Duration period) {
    return new IntervalFiring(job, "rate", period, false);
  }

  static IntervalFiring withDelay(Job job, Duration delay) {
    return new IntervalFiring(job, "delay", delay, true);
  }

  @Override
  public boolean isDue() {
    // After a pause, a scheduler fires all that it has missed in a row. Only the first is due.
    Taken own = last;
    boolean isRested = System.nanoTime() - own.atNanos() >= interval.toNanos() / 2;
    return client
        .admin()
        .inspectClaim(name)
        .map(claim -> claim.id().equals(own.claimId()) && isRested)
        .orElse(true);
  }

  @Override
  public boolean take() {
    if (!last.claimId().isEmpty()) {
      client.admin().clearClaim(name, last.claimId());
    }
    long now = System.nanoTime();
    Optional<ClaimInfo> won = client.claimIfFree(name, interval);
    last = new Taken(won.map(ClaimInfo::id).orElse(""), now);
    return won.isPresent();
  }

  @Override
  public void finish() {
    try {
      if (countsFromEnd) {
        take();
      }
    } catch (LatchkeyException | IllegalStateException downOrClosed) {
      LOG.log(
          System.Logger.Level.WARNING, "The next run may come early: " + downOrClosed.getMessage());
    }
  }
}
