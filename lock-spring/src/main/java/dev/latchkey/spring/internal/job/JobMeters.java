package dev.latchkey.spring.internal.job;

import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.TimeGauge;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;

/** Gives each job its meters, from the start, so that one which never runs can be seen. */
final class JobMeters implements Consumer<Job> {
  private static final String SKIPS = "Firings that this instance left to another run";

  private final MeterRegistry registry;

  JobMeters(MeterRegistry registry) {
    this.registry = registry;
  }

  @Override
  public void accept(Job job) {
    // Not "job", which Prometheus keeps for the scrape's own label.
    Tags tags = Tags.of("name", job.name());
    count("runs", "Runs that this instance began", job.runs, tags);
    count("failures", "Firings that failed, in the job or at the store", job.failures, tags);
    count("skips", SKIPS, job.skipsAsDone, tags.and("reason", "done"));
    count("skips", SKIPS, job.skipsAsRunning, tags.and("reason", "running"));
    TimeGauge.builder(
            "latchkey.job.last.success",
            job.lastSuccessEpochMillis,
            TimeUnit.MILLISECONDS,
            AtomicLong::doubleValue)
        .description("When a run on this instance last ended well, since 1970, or 0")
        .tags(tags)
        .register(registry);
  }

  private void count(String name, String description, AtomicLong count, Tags tags) {
    FunctionCounter.builder("latchkey.job." + name, count, AtomicLong::doubleValue)
        .description(description)
        .tags(tags)
        .register(registry);
  }
}
