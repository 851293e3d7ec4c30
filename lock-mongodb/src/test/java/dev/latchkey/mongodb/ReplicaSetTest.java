package dev.latchkey.mongodb;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.latchkey.Guarantee;
import dev.latchkey.LockClient;
import dev.latchkey.LockUnavailableException;
import dev.latchkey.servers.MongoReplicaSet;
import dev.latchkey.servers.MongoServer;
import dev.latchkey.tck.CheckResult;
import dev.latchkey.tck.StoreFixture;
import dev.latchkey.tck.TckRunner;
import dev.latchkey.tck.Verdict;
import java.time.Duration;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** What only several members can show. */
@Execution(ExecutionMode.SAME_THREAD)
class ReplicaSetTest extends WithClients {
  private static final MongoReplicaSet SET = new MongoReplicaSet().withPassword(Fixtures.PASSWORD);
  private static final StoreFixture FIXTURE = Fixtures.complete(MongoTckTest.threeMembers(SET));

  @AfterAll
  static void stop() {
    FIXTURE.close();
  }

  @Test
  void itKeepsTheRulesWhenThePrimaryStepsDownIsCutOffStallsOrDiesOrTheSetIsBuiltAnew() {
    String checks = "1.1f,1.8f,3.2e,3.2f,4.1e,4.1f,4.3c,4.8d,4.8e,4.8f,4.10,5.4";

    // On a busy machine an election may outlast a lease, and the check then proves nothing.
    assertThat(TckRunner.on(FIXTURE).only(checks).run(System.out::println))
        .noneMatch(result -> result.verdict() == Verdict.FAILED)
        .extracting(CheckResult::verdict)
        .contains(Verdict.PASSED)
        .doesNotContain(Verdict.WAIVED);
  }

  @Test
  void onlyAClientThatFollowsThePrimarySurvivesFailover() {
    String secondary = SET.followers().get(0).url();

    assertThat(connect(SET.url()).guarantees()).contains(Guarantee.SURVIVES_FAILOVER);
    assertThat(connect(secondary + "?replicaSet=latchkey&readPreference=secondary").guarantees())
        .contains(Guarantee.SURVIVES_FAILOVER);
    assertThat(connect(SET.leader().url()).guarantees())
        .doesNotContain(Guarantee.SURVIVES_FAILOVER);
    assertThatThrownBy(() -> connect(secondary))
        .isInstanceOf(LockUnavailableException.class)
        .hasMessageContaining("primary");
  }

  /**
   * It takes itself for the primary for seconds, in which another may already have been elected.
   */
  @Test
  void aPrimaryThatIsCutOffGrantsNothingAndShowsNothing() {
    MongoServer primary = SET.leader();
    LockClient locks = connect(primary.url() + "?w=1&readConcernLevel=local");
    locks.lock("held").acquire(PATIENCE);
    LockClient rival = connect(primary.url() + "?w=1&readConcernLevel=local");

    SET.isolate(primary);
    try {
      var free = locks.lock("free").acquireAsync(Duration.ZERO);
      var held = rival.lock("held").acquireAsync(Duration.ZERO);
      assertThatThrownBy(() -> locks.admin().inspect("held"))
          .isInstanceOf(LockUnavailableException.class);
      assertThatThrownBy(free::join).hasCauseInstanceOf(LockUnavailableException.class);
      assertThatThrownBy(held::join).hasCauseInstanceOf(LockUnavailableException.class);
    } finally {
      SET.heal();
      SET.start();
    }
  }
}
