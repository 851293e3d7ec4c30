package dev.latchkey.spring.internal.job;

import dev.latchkey.LockClient;
import dev.latchkey.LockUnavailableException;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.Map;
import java.util.UUID;
import java.util.function.Consumer;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ApplicationListener;
import org.springframework.context.event.ContextRefreshedEvent;
import org.springframework.scheduling.annotation.SchedulingConfigurer;
import org.springframework.scheduling.config.ScheduledTaskRegistrar;

/** Puts the {@link JobScheduler} in place, and stops the start if a job would run unprotected. */
final class Jobs implements SchedulingConfigurer, ApplicationListener<ContextRefreshedEvent> {
  private final ApplicationContext context;
  private final JobMethods methods;
  private final Consumer<Job> meters;
  private final Map<JobMethod, Job> jobs = new HashMap<>();
  private final Map<JobMethod, Integer> schedules = new HashMap<>();
  private Duration longestTried = Duration.ZERO;
  private boolean isScheduling;

  Jobs(ApplicationContext context, JobMethods methods, Consumer<Job> meters) {
    this.context = context;
    this.methods = methods;
    this.meters = meters;
  }

  @Override
  public synchronized void configureTasks(ScheduledTaskRegistrar registrar) {
    isScheduling = true;
    if (registrar.getScheduler() != null) {
      registrar.setTaskScheduler(new JobScheduler(registrar.getScheduler(), methods, this));
    }
  }

  /** Returns the job of a method, one of whose schedules takes claims of up to {@code keep}. */
  synchronized Job addSchedule(JobMethod method, Duration keep) {
    LockClient client = context.getBean(LockClient.class);
    if (keep.compareTo(longestTried) > 0 && keep.toMillis() > 0) {
      try {
        longestTried = tryOutClaim(client, keep);
      } catch (IllegalArgumentException | UnsupportedOperationException e) {
        throw method.refusal(
            "the store cannot keep the record of its runs: "
                + e.getMessage()
                + ". For a long interval, use a cron schedule");
      }
    }
    schedules.merge(method, 1, Integer::sum);
    if (!jobs.containsKey(method)) {
      Job job = new Job(method.name(), client);
      jobs.put(method, job);
      meters.accept(job);
    }
    return jobs.get(method);
  }

  /** Takes and clears a claim as a run would. Returns the longest that need not be tried again. */
  private static Duration tryOutClaim(LockClient client, Duration keep) {
    String name = "latchkey-job-check:" + UUID.randomUUID();
    try {
      client.claimIfFree(name, keep).ifPresent(won -> client.admin().clearClaim(name, won.id()));
      return keep;
    } catch (LockUnavailableException down) {
      // An outage, as under connect=lazy, does not stop the start. Each firing will report it.
      return ChronoUnit.FOREVER.getDuration();
    }
  }

  // Spring's own listener, which schedules the tasks, was created earlier and so has run.
  @Override
  public synchronized void onApplicationEvent(ContextRefreshedEvent event) {
    if (!isScheduling || !event.getApplicationContext().equals(context)) {
      return;
    }
    for (JobMethod method : methods.all()) {
      if (schedules.getOrDefault(method, 0) < method.schedules()) {
        throw method.refusal(
            "it was scheduled past Latchkey, and would run on every instance. Give @Order to any"
                + " SchedulingConfigurer that sets the scheduler, so that it runs before Latchkey's");
      }
    }
  }

  @Override
  public boolean supportsAsyncExecution() {
    return false;
  }
}
