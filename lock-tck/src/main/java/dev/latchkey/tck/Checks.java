package dev.latchkey.tck;

import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** Every check, in the order of the rules. */
final class Checks {
  private static final List<Check> ALL =
      Stream.of(
              ExclusionChecks.ALL,
              ReadWriteChecks.ALL,
              CompositeChecks.ALL,
              ClaimAndLeadChecks.ALL,
              QueueChecks.ALL,
              GivingUpChecks.ALL,
              FencingChecks.ALL,
              BridgeChecks.ALL,
              LeaseChecks.ALL,
              NetworkChecks.ALL,
              MessageChecks.ALL,
              ProcessChecks.ALL,
              StoreFaultChecks.ALL,
              LimitChecks.ALL,
              ResourceChecks.ALL,
              ShutdownChecks.ALL,
              SecretChecks.ALL,
              AdminChecks.ALL,
              // A check's id is its place among those of its rule, so new ones come last.
              FailoverChecks.ALL,
              StalledClientChecks.ALL,
              ForkJoinChecks.ALL,
              OverloadChecks.ALL)
          .flatMap(List::stream)
          .sorted(Comparator.comparing(Check::rule))
          .toList();

  private Checks() {}

  static List<Check> all() {
    return ALL;
  }

  static String idOf(Check check) {
    List<Check> ofRule = ALL.stream().filter(other -> other.rule() == check.rule()).toList();
    return check.rule().number() + (char) ('a' + ofRule.indexOf(check));
  }
}
