package dev.latchkey.tck.internal.checks;

import dev.latchkey.tck.internal.run.Check;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** Every check, in the order of the rules. */
public final class Checks {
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
              ClaimAdminChecks.ALL,
              RetentionChecks.ALL,
              DeadlockChecks.ALL,
              FailoverChecks.ALL,
              StalledClientChecks.ALL,
              ForkJoinChecks.ALL,
              OverloadChecks.ALL)
          .flatMap(List::stream)
          .sorted(Comparator.comparing(Check::rule).thenComparing(Check::letter))
          .toList();

  private Checks() {}

  public static List<Check> all() {
    return ALL;
  }
}
