package dev.latchkey.bench;

import dev.latchkey.bench.scale.ScaleReport;
import dev.latchkey.bench.scale.ScaleResult;
import dev.latchkey.bench.scale.ScaleRun;
import dev.latchkey.bench.stores.Deployment;
import dev.latchkey.bench.stores.Store;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** {@code bench scale}. */
@Command(
    name = "scale",
    description =
        "Loads Latchkey with very many holds, waiters, threads and names, and overloads it.")
final class ScaleCommand extends StoreCommand<ScaleResult> {
  private static final int MIN_SIZE = 100;
  private static final int MAX_SIZE = 1_000_000;

  @Option(
      names = "--cases",
      split = COMMA,
      splitSynopsisLabel = ",",
      paramLabel = "CASE",
      description = "The cases to run.")
  List<ScaleRun.Case> cases = List.of(ScaleRun.Case.values());

  @Option(
      names = "--size",
      paramLabel = "N",
      description = "Holds, waiters and virtual threads. The other cases grow in proportion.")
  int size = 10_000;

  @Option(
      names = "--lease",
      paramLabel = "DURATION",
      defaultValue = "4s",
      description = "The lease of the holds.")
  Duration lease = Duration.ZERO;

  @Option(
      names = "--slow-lease",
      paramLabel = "DURATION",
      defaultValue = "6s",
      description =
          "The lease on a slow link. The link's delay, its outage and the store timeout follow it.")
  Duration slowLease = Duration.ZERO;

  @Option(
      names = "--patience",
      paramLabel = "DURATION",
      defaultValue = "20s",
      description = "How long one step may take before its case fails.")
  Duration patience = Duration.ZERO;

  ScaleCommand() {
    super(ScaleResult.class, List.of(Store.values()));
  }

  @Override
  void validate() {
    require(
        size >= MIN_SIZE && size <= MAX_SIZE,
        "--size must be from " + MIN_SIZE + " to " + MAX_SIZE);
    require(slowLease.toSeconds() > 0, "--slow-lease must be at least 1s");
    require(patience.toSeconds() > 0, "--patience must be at least 1s");
  }

  @Override
  ScaleResult measure(Store store, Deployment servers) throws Exception {
    return ScaleRun.measure(
        store, servers, new ScaleRun.Plan(cases, size, lease, slowLease, patience));
  }

  @Override
  List<String> faults(ScaleResult result) {
    return result.faults();
  }

  @Override
  String markdown(List<ScaleResult> results) {
    return ScaleReport.markdown(results);
  }

  @Override
  Map<String, String> attachments(List<ScaleResult> results) {
    return Map.of();
  }
}
