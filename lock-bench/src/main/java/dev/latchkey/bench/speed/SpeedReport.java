package dev.latchkey.bench.speed;

import static dev.latchkey.bench.measure.Figures.judged;
import static dev.latchkey.bench.measure.Figures.rounded;

import dev.latchkey.bench.measure.Table;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/** The speed results as Markdown. */
public final class SpeedReport {
  /** The chart's file, beside the page. */
  public static final String CHART_FILE = "performance.svg";

  private static final String ABSENT = "not run";

  private SpeedReport() {}

  /** Returns the ratios, the chart's link, the fairness table and each store's figures. */
  public static String markdown(List<SpeedResult> results) {
    var text = new StringBuilder();
    text.append(
            "Latchkey's throughput over the best peer's, with the target in brackets. Below 1, the peer is faster.\n\n")
        .append(ratios(results))
        .append(
            "\n![Locks per second of Latchkey, the best peer and the floor]("
                + CHART_FILE
                + ")\n\n")
        .append(
            "In the hot workload the targets are a least share of "
                + Targets.LEAST_SHARE
                + " and a p99 below the best peer's.\n\n")
        .append(fairness(results))
        .append(
            "\nWith retained grants. The last column is over Latchkey's own speed without them.\n\n")
        .append(retaining(results));
    for (SpeedResult result : results) {
      text.append("\n### %s\n\n%s\n\n".formatted(result.store.title(), result.conditions));
      result.faults().forEach(fault -> text.append("**FAILED:** ").append(fault).append("\n\n"));
      text.append(figures(result));
    }
    return text.toString();
  }

  private static Table ratios(List<SpeedResult> results) {
    var table = new Table(labelled("Store", Workload::toString));
    for (SpeedResult result : results) {
      table.row(labelled(result.store.title(), workload -> ratio(result, workload)));
    }
    return table;
  }

  private static Table retaining(List<SpeedResult> results) {
    var table = new Table(List.of("Store", "solo-retain", "affine", "alternate-retain"));
    for (SpeedResult result : results) {
      String alternating =
          result
              .latchkey(Workload.ALTERNATE_RETAIN)
              .flatMap(
                  with ->
                      result
                          .latchkey(Workload.ALTERNATE)
                          .map(without -> with.perSecond() / without.perSecond()))
              .map(
                  ratio ->
                      judged(rounded(ratio) + "×", ratio >= Targets.ALTERNATING)
                          + " ("
                          + Targets.ALTERNATING
                          + ")")
              .orElse(ABSENT);
      table.row(
          List.of(
              result.store.title(),
              ratio(result, Workload.SOLO_RETAIN),
              ratio(result, Workload.AFFINE),
              alternating));
    }
    return table;
  }

  private static List<String> labelled(String label, Function<Workload, String> cell) {
    return Stream.concat(Stream.of(label), Workload.DEFAULTS.stream().map(cell)).toList();
  }

  private static String ratio(SpeedResult result, Workload workload) {
    Optional<Score> peer = result.bestPeer(workload);
    Optional<Score> base = peer.or(() -> result.floor(workload));
    Optional<Score> own = result.latchkey(workload);
    if (own.isEmpty() || base.isEmpty()) {
      return ABSENT;
    }
    double ratio = own.get().perSecond() / base.get().perSecond();
    String figure = rounded(ratio) + "×";
    if (peer.isEmpty()) {
      return figure + " the floor";
    }
    if (!result.allPeersRan) {
      return figure + " (peers missing)";
    }
    return Targets.ratio(result.store, workload)
        .map(
            target ->
                judged(figure, Double.isFinite(ratio) && ratio >= target)
                    + " ("
                    + rounded(target)
                    + ")")
        .orElse(figure);
  }

  private static Table fairness(List<SpeedResult> results) {
    var table = new Table(List.of("Store", "Least share", "p99 over the best peer's", "Best peer"));
    for (SpeedResult result : results) {
      Optional<Score> own = result.latchkey(Workload.HOT);
      Optional<Score> peer = result.bestPeer(Workload.HOT);
      if (own.isPresent() && peer.isPresent()) {
        double share = own.get().leastShare();
        double p99Ratio = (double) own.get().p99Nanos() / peer.get().p99Nanos();
        table.row(
            List.of(
                result.store.title(),
                judged(rounded(share), share >= Targets.LEAST_SHARE),
                judged(rounded(p99Ratio) + "×", p99Ratio < 1),
                peer.get().contender()));
      }
    }
    return table;
  }

  private static Table figures(SpeedResult result) {
    var table =
        new Table(
            List.of(
                "Workload",
                "Contender",
                "Locks/s",
                "Range of rounds",
                "p50 ms",
                "p99 ms",
                "Worst ms",
                "Least share",
                "Client µs",
                "Server µs",
                "Idle",
                "KB"));
    for (Score score :
        result.scores.stream().sorted(Comparator.comparing(Score::workload)).toList()) {
      table.row(
          List.of(
              score.workload().toString(),
              score.contender(),
              rounded(score.perSecond()),
              rounded(score.slowestRound()) + " to " + rounded(score.fastestRound()),
              rounded(score.p50Nanos() / 1e6),
              rounded(score.p99Nanos() / 1e6),
              rounded(score.worstNanos() / 1e6),
              rounded(score.leastShare()),
              rounded(score.profile().clientNanos() / 1e3),
              rounded(score.profile().otherNanos() / 1e3),
              Math.round(100 * score.profile().idleShare()) + "%",
              rounded(score.profile().allocatedBytes() / 1e3)));
    }
    return table;
  }
}
