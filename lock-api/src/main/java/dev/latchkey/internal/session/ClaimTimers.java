package dev.latchkey.internal.session;

import dev.latchkey.spi.StoreContext;
import dev.latchkey.spi.StoreContext.Scheduled;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;

/**
 * The timers by which a client ends the claims that a store keeps for too long. A name has one
 * claim at a time, and so one timer. Thread-safe.
 */
public final class ClaimTimers {
  /** Each takes a few hundred bytes until its period is over. Any more are left to the store. */
  private static final int MAX_TIMED = 10_000;

  private record Timer(Object claim, Scheduled task) {}

  private final StoreContext context;
  private final Map<String, Timer> byKey = new ConcurrentHashMap<>();

  /** Creates the timers of a client. */
  public ClaimTimers(StoreContext context) {
    this.context = context;
  }

  /**
   * Returns whether a claim has no timer, and can have one.
   *
   * @param claim what tells it from other claims under its key: its lease, or its session
   */
  public boolean lacksTimer(String key, Object claim) {
    Timer timer = byKey.get(key);
    return timer == null ? byKey.size() < MAX_TIMED : !timer.claim.equals(claim);
  }

  /** Ends a claim after a period, and 1% more for a clock that runs fast, unless it is timed. */
  public void start(String key, Object claim, Duration period, Supplier<CompletionStage<?>> end) {
    if (lacksTimer(key, claim)) {
      Scheduled task =
          context.schedule(
              period.plus(period.dividedBy(100)),
              () -> end.get().whenComplete((ended, failure) -> stop(key, claim)));
      Timer replaced = byKey.put(key, new Timer(claim, task));
      if (replaced != null) {
        replaced.task.cancel();
      }
    }
  }

  /** Forgets a claim that has ended. */
  public void stop(String key, Object claim) {
    Timer timer = byKey.get(key);
    if (timer != null && timer.claim.equals(claim) && byKey.remove(key, timer)) {
      timer.task.cancel();
    }
  }
}
