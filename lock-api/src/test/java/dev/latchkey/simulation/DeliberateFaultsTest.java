package dev.latchkey.simulation;

import static dev.latchkey.simulation.Property.DEADLOCK_FOUND;
import static dev.latchkey.simulation.Property.EXCLUSION;
import static dev.latchkey.simulation.Property.LOSS;
import static dev.latchkey.simulation.Property.NO_FALSE_DEADLOCK;
import static dev.latchkey.simulation.Property.ONE_VICTIM;
import static dev.latchkey.simulation.Property.ORDER;
import static dev.latchkey.simulation.Property.PROGRESS;
import static dev.latchkey.simulation.Property.RESIDUE;
import static dev.latchkey.simulation.Property.TOKENS;
import static dev.latchkey.simulation.Scenario.Conditions.CALM;
import static dev.latchkey.simulation.Scenario.Conditions.OVERLOAD;
import static dev.latchkey.simulation.Scenario.Conditions.ROUGH;
import static dev.latchkey.simulation.Scenario.StoreKind.QUEUE;
import static dev.latchkey.simulation.Scenario.StoreKind.RECORD;
import static dev.latchkey.simulation.Scenario.StoreKind.SESSION;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.InstanceOfAssertFactories.STRING;

import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Shows that the simulator can fail: each test puts one fault into a copy of the code. */
class DeliberateFaultsTest {
  private static final int MOST_RUNS = 100;

  private final Mutant mutant;

  DeliberateFaultsTest(@TempDir Path directory) {
    this.mutant = new Mutant(directory);
  }

  @Test
  void renewalsQueueBehindABacklogAndMultiplyAndTheirLateSuccessesAreDiscarded() throws Exception {
    mutant
        .change("internal/request/CallWindow", "calls.size() < size", "true")
        .change("internal/request/Grant", ".repeating(renewal)", "")
        .change(
            "internal/request/StoreCall",
            "isInTime || from.priority() == Priority.RENEWAL",
            "isInTime");
    assertCaught(LOSS, OVERLOAD, QUEUE);
  }

  @Test
  void tokensAreDrawnBeforeTheRecordExists() throws Exception {
    mutant
        .change(
            "internal/record/RecordTicket",
            "attempt(known, null, 0)",
            "kit.counters().draw(key, updater().record()).thenCompose(b -> attempt(known, b, 0))")
        .change(
            "internal/record/Acquire",
            "live.withTokens(floor, 0)",
            "(live.origin().isEmpty() ? live.withTokens(block.floor(), block.ceiling()) : live)");
    assertCaught(TOKENS, ROUGH, RECORD);
  }

  @Test
  void aGrantPassesOnWithTheSameToken() throws Exception {
    mutant.change("internal/request/Grant", "return nextToken++;", "return nextToken;");
    assertCaught(TOKENS, CALM, QUEUE);
  }

  @Test
  void aBridgeLeavesTheOtherStoresTokensBehind() throws Exception {
    mutant.change(
        "internal/bridge/BridgeTicket",
        "behind.raiseTokenFloor(token + span - 1)",
        "completedFuture(true)");
    assertCaught(TOKENS, CALM, QUEUE, QUEUE);
  }

  @Test
  void aHolderCountsOnMoreThanItsLease() throws Exception {
    mutant.change("simulation/QueueProvider", "lease - lease / 100", "lease + lease / 2");
    assertThat(firstFailure(ROUGH, QUEUE)).matches("(?s)(EXCLUSION|TOKENS) is broken.*");
  }

  @Test
  void aReaderDoesNotWaitForAWriter() throws Exception {
    mutant.change(
        "internal/session/QueueEntry", "mode == LockMode.EXCLUSIVE || other.mode", "other.mode");
    assertThat(firstFailure(CALM, SESSION)).matches("(?s)(EXCLUSION|TOKENS) is broken.*");
  }

  @Test
  void theEndOfAQueueIsTakenForAllOfIt() throws Exception {
    mutant.change("internal/session/SessionTicket", "!joined.isPartial()", "true");
    assertThat(firstFailure(CALM, SESSION)).matches("(?s)(EXCLUSION|TOKENS|ORDER) is broken.*");
  }

  @Test
  void aClaimIsKeptForHalfItsPeriod() throws Exception {
    mutant.change("internal/admin/Claim", "this.keep = keep;", "this.keep = keep.dividedBy(2);");
    assertCaught(EXCLUSION, CALM, QUEUE);
  }

  @Test
  void aFairLockPassesAmongLocalWaiters() throws Exception {
    mutant.change(
        "internal/engine/LocalQueues",
        "(!spec.fair())",
        "(spec.mode() != dev.latchkey.LockMode.SHARED)");
    assertCaught(ORDER, CALM, QUEUE);
  }

  @Test
  void aClaimIsRepeatedUnderANewId() throws Exception {
    mutant.change(
        "internal/admin/Claim", "claim(name, id, keep)", "claim(name, context.nextId(), keep)");
    assertCaught(PROGRESS, ROUGH, QUEUE);
  }

  @Test
  void aWaitThatHasEndedStillCountsTowardsTheLimit() throws Exception {
    mutant.change("internal/engine/Acquisitions", "admitted.decrementAndGet();", "");
    assertCaught(PROGRESS, ROUGH, QUEUE);
  }

  @Test
  void aHolderIsNotToldOfItsLoss() throws Exception {
    mutant.change("internal/engine/HandleCloser", "lost.complete(reason);", "");
    assertCaught(LOSS, ROUGH, QUEUE);
  }

  @Test
  void aGrantThatCrossesACancelIsKept() throws Exception {
    mutant.change("internal/engine/AsyncAcquire", "handle.releaseAsync();", "");
    assertCaught(PROGRESS, CALM, QUEUE);
  }

  @Test
  void aClientRemembersEveryNameThatItHasUsed() throws Exception {
    mutant.change(
        "internal/engine/LocalQueues", "shared.remove(finished.name(), finished)", "false");
    assertCaught(RESIDUE, CALM, QUEUE);
  }

  @Test
  void aCycleIsReportedOnceItHasBeenReadTwice() throws Exception {
    mutant.change("internal/deadlock/DeadlockDetector", "cycle.isVouchedFor()", "true");
    assertCaughtAmongThreads(NO_FALSE_DEADLOCK, ROUGH);
  }

  @Test
  void oneBlockedNameOfAnAnyOfCountsAsAll() throws Exception {
    mutant.change("internal/deadlock/Components", ".anyMatch(obstacle", ".allMatch(obstacle");
    assertCaughtAmongThreads(NO_FALSE_DEADLOCK, CALM);
  }

  @Test
  void aReaderBehindAWriterCountsAsFreeToGo() throws Exception {
    mutant.change(
        "internal/deadlock/WaitGraph", "Obstacle(holds, writer)", "Obstacle(List.of(), writer)");
    assertCaughtAmongThreads(DEADLOCK_FOUND, CALM);
  }

  @Test
  void theFirstNamesOfAnAllOfDoNotCountAsHeld() throws Exception {
    mutant.change(
        "internal/engine/Acquisition",
        "filter(hold -> hold.lossReason() == null)",
        "filter(hold -> false)");
    assertCaughtAmongThreads(DEADLOCK_FOUND, CALM);
  }

  @Test
  void eachClientFailsAWaitOfItsOwn() throws Exception {
    mutant.change("internal/deadlock/DeadlockDetector", "if (firstIsVictim)", "if (breaks())");
    assertCaughtAmongThreads(ONE_VICTIM, CALM);
  }

  private void assertCaughtAmongThreads(Property broken, Scenario.Conditions conditions)
      throws Exception {
    assertThat(mutant.firstFailure(Scenario.nestingSeeds(conditions, QUEUE).limit(10 * MOST_RUNS)))
        .get(STRING)
        .startsWith(broken + " is broken");
  }

  private String firstFailure(Scenario.Conditions conditions, Scenario.StoreKind... stores)
      throws Exception {
    return mutant
        .firstFailure(Scenario.seeds(conditions, stores).limit(MOST_RUNS))
        .orElse("Every run passed");
  }

  private void assertCaught(
      Property broken, Scenario.Conditions conditions, Scenario.StoreKind... stores)
      throws Exception {
    assertThat(firstFailure(conditions, stores))
        .startsWith(broken + " is broken")
        .containsPattern("scripts/simulate --seed \\d+\\R +\\d+\\.\\d+ +client \\d");
  }
}
