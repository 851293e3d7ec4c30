package dev.latchkey.azure;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.latchkey.LockClient;
import dev.latchkey.LockHandle;
import dev.latchkey.tck.fault.FaultProxy;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class TakeoverTest extends OnAzurite {
  @Test
  void aNewClientThatTriesOnceTakesOverFromADeadHolderButNotWithinTheMargin() {
    try (FaultProxy link = FaultProxy.inFrontOf(url("lease=3s"))) {
      LockHandle exact = hold(connect(link.url() + "&clockMargin=0s", SERVER.password()).lock("x"));
      hold(connect(link.url() + "&clockMargin=1h", SERVER.password()).lock("wide"));
      link.cut();

      await()
          .atMost(PATIENCE)
          .pollInterval(Duration.ofMillis(500))
          .until(() -> isFreeToANewClient("x"));
      assertThat(exact.isHeld()).isFalse();
      await()
          .during(Duration.ofMillis(1_500))
          .atMost(PATIENCE)
          .pollInterval(Duration.ofMillis(500))
          .until(() -> !isFreeToANewClient("wide"));
    }
  }

  private boolean isFreeToANewClient(String lock) {
    try (LockClient once = connect(url(""), SERVER.password())) {
      return isFree(once.lock(lock));
    }
  }
}
