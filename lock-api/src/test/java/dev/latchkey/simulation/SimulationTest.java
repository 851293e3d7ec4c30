package dev.latchkey.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A fixed sample of the runs that {@code scripts/simulate} makes without end. */
class SimulationTest {
  @ParameterizedTest
  @EnumSource
  void theFirstSeedsOfEachStoreAndOfItsBridgePass(Scenario.StoreKind kind) {
    Result total = Result.NONE;
    for (Scenario.Conditions conditions : Scenario.Conditions.values()) {
      int runs =
          switch (conditions) {
            case CALM, SHORT_OUTAGES -> 1;
            case ROUGH -> 3;
            // These take seconds each, and it is the engine that deals with overload.
            case OVERLOAD -> kind == Scenario.StoreKind.QUEUE ? 1 : 0;
          };
      total = total.plus(run(Scenario.seeds(conditions, kind).limit(runs)));
    }
    total =
        total.plus(
            run(
                Scenario.seeds(Scenario.Conditions.ROUGH, kind, Scenario.StoreKind.QUEUE)
                    .limit(1)));

    assertThat(
            List.of(
                Count.GRANTED,
                Count.BUSY,
                Count.CANCELLED,
                Count.CLAIMS_WON,
                Count.GRANTS_RETAINED,
                Count.HOLDS_LOST,
                Count.MESSAGE_FAULTS,
                Count.OUTAGES))
        .extracting(total::count)
        .doesNotContain(0L);
  }

  @ParameterizedTest
  @EnumSource
  void theFirstSeedsWhoseThreadsDeadlockPass(Scenario.StoreKind kind) {
    Result total =
        run(Scenario.nestingSeeds(Scenario.Conditions.CALM, kind).limit(3))
            .plus(run(Scenario.nestingSeeds(Scenario.Conditions.ROUGH, kind).limit(2)))
            .plus(
                run(
                    Scenario.nestingSeeds(Scenario.Conditions.CALM, kind, Scenario.StoreKind.QUEUE)
                        .limit(1)));
    assertThat(List.of(Count.DEADLOCKS, Count.DEADLOCKS_BROKEN))
        .extracting(total::count)
        .doesNotContain(0L);
  }

  @Test
  void aSeedGivesTheSameHistoryAgainAndInAnotherJvm() throws Exception {
    long seed =
        Scenario.seeds(
                Scenario.Conditions.ROUGH, Scenario.StoreKind.RECORD, Scenario.StoreKind.SESSION)
            .findFirst()
            .orElseThrow();
    Result here = Simulation.run(seed);
    assertThat(Simulation.run(seed)).hasToString(here.toString());

    // Other identity hashes would show a dependence on the order of a HashSet.
    Process other =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-XX:+UnlockExperimentalVMOptions",
                "-XX:hashCode=3",
                "-cp",
                Mutant.CLASS_PATH,
                Simulate.class.getName(),
                "--seed",
                Long.toString(seed))
            .redirectErrorStream(true)
            .start();
    assertThat(new String(other.getInputStream().readAllBytes())).contains(here.toString());
    assertThat(other.waitFor()).isZero();
  }

  private static Result run(LongStream seeds) {
    return seeds.mapToObj(Simulation::run).reduce(Result.NONE, Result::plus);
  }
}
