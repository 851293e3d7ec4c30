package dev.latchkey.bench.speed;

import dev.latchkey.bench.measure.Figures;
import dev.latchkey.bench.stores.Contender;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import org.HdrHistogram.Histogram;

/**
 * One contender at one workload. Waits are taken over all rounds; the rest are medians of the
 * rounds.
 */
record Score(
    String contender,
    Contender.Role role,
    Workload workload,
    double perSecond,
    double slowestRound,
    double fastestRound,
    long p50Nanos,
    long p99Nanos,
    long worstNanos,
    double leastShare,
    Profile profile) {

  static Score of(Contender contender, Workload workload, List<Round.Result> rounds) {
    Histogram waits = Round.newHistogram();
    rounds.forEach(round -> waits.add(round.waits()));
    DoubleSummaryStatistics rates =
        rounds.stream().mapToDouble(Round.Result::perSecond).summaryStatistics();
    return new Score(
        contender.title(),
        contender.role(),
        workload,
        Figures.median(rounds.stream().mapToDouble(Round.Result::perSecond)),
        rates.getMin(),
        rates.getMax(),
        waits.getValueAtPercentile(50),
        waits.getValueAtPercentile(99),
        waits.getMaxValue(),
        Figures.median(rounds.stream().mapToDouble(Round.Result::leastShare)),
        Profile.median(rounds.stream().map(Round.Result::profile).toList()));
  }
}
