package dev.latchkey.tck.compare;

import dev.latchkey.Guarantee;
import dev.latchkey.LockClient;
import dev.latchkey.spi.Durations;
import dev.latchkey.spi.Failures;
import dev.latchkey.spi.StoreUrl;
import dev.latchkey.tck.Capability;
import dev.latchkey.tck.CheckResult;
import dev.latchkey.tck.StoreFixture;
import dev.latchkey.tck.TckRunner;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;

/** The steps that one store goes through: the rules, the measurements and the clean-up. */
final class Examination {
  static final String HANDS_OFF = "this run never stops a store or reaches into its data";

  /** ZooKeeper's default tick, and what rounding and the expiry check add to an etcd lease. */
  private static final Duration SLACK = Duration.ofSeconds(2);

  private final String label;
  private final Sandbox sandbox;
  private final Comparison.Progress progress;
  private final StoreFixture fixture;
  private final TckRunner runner;
  private final Map<Metric, Figure> figures = new EnumMap<>(Metric.class);
  private final List<CheckResult> results = new ArrayList<>();
  private final List<String> problems = new ArrayList<>();
  private Set<Guarantee> guarantees = Set.of();
  private boolean dirty;
  private int done;

  Examination(String label, Sandbox sandbox, String rules, Comparison.Progress progress) {
    this.label = label;
    this.sandbox = sandbox;
    this.progress = progress;
    // Few checks at once leave connections for the store's real users.
    fixture =
        StoreFixture.at(sandbox.url())
            .withLease(sandbox.lease())
            .withSlack(slackOf(sandbox))
            .withParallelism(isSlowWithNewNames(sandbox) ? 3 : 6);
    EnumSet.range(Capability.DELETION, Capability.PLANNED_FAILOVER)
        .forEach(capability -> fixture.without(capability, HANDS_OFF));
    runner = TckRunner.on(fixture).only(rules).namespace(sandbox.namespace());
  }

  /** A store of records makes several writes for each new name, and some checks use hundreds. */
  private static boolean isSlowWithNewNames(Sandbox sandbox) {
    return StoreUrl.parse(sandbox.url()).scheme().matches("mongodb.*|dynamodb|azure-blob");
  }

  private static Duration slackOf(Sandbox sandbox) {
    StoreUrl url = StoreUrl.parse(sandbox.url());
    return switch (url.scheme()) {
      // A session ends at up to twice its TTL, which by default is at least 10 s.
      case "consul" ->
          SLACK.plus(Collections.max(List.of(sandbox.lease(), Duration.ofSeconds(20))));
      // Their clocks count whole seconds, and may differ by the margin.
      case "dynamodb", "azure-blob" ->
          SLACK.plusSeconds(1).plus(url.option("clockMargin", Durations::parse).orElse(SLACK));
      default -> SLACK;
    };
  }

  void connect() {
    try (LockClient client = sandbox.connect()) {
      dirty = true;
      guarantees = client.guarantees();
    }
  }

  StoreReport run(Duration period) throws InterruptedException {
    announce("rules, in the namespace " + sandbox.namespace());
    Server server = sandbox.server();
    attempt("The rules", () -> runner.run(this::checked));
    attempt("The measurements", () -> measure(period));
    announce("cleaning up");
    String cleanUp = cleanUp();
    done = total();
    announce("done");
    return new StoreReport(
        label,
        fixture.toString(),
        server,
        sandbox.lease(),
        guarantees,
        Finding.of(results, sandbox::redact),
        figures,
        fixture.whyNot(Capability.PROXY).map(sandbox::redact).orElse(""),
        problems,
        cleanUp);
  }

  /** Deletes what the run wrote, if it has not yet, and says in a sentence how that went. */
  String cleanUp() {
    if (!dirty) {
      return "";
    }
    dirty = false;
    boolean interrupted = Thread.interrupted();
    String left = "may remain in the namespaces " + String.join(" and ", runner.namespaces());
    try {
      return runner.namespaces().stream().allMatch(sandbox::purge)
          ? "the run's namespaces were deleted."
          : "this provider cannot delete a namespace, so token counters and claims " + left + ".";
    } catch (RuntimeException e) {
      return "failed, so entries " + left + ": " + sandbox.redact(Failures.describe(e));
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  private void checked(CheckResult result) {
    results.add(result);
    done++;
    announce("rule " + result.rule().number() + " " + result.rule().title());
  }

  private void measure(Duration period) {
    try (LockClient first = sandbox.connect();
        LockClient second = sandbox.connect()) {
      var speed = new Speed(first, second, period);
      record(Metric.LATENCY, speed::latency);
      record(Metric.HAND_OFF, speed::handOff);
      record(Metric.MANY_NAMES, speed::manyNames);
      record(Metric.ONE_NAME, speed::oneName);
      if (fixture.whyNot(Capability.CHILD_JVM).isEmpty()) {
        record(Metric.RECOVERY, () -> Recovery.measure(sandbox, first));
      }
    }
  }

  private void record(Metric metric, Supplier<Figure> measurement) {
    announce("measuring " + metric.title.toLowerCase(Locale.ROOT));
    figures.put(metric, measurement.get());
    done++;
  }

  /** A store that breaks down part of the way through must not cost the others their report. */
  private void attempt(String what, Runnable steps) throws InterruptedException {
    try {
      steps.run();
    } catch (RuntimeException e) {
      problems.add(what + " broke off: " + sandbox.redact(Failures.describe(e)));
    }
    if (Thread.interrupted()) {
      throw new InterruptedException(label + ": " + cleanUp());
    }
  }

  private void announce(String step) {
    progress.update(label, done, total(), step);
  }

  private int total() {
    return runner.checkCount() + Metric.values().length + 1;
  }
}
