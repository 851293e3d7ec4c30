package dev.latchkey.spring.internal.job;

import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.concurrent.ScheduledFuture;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.scheduling.SchedulingAwareRunnable;
import org.springframework.scheduling.TaskScheduler;
import org.springframework.scheduling.Trigger;

/**
 * Stands between {@code @Scheduled} and the application's scheduler. Here each schedule arrives as
 * Spring has parsed it, and each firing can be stopped before any other advice sees it. Tasks that
 * are not jobs pass through untouched.
 */
final class JobScheduler implements TaskScheduler {
  private final TaskScheduler scheduler;
  private final JobMethods methods;
  private final Jobs jobs;

  JobScheduler(TaskScheduler scheduler, JobMethods methods, Jobs jobs) {
    this.scheduler = scheduler;
    this.methods = methods;
    this.jobs = jobs;
  }

  @Override
  public Clock getClock() {
    return scheduler.getClock();
  }

  @Override
  public @Nullable ScheduledFuture<?> schedule(Runnable task, Trigger trigger) {
    Optional<JobMethod> method = methods.of(task);
    if (method.isEmpty()) {
      return scheduler.schedule(task, trigger);
    }
    Job job = jobs.addSchedule(method.get(), CronFiring.LONGEST_RECORD);
    CronTimes times = new CronTimes(trigger);
    boolean usesLocalZone = method.get().usesLocalZone();
    return scheduler.schedule(
        new JobTask(task, job, () -> times.firing(job, usesLocalZone)), times);
  }

  @Override
  public ScheduledFuture<?> schedule(Runnable task, Instant start) {
    Optional<JobMethod> method = methods.of(task);
    if (method.isPresent()) {
      throw method
          .get()
          .refusal(
              "a schedule with only an initial delay fires at each instance's own start, so there"
                  + " is no firing to share. Use LockClient.tryClaim");
    }
    return scheduler.schedule(task, start);
  }

  @Override
  public ScheduledFuture<?> scheduleAtFixedRate(Runnable task, Instant start, Duration period) {
    return scheduler.scheduleAtFixedRate(
        paced(task, period, IntervalFiring::atRate), start, period);
  }

  @Override
  public ScheduledFuture<?> scheduleAtFixedRate(Runnable task, Duration period) {
    return scheduler.scheduleAtFixedRate(paced(task, period, IntervalFiring::atRate), period);
  }

  @Override
  public ScheduledFuture<?> scheduleWithFixedDelay(Runnable task, Instant start, Duration delay) {
    return scheduler.scheduleWithFixedDelay(
        paced(task, delay, IntervalFiring::withDelay), start, delay);
  }

  @Override
  public ScheduledFuture<?> scheduleWithFixedDelay(Runnable task, Duration delay) {
    return scheduler.scheduleWithFixedDelay(paced(task, delay, IntervalFiring::withDelay), delay);
  }

  private Runnable paced(Runnable task, Duration interval, BiFunction<Job, Duration, Firing> kind) {
    Optional<JobMethod> method = methods.of(task);
    if (method.isEmpty()) {
      return task;
    }
    Job job = jobs.addSchedule(method.get(), interval);
    Firing firing = kind.apply(job, interval);
    return new JobTask(task, job, () -> firing);
  }

  private record JobTask(Runnable work, Job job, Supplier<Firing> firing)
      implements SchedulingAwareRunnable {
    @Override
    public void run() {
      job.fire(firing.get(), work);
    }

    // This carries @Scheduled's choice of scheduler.
    @Override
    public @Nullable String getQualifier() {
      return work instanceof SchedulingAwareRunnable aware ? aware.getQualifier() : null;
    }

    @Override
    public String toString() {
      return work.toString();
    }
  }
}
