package dev.latchkey.zookeeper;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;

import dev.latchkey.Guarantee;
import dev.latchkey.LockClient;
import dev.latchkey.LockHandle;
import dev.latchkey.Locks;
import dev.latchkey.servers.ZooKeeperEnsemble;
import dev.latchkey.servers.ZooKeeperServer;
import dev.latchkey.spi.StoreContext;
import dev.latchkey.spi.StoreUrl;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.apache.zookeeper.ZooKeeper;
import org.junit.jupiter.api.Test;

/** The kit cuts off the leader. A follower differs in that the majority carries on at once. */
class CutOffFollowerTest {
  private static final Duration PATIENCE = Duration.ofSeconds(30);

  private StoreContext context;

  /**
   * The follower answers reads for 3 s. Renewing by them would outlast a session of 2.5 s, and a
   * search by them could miss the node of a create whose reply was lost.
   */
  @Test
  void itsHolderGivesUpBeforeTheNextIsGrantedAndItAnswersNoSearch() throws Exception {
    try (ZooKeeperEnsemble ensemble = new ZooKeeperEnsemble().start()) {
      ZooKeeperServer follower = ensemble.followers().get(0);
      try (LockClient rival = connect(ensemble.leader().url());
          Operator onFollower = new Operator(follower.address());
          LockClient holder = Locks.connect(follower.url() + "?lease=2500ms")) {
        onFollower.curator.blockUntilConnected();
        ZooKeeper handle = onFollower.curator.getZookeeperClient().getZooKeeper();
        ZooKeeperSession session =
            new ZooKeeperSession(
                handle, new Layout("", "", "latchkey", List.of()), context, Optional.empty());
        LockHandle held = holder.lock("a").acquireAsync(PATIENCE).join();
        var overlapped =
            rival.lock("a").callAsync(PATIENCE, next -> completedFuture(held.isHeld()));

        ensemble.isolate(follower);
        var search = session.find("/latchkey/a", "0123456789abcdef0123-1");

        assertThat(overlapped.join()).isFalse();
        assertThat(search).failsWithin(PATIENCE);
        assertThat(holder.guarantees())
            .contains(Guarantee.SURVIVES_FAILOVER)
            .doesNotContain(Guarantee.TOKENS_SURVIVE_DATA_LOSS);
        ensemble.heal();
      }
    }
  }

  private LockClient connect(String url) {
    return Locks.builder()
        .store(
            given -> {
              context = given;
              return new ZooKeeperLockProvider().open(StoreUrl.parse(url), given);
            })
        .build();
  }
}
