package dev.latchkey.etcd;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.latchkey.etcd.HeldCalls.Held;
import io.etcd.jetcd.Client;
import io.etcd.jetcd.api.TxnRequest;
import java.time.Duration;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A claim's put times out, after its lease has been granted. */
class FailedClaimTest extends OnOneServer {
  private static final Duration DAY = Duration.ofDays(1);

  private SteppedStore stepped;

  @BeforeEach
  void openStore() {
    stepped =
        new SteppedStore(Client.builder().endpoints(server.endpoint()), Duration.ofSeconds(2));
  }

  @AfterEach
  void closeStore() {
    stepped.close();
  }

  @Test
  void revokesTheLeaseOfAPutThatHasNotArrived() {
    Held put = stepped.calls.nextRequestWith("request_put");

    assertThat(stepped.store.claim("job", "id", DAY)).failsWithin(PATIENCE);

    long lease = ((TxnRequest) put.message()).getSuccess(0).getRequestPut().getLease();
    await().until(() -> operator.lengthOf(lease) == 0);
    put.deliver();
    assertThat(operator.keys("latchkey/%meta/claims/")).isEmpty();
  }

  @Test
  void keepsAPutWhoseReplyWasLost() {
    stepped.calls.nextReplyWith("response_put");
    assertThat(stepped.store.claim("job", "id", DAY)).failsWithin(PATIENCE);
    long made = operator.read("latchkey/%meta/claims/").get(0).getCreateRevision();

    assertThat(join(stepped.store.claim("job", "id", DAY))).isTrue();

    assertThat(operator.read("latchkey/%meta/claims/").get(0).getCreateRevision()).isEqualTo(made);
  }

  @Test
  void doesNotWinByALatePutWhoseLeaseItIsRevoking() {
    Held put = stepped.calls.nextRequestWith("request_put");
    var first = stepped.store.claim("job", "id", DAY);
    put.awaitHeld();
    Held revocation = stepped.calls.nextRequestWith("ID:");
    assertThat(first).failsWithin(PATIENCE);
    revocation.awaitHeld();
    put.deliver();

    var second = stepped.store.claim("job", "id", DAY);
    revocation.deliver();

    assertThat(join(second)).isTrue();
    assertThat(join(stepped.store.claim("job", "rival", DAY))).isFalse();
  }
}
