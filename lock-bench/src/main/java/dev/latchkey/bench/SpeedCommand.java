package dev.latchkey.bench;

import dev.latchkey.bench.speed.SpeedChart;
import dev.latchkey.bench.speed.SpeedReport;
import dev.latchkey.bench.speed.SpeedResult;
import dev.latchkey.bench.speed.SpeedRun;
import dev.latchkey.bench.speed.Workload;
import dev.latchkey.bench.stores.Contender;
import dev.latchkey.bench.stores.Deployment;
import dev.latchkey.bench.stores.Store;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** {@code bench speed}. */
@Command(name = "speed", description = "Races Latchkey against each store's own lock clients.")
final class SpeedCommand extends StoreCommand<SpeedResult> {

  @Option(
      names = "--workloads",
      split = COMMA,
      splitSynopsisLabel = ",",
      paramLabel = "WORKLOAD",
      description = "The workloads to run.")
  List<Workload> workloads = List.of(Workload.values());

  @Option(
      names = "--contenders",
      split = COMMA,
      splitSynopsisLabel = ",",
      paramLabel = "ID",
      description = "Runs only these, such as latchkey,redisson,floor.")
  List<String> contenders = new ArrayList<>();

  @Option(
      names = "--warm-up",
      paramLabel = "DURATION",
      defaultValue = "12s",
      description = "Unmeasured time for each contender. One gets more while it is being compiled.")
  Duration warmUp = Duration.ZERO;

  @Option(
      names = "--round",
      paramLabel = "DURATION",
      defaultValue = "300ms",
      description = "The length of one contender's turn.")
  Duration round = Duration.ZERO;

  @Option(
      names = "--rounds",
      paramLabel = "N",
      description = "Turns for each contender and workload.")
  int rounds = 5;

  SpeedCommand() {
    super(SpeedResult.class, List.of(Store.values()));
  }

  @Override
  void validate() {
    require(rounds > 0, "--rounds must be at least 1");
    require(round.toMillis() > 0, "--round must be at least 1ms");
    require(!warmUp.isNegative(), "--warm-up must not be negative");
    if (!contenders.isEmpty()) {
      List<String> known = stores.stream().flatMap(SpeedCommand::contenderIds).distinct().toList();
      for (String id : contenders) {
        require(
            known.stream().anyMatch(id::equalsIgnoreCase),
            "No contender '%s' on these stores, only %s".formatted(id, known));
      }
    }
  }

  @Override
  SpeedResult measure(Store store, Deployment servers) throws Exception {
    Predicate<Contender> chosen =
        each -> contenders.isEmpty() || contenders.stream().anyMatch(each.id()::equalsIgnoreCase);
    return SpeedRun.measure(
        store, servers, new SpeedRun.Plan(workloads, chosen, warmUp, round, rounds));
  }

  @Override
  List<String> faults(SpeedResult result) {
    return result.faults();
  }

  @Override
  String markdown(List<SpeedResult> results) {
    return SpeedReport.markdown(results);
  }

  @Override
  Map<String, String> attachments(List<SpeedResult> results) {
    return Map.of(SpeedReport.CHART_FILE, SpeedChart.svg(results));
  }

  private static Stream<String> contenderIds(Store store) {
    try (Deployment idle = store.deploy()) {
      return idle.contenders().stream().map(Contender::id);
    }
  }
}
