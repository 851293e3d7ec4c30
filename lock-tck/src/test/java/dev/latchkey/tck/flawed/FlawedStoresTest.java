package dev.latchkey.tck.flawed;

import static org.assertj.core.api.Assertions.assertThat;

import dev.latchkey.tck.CheckResult;
import dev.latchkey.tck.StoreFixture;
import dev.latchkey.tck.TckRunner;
import dev.latchkey.tck.Verdict;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class FlawedStoresTest {
  /** Several flaws show as something that never happens, and so take the whole patience. */
  private static final Duration PATIENCE = Duration.ofSeconds(6);

  @TestFactory
  Stream<DynamicTest> eachFlawFailsTheRuleThatItBreaks() {
    ExecutorService threads = Executors.newFixedThreadPool(10);
    Map<Flaw, CompletableFuture<CheckResult>> results = new EnumMap<>(Flaw.class);
    for (Flaw flaw :
        EnumSet.complementOf(
            EnumSet.of(
                Flaw.NONE,
                Flaw.THREAD_FOR_EACH_REQUEST,
                Flaw.LEAKS_ITS_THREAD,
                Flaw.RENEWALS_QUEUE_BEHIND_ACQUIRES))) {
      results.put(flaw, CompletableFuture.supplyAsync(() -> run(flaw), threads));
    }
    threads.shutdown();
    return results.keySet().stream()
        .map(
            flaw ->
                DynamicTest.dynamicTest(
                    flaw + " fails " + flaw.check,
                    () -> assertCaught(flaw, results.get(flaw).join())));
  }

  /** Apart from the others, whose clients' threads would be counted too. */
  @ParameterizedTest
  @EnumSource(names = {"THREAD_FOR_EACH_REQUEST", "LEAKS_ITS_THREAD"})
  void surplusThreadsAreNoticed(Flaw flaw) {
    assertCaught(flaw, run(flaw));
  }

  /** Apart from the others, whose short leases a burst could starve of the processor. */
  @Test
  void renewalsBehindABurstAreNoticed() {
    assertCaught(Flaw.RENEWALS_QUEUE_BEHIND_ACQUIRES, run(Flaw.RENEWALS_QUEUE_BEHIND_ACQUIRES));
  }

  private static void assertCaught(Flaw flaw, CheckResult result) {
    Assumptions.assumeFalse(
        flaw == Flaw.TRUSTS_CLIENT_CLOCK && result.detail().contains("without libfaketime"),
        result::toString);
    assertThat(result.verdict()).as("%s: %s", flaw, result).isEqualTo(Verdict.FAILED);
    assertThat(result.detail()).as("%s", flaw).contains(flaw.symptom);
  }

  private static CheckResult run(Flaw flaw) {
    try (StoreFixture fixture = FlawedServer.fixture(flaw)) {
      return TckRunner.on(fixture)
          .only(flaw.check)
          .seed(1)
          .patience(PATIENCE)
          .run(result -> {})
          .get(0);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
