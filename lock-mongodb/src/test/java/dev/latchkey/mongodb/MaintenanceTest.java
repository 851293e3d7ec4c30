package dev.latchkey.mongodb;

import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.latchkey.LockClient;
import dev.latchkey.LockHandle;
import dev.latchkey.servers.MongoServer;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class MaintenanceTest extends WithClients {
  @Test
  void aMemberThatIsRestartedAloneGrantsAndRenewsNothing() {
    MongoServer member = closing(new MongoServer().withReplication().start());
    LockClient locks = connect(member.url() + "?lease=15s");
    LockHandle held = locks.lock("a").acquire(PATIENCE);

    member.kill();
    member.withoutReplication().start();

    await().atMost(PATIENCE).until(() -> !held.isHeld());
    assertThatThrownBy(() -> locks.lock("b").tryAcquire(Duration.ZERO))
        .hasMessageContaining("left its replica set");
  }
}
