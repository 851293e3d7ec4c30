package dev.latchkey.spring.internal.job;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import org.jspecify.annotations.Nullable;
import org.springframework.scheduling.Trigger;
import org.springframework.scheduling.TriggerContext;
import org.springframework.scheduling.support.SimpleTriggerContext;

/** Passes on a cron trigger's times, and remembers them, since a task is not told its own. */
final class CronTimes implements Trigger {
  private final Trigger cron;
  private Clock clock = Clock.systemUTC();
  private @Nullable Instant previous;
  private @Nullable Instant next;

  CronTimes(Trigger cron) {
    this.cron = cron;
  }

  @Override
  public synchronized @Nullable Instant nextExecution(TriggerContext context) {
    // Only here does the real scheduler show its clock: Spring's router in front of it has its own.
    clock = context.getClock();
    Instant time = cron.nextExecution(context);
    if (time != null && !time.equals(next)) {
      previous = next;
      next = time;
    }
    return time;
  }

  /** Returns the firing of the task that is starting now. */
  synchronized CronFiring firing(Job job, boolean usesLocalZone) {
    // A thread pool asks for the next time when the task has ended. A scheduler with a thread for
    // each task asks as soon as it has handed the task over, so the task's time is the previous.
    Instant now = clock.instant();
    Instant time = requireNonNull(next);
    if (previous != null
        && Duration.between(previous, now).compareTo(Duration.between(now, time)) < 0) {
      time = previous;
    }
    ZoneId zone = usesLocalZone ? clock.getZone() : ZoneOffset.UTC;
    return new CronFiring(job, time.atZone(zone).toOffsetDateTime(), this::firstAfter);
  }

  private synchronized Instant firstAfter(Instant time) {
    SimpleTriggerContext context = new SimpleTriggerContext(clock);
    context.update(time, time, time);
    return requireNonNullElse(cron.nextExecution(context), Instant.MAX);
  }
}
