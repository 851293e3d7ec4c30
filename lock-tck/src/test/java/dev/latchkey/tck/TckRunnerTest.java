package dev.latchkey.tck;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.tuple;

import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class TckRunnerTest {
  private final StoreFixture fixture = StoreFixture.at("memory:runner-" + UUID.randomUUID());

  @Test
  void selectsSectionsRulesAndChecksHoweverTheyAreTyped() {
    assertThat(run(" 1.4A,8 , 2.7,"))
        .extracting(CheckResult::id)
        .containsExactly(
            "1.4a", "2.7a", "8.1a", "8.2a", "8.2b", "8.3a", "8.3b", "8.4a", "8.4b", "8.4c", "8.4d");
  }

  @Test
  void refusesASelectionThatMatchesNothing() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> run("1.4, 9.9"))
        .withMessageContaining("9.9");
  }

  @Test
  void aFaultThatTheFixtureCannotCauseIsNotRun() {
    assertThat(run("4.2a,4.8b,5.3"))
        .extracting(CheckResult::verdict, CheckResult::detail)
        .containsExactly(
            tuple(Verdict.NOT_RUN, "the store lives inside one JVM"),
            tuple(Verdict.NOT_RUN, "the fixture cannot make the whole store stop answering"),
            tuple(Verdict.NOT_RUN, "the URL has no host and port to put a proxy in front of"));
  }

  @Test
  void aMissingGuaranteeWaivesItsCheckAndCausesNoFault() {
    var faults = new AtomicInteger();
    fixture.withLeaderLoss(Disruption.of(faults::incrementAndGet, () -> {}));

    assertThat(run("3.2e"))
        .extracting(CheckResult::verdict, CheckResult::detail)
        .containsExactly(tuple(Verdict.WAIVED, "the store does not declare SURVIVES_FAILOVER"));
    assertThat(faults).hasValue(0);
  }

  @Test
  void checksShareOneFaultWhichIsThenRepaired() {
    List<String> events = new CopyOnWriteArrayList<>();
    fixture.withRestart(Disruption.of(() -> events.add("crash"), () -> events.add("start")));

    assertThat(run("3.2c,4.8c"))
        .extracting(CheckResult::verdict)
        .containsExactly(Verdict.PASSED, Verdict.PASSED);
    assertThat(events).containsExactly("crash", "start");
  }

  @Test
  void aFaultThatCannotBeCausedFailsItsChecks() {
    fixture.withRestart(
        () -> {
          throw new IllegalStateException("no such container");
        });

    assertThat(run("3.2c,4.8c"))
        .hasSize(2)
        .allMatch(
            result ->
                result.verdict() == Verdict.FAILED
                    && result.detail().contains("no such container"));
  }

  @Test
  void anInterruptStartsNoFurtherCheck() {
    Thread caller = Thread.currentThread();
    List<String> reported = new CopyOnWriteArrayList<>();
    TckRunner runner = TckRunner.on(fixture.withParallelism(1)).only("8");
    assertThatExceptionOfType(CancellationException.class)
        .isThrownBy(
            () ->
                runner.run(
                    result -> {
                      reported.add(result.id());
                      caller.interrupt();
                    }));
    assertThat(Thread.interrupted()).isTrue();
    assertThat(reported).containsExactly("8.1a");
  }

  private List<CheckResult> run(String selection) {
    List<CheckResult> reported = new ArrayList<>();
    List<CheckResult> results = TckRunner.on(fixture).only(selection).run(reported::add);
    assertThat(reported).containsExactlyInAnyOrderElementsOf(results);
    return results;
  }
}
