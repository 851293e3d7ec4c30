package dev.latchkey.zookeeper;

import static org.assertj.core.api.Assertions.assertThat;

import dev.latchkey.LockClient;
import dev.latchkey.LockHandle;
import dev.latchkey.Locks;
import dev.latchkey.servers.ZooKeeperEnsemble;
import dev.latchkey.servers.ZooKeeperServer;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class RollingRestartTest {
  private static final Duration PATIENCE = Duration.ofSeconds(30);

  @Test
  void keepsAHoldAndItsLoginWhileTheLeaderIsRestarted() {
    try (ZooKeeperEnsemble ensemble =
            new ZooKeeperEnsemble().withEach(node -> node.withPassword("s3cret")).start();
        LockClient locks = Locks.connect(ensemble.url() + "?lease=1m&acl=creator");
        LockHandle held = locks.lock("a").acquire(PATIENCE)) {
      ZooKeeperServer old = ensemble.leader();

      ensemble.stopLeader();

      assertThat(old.isRunning()).isFalse();
      ensemble.start();
      locks.lock("b").acquire(PATIENCE).close();
      assertThat(locks.admin().inspect("a").holders()).hasSize(1);
      assertThat(held.isHeld()).isTrue();
    }
  }
}
