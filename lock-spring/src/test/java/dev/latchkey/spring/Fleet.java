package dev.latchkey.spring;

import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.scheduling.TaskScheduler;
import org.springframework.scheduling.annotation.EnableScheduling;
import org.springframework.scheduling.annotation.Scheduled;

/** Instances of one application on one store, each with a clock of its own. */
final class Fleet implements AutoCloseable {
  static final Instant START = Instant.parse("2030-01-15T00:00:30Z");

  /** For each run, the time on the clock of the instance that ran it. */
  final List<Instant> runs = new CopyOnWriteArrayList<>();

  /** What a run does. */
  volatile Runnable work = () -> {};

  private final String url;
  private final List<TestApp> apps = new ArrayList<>();

  @EnableScheduling
  abstract static class Report {
    @Autowired private Runnable reportBody;

    void work() {
      reportBody.run();
    }
  }

  static class Cron extends Report {
    @Scheduled(cron = "${cron:0 * * * * *}", zone = "${zone:}")
    @RunOnce("${job:report}")
    void run() {
      work();
    }
  }

  static class Rate extends Report {
    @Scheduled(fixedRateString = "${interval:1h}")
    @RunOnce("report")
    void run() {
      work();
    }
  }

  record Instance(TestApp app, ManualScheduler scheduler) {
    double count(String meter, String... tags) {
      return meters()
          .get("latchkey.job." + meter)
          .tag("name", "report")
          .tags(tags)
          .functionCounter()
          .count();
    }

    MeterRegistry meters() {
      return app.context.getBean(MeterRegistry.class);
    }
  }

  Fleet(String url) {
    this.url = url;
  }

  Instance start(Class<?> job, Duration skew, String... properties) {
    return start(job, skew, ZoneOffset.UTC, properties);
  }

  Instance start(Class<?> job, Duration skew, ZoneId zone, String... properties) {
    ManualScheduler scheduler = new ManualScheduler(START.plus(skew), zone);
    return new Instance(start(job, scheduler, properties), scheduler);
  }

  TestApp start(Class<?> job, TaskScheduler scheduler, String... properties) {
    TestApp app = new TestApp().with("latchkey.url", url).with("latchkey.close-grace", "0");
    apps.add(app);
    for (String property : properties) {
      app.with(property.split("=", 2)[0], property.split("=", 2)[1]);
    }
    app.context.registerBean("taskScheduler", TaskScheduler.class, () -> scheduler);
    app.context.registerBean(
        "reportBody",
        Runnable.class,
        () ->
            () -> {
              runs.add(scheduler.getClock().instant());
              work.run();
            });
    app.start(job, SimpleMeterRegistry.class);
    return app;
  }

  @Override
  public void close() {
    apps.forEach(TestApp::close);
  }
}
