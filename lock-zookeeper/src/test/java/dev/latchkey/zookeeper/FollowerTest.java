package dev.latchkey.zookeeper;

import static org.apache.zookeeper.CreateMode.PERSISTENT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.latchkey.LockClient;
import dev.latchkey.Locks;
import dev.latchkey.servers.ZooKeeperEnsemble;
import dev.latchkey.servers.ZooKeeperServer;
import dev.latchkey.spi.Outcome;
import dev.latchkey.spi.Renewal;
import dev.latchkey.spi.Ticket;
import dev.latchkey.tck.fault.FaultProxy;
import dev.latchkey.tck.fault.Link;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What a client can conclude from the answers of a server that is not the leader. */
class FollowerTest extends OnOneServer {
  private static final Duration LEASE = Duration.ofSeconds(6);

  private ZooKeeperEnsemble ensemble;
  private ZooKeeperServer leader;
  private ZooKeeperServer follower;

  @BeforeEach
  void startEnsemble() {
    String option = "-Dzookeeper.forward_learner_requests_to_commit_processor_disabled=true";
    ensemble =
        closeLater(new ZooKeeperEnsemble()).withEach(node -> node.withArguments(option)).start();
    leader = ensemble.leader();
    follower = ensemble.followers().get(0);
  }

  /**
   * The follower commits the renewal, and is cut off before the leader next asks which sessions it
   * has heard from. The client is borrowed, so that the stall does not end in a new connection.
   */
  @Test
  void aHolderThatStalledDoesNotOutlastItsSession() {
    FaultProxy proxy = closeLater(FaultProxy.inFrontOf(follower.url()));
    openBorrowedStore(proxy, LEASE);
    LockClient rival = open(Locks.builder().url(leader.url()));
    Ticket holder = store.ticket(new Wish(1));
    join(holder.acquire());
    CompletableFuture<Long> rivalGranted =
        rival.lock("a").acquireAsync(PATIENCE).thenApply(held -> context.nanoTime());

    holdRequestsForOverHalf(LEASE, proxy);
    CompletionStage<Renewal> renewal = holder.renew();
    renewal.thenRun(() -> ensemble.isolate(follower));
    proxy.heal();

    assertThat(join(renewal).validUntilNanos()).isLessThan(join(rivalGranted));
    ensemble.heal();
  }

  /**
   * The create reaches the leader through the follower, and waits there for a majority while the
   * client moves to the leader and looks for its node. With the ensemble's option, the leader
   * answers a sync at once.
   */
  @Test
  void aCreateThatIsYetToCommitIsNotMadeTwice() {
    Operator onLeader = closeLater(new Operator(leader.address()));
    onLeader.create("/latchkey/a", "", PERSISTENT);
    FaultProxy proxy = closeLater(FaultProxy.inFrontOf(follower.url() + "," + leader.address()));
    Link toFollower = proxy.endpoints().get(0);
    Link toLeader = proxy.endpoints().get(1);
    toLeader.cut();
    openStore(proxy.url(), LEASE);
    join(store.ticket(new Wish(0)).acquire());
    ZooKeeperServer other = ensemble.followers().get(1);
    Ticket ticket = store.ticket(new Wish(1));

    other.freeze();
    leader.freeze();
    CompletionStage<Outcome> lost = ticket.acquire();
    await().until(() -> !follower.command("srvr").contains("Outstanding: 0"));
    follower.freeze();
    leader.thaw();
    toLeader.heal();
    toFollower.cut();
    assertThat(lost).failsWithin(PATIENCE);
    CompletionStage<Outcome> repeated = ticket.acquire();
    await().until(() -> repeated.toCompletableFuture().isDone() || hasBacklog(leader));
    ensemble.thaw();

    await().ignoreExceptions().until(() -> join(ticket.acquire()).kind() == Outcome.Kind.QUEUED);
    assertThat(onLeader.children("/latchkey/a")).hasSize(2);
  }

  private static boolean hasBacklog(ZooKeeperServer server) {
    return server.command("cons").lines().anyMatch(line -> line.matches(".*queued=[1-9].*sid=.*"));
  }
}
