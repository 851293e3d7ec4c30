package dev.latchkey.tck.compare;

import dev.latchkey.Guarantee;
import dev.latchkey.tck.Rule;
import dev.latchkey.tck.Verdict;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * All that was learned about one store. No text in it has a password, but any may have markup.
 *
 * @param label a short name that no other store of the report has
 * @param whyNoProxy why no network fault could be caused; empty if they could
 * @param problems the steps that broke off, and why
 * @param cleanUp what the run left in the store
 */
record StoreReport(
    String label,
    String address,
    Server server,
    Duration lease,
    Set<Guarantee> guarantees,
    List<Finding> findings,
    Map<Metric, Figure> figures,
    String whyNoProxy,
    List<String> problems,
    String cleanUp) {

  static String labels(List<StoreReport> stores) {
    return stores.stream().map(StoreReport::label).collect(Collectors.joining(", "));
  }

  boolean declares(Guarantee guarantee) {
    return guarantees.contains(guarantee);
  }

  Remedy remedy(Guarantee missing) {
    return Remedy.of(server.scheme(), missing);
  }

  long count(Verdict verdict) {
    return findings.stream().mapToLong(finding -> finding.count(verdict)).sum();
  }

  Finding finding(Rule rule) {
    return findings.stream()
        .filter(finding -> finding.rule() == rule)
        .findFirst()
        .orElse(new Finding(rule, List.of()));
  }

  boolean passed() {
    return count(Verdict.FAILED) == 0 && problems.isEmpty();
  }
}
