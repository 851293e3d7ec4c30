package dev.latchkey.mongodb;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.latchkey.Guarantee;
import dev.latchkey.LockClient;
import dev.latchkey.LockUnavailableException;
import dev.latchkey.servers.MongoServer;
import dev.latchkey.servers.TestCertificates;
import dev.latchkey.tck.CheckResult;
import dev.latchkey.tck.StoreFixture;
import dev.latchkey.tck.TckRunner;
import dev.latchkey.tck.Verdict;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** A server that is in no replica set, and that demands TLS. */
@Execution(ExecutionMode.SAME_THREAD)
class LoneServerTest extends WithClients {
  private static final MongoServer SERVER = new MongoServer().withTls().start();
  private static final String URL =
      "%s?tlsCa=%s&tlsCert=%s&tlsKey=%s"
          .formatted(
              SERVER.url(),
              TestCertificates.get().ca(),
              TestCertificates.get().clientCertificate(),
              TestCertificates.get().clientKey());

  @AfterAll
  static void stop() {
    SERVER.close();
  }

  @Test
  void itsWaitersPollAndItHasNoFailover() {
    assertThat(connect(URL).guarantees())
        .containsExactlyInAnyOrder(Guarantee.SURVIVES_RESTART, Guarantee.NO_EVICTION);
  }

  @Test
  void itKeepsTheRulesThatRestOnReads() {
    assertThat(TckRunner.on(StoreFixture.at(URL)).only("1.4,1.6,2.1,8.1,8.3").run(result -> {}))
        .extracting(CheckResult::verdict)
        .containsOnly(Verdict.PASSED);
  }

  /** Otherwise a client could act on a write that a crash then undoes. */
  @Test
  void readsAndWritesWaitForTheJournal() {
    LockClient locks = connect(URL + "&storeTimeout=2s");
    locks.lock("a").acquire(PATIENCE);
    String pause = "{configureFailPoint: 'pauseJournalFlusherBeforeFlush', mode: '%s'}";
    SERVER.command("admin", pause.formatted("alwaysOn"));
    try {
      // The journal's thread may be past the fail point, and flush once more.
      await()
          .atMost(PATIENCE)
          .untilAsserted(
              () ->
                  assertThatThrownBy(() -> locks.admin().inspect("a"))
                      .isInstanceOf(LockUnavailableException.class));
      assertThatThrownBy(() -> locks.tryClaim("b", PATIENCE))
          .isInstanceOf(LockUnavailableException.class);
    } finally {
      SERVER.command("admin", pause.formatted("off"));
    }
    assertThat(locks.admin().inspect("a").holders()).hasSize(1);
  }

  @Test
  void aCertificateThatIsNotTrustedFailsAtOnce() {
    assertRefused(() -> connect(SERVER.url() + "?tls=true"), "certification path");
  }
}
