package dev.latchkey.spring;

import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ScheduledFuture;
import org.springframework.scheduling.TaskScheduler;
import org.springframework.scheduling.Trigger;
import org.springframework.scheduling.support.SimpleTriggerContext;

/** A machine's scheduler and clock, both of which move only when a test says so. */
final class ManualScheduler implements TaskScheduler {
  private final List<Runnable> intervals = new ArrayList<>();
  private final List<Cron> crons = new ArrayList<>();
  private final ZoneId zone;
  private Instant now;

  private record Cron(Runnable task, Trigger trigger, Instant due) {}

  ManualScheduler(Instant now, ZoneId zone) {
    this.now = now;
    this.zone = zone;
  }

  /** Moves the clock to the next cron firing, and runs it. */
  void fireCron() {
    fireCron(Duration.ZERO);
  }

  /** Runs the next cron firing when the clock is this far past its time. */
  void fireCron(Duration late) {
    Cron first = crons.stream().min((a, b) -> a.due().compareTo(b.due())).orElseThrow();
    crons.remove(first);
    now = first.due().plus(late);
    try {
      first.task().run();
    } finally {
      SimpleTriggerContext context = new SimpleTriggerContext(getClock());
      context.update(first.due(), now, now);
      crons.add(new Cron(first.task(), first.trigger(), first.trigger().nextExecution(context)));
    }
  }

  void fireIntervals() {
    intervals.forEach(Runnable::run);
  }

  @Override
  public Clock getClock() {
    return new Clock() {
      @Override
      public ZoneId getZone() {
        return zone;
      }

      @Override
      public Clock withZone(ZoneId other) {
        return Clock.fixed(now, other);
      }

      @Override
      public Instant instant() {
        return now;
      }
    };
  }

  @Override
  public ScheduledFuture<?> schedule(Runnable task, Trigger trigger) {
    crons.add(new Cron(task, trigger, trigger.nextExecution(new SimpleTriggerContext(getClock()))));
    return null;
  }

  @Override
  public ScheduledFuture<?> schedule(Runnable task, Instant start) {
    return null;
  }

  @Override
  public ScheduledFuture<?> scheduleAtFixedRate(Runnable task, Instant start, Duration period) {
    return scheduleAtFixedRate(task, period);
  }

  @Override
  public ScheduledFuture<?> scheduleAtFixedRate(Runnable task, Duration period) {
    intervals.add(task);
    return null;
  }

  @Override
  public ScheduledFuture<?> scheduleWithFixedDelay(Runnable task, Instant start, Duration delay) {
    return scheduleAtFixedRate(task, delay);
  }

  @Override
  public ScheduledFuture<?> scheduleWithFixedDelay(Runnable task, Duration delay) {
    return scheduleAtFixedRate(task, delay);
  }
}
