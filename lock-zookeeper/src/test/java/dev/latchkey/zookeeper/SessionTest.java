package dev.latchkey.zookeeper;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.latchkey.LockClient;
import dev.latchkey.LockHandle;
import dev.latchkey.LockMode;
import dev.latchkey.LockUnavailableException;
import dev.latchkey.Locks;
import dev.latchkey.spi.Outcome;
import dev.latchkey.spi.Renewal;
import dev.latchkey.spi.Ticket;
import dev.latchkey.tck.fault.FaultProxy;
import dev.latchkey.tck.fault.Link;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.stream.IntStream;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.ZooKeeper;
import org.apache.zookeeper.server.ServerCnxnFactory;
import org.apache.zookeeper.server.ZooKeeperServer;
import org.apache.zookeeper.server.persistence.FileTxnSnapLog;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What ZooKeeper's sessions, counters and transactions can do to a lock. */
class SessionTest extends OnOneServer {
  @Test
  void trustsTwoThirdsOfTheTimeoutThatTheServerGranted() {
    openStore(server.url(), Duration.ofMinutes(5));

    Outcome grant = join(store.ticket(new Wish(1)).acquire());

    assertThat(Duration.ofNanos(grant.validUntilNanos() - context.nanoTime()))
        .isBetween(Duration.ofSeconds(10), Duration.ofSeconds(40));
  }

  @Test
  void findsTheNodeOfACreateWhoseReplyWasLost() {
    Ticket ticket = loseReplyToCreate();
    List<String> made = operator.children("/latchkey/a");

    await().ignoreExceptions().until(() -> join(ticket.acquire()).kind() == Outcome.Kind.GRANTED);

    assertThat(operator.children("/latchkey/a")).isEqualTo(made);
  }

  @Test
  void sweepsAwayTheNodeOfAReleaseThatNobodyRepeats() {
    FaultProxy proxy = closeLater(FaultProxy.inFrontOf(server.url()));
    openStore(proxy.url(), Duration.ofMinutes(1));
    Ticket ticket = store.ticket(new Wish(1));
    join(ticket.acquire());
    proxy.cut();
    assertThat(ticket.release()).failsWithin(PATIENCE);

    proxy.heal();

    await().until(() -> operator.children("/latchkey/a").isEmpty());
  }

  @Test
  void doesNotGrantAWaiterWhoseNodeWasDeleted() {
    connect("latchkey");
    Ticket holder = store.ticket(new Wish(1));
    Ticket waiter = store.ticket(new Wish(2));
    join(holder.acquire());
    assertThat(join(waiter.acquire()).kind()).isEqualTo(Outcome.Kind.QUEUED);

    operator.delete(operator.below("/latchkey/a").get(1));
    join(holder.release());

    assertThat(join(waiter.acquire()).kind()).isEqualTo(Outcome.Kind.GONE);
  }

  /** So many renewals fall due together that they are answered from one list. */
  @Test
  void findsTheOneRemovedHoldAmongMany() {
    FaultProxy proxy = closeLater(FaultProxy.inFrontOf(server.url()));
    openStore(proxy.url(), Duration.ofMinutes(1));
    List<Ticket> holds =
        IntStream.range(0, 300).mapToObj(i -> store.ticket(new Wish(i, "n" + i))).toList();
    holds.stream().map(Ticket::acquire).toList().forEach(grant -> join(grant));
    operator.delete("/latchkey/n200");

    proxy.holdReplies();
    List<CompletionStage<Renewal>> renewals = holds.stream().map(Ticket::renew).toList();
    proxy.heal();

    assertThat(IntStream.range(0, 300).filter(i -> join(renewals.get(i)).isGone()))
        .containsExactly(200);
  }

  @Test
  void keepsOneNamesFailureFromTheRestOfItsBatch() {
    operator.create("/shop/bad", "", CreateMode.EPHEMERAL);
    LockClient locks = connect("shop");

    List<CompletableFuture<LockHandle>> all =
        IntStream.range(0, 100)
            .mapToObj(i -> locks.lock(i == 50 ? "bad" : "good-" + i).acquireAsync(PATIENCE))
            .toList();

    assertThatThrownBy(all.get(50)::join)
        .hasCauseInstanceOf(LockUnavailableException.class)
        .hasMessageContaining("ephemeral node");
    await().until(() -> all.stream().allMatch(CompletableFuture::isDone));
    assertThat(all).filteredOn(CompletableFuture::isCompletedExceptionally).hasSize(1);
    all.forEach(held -> held.thenAccept(LockHandle::releaseAsync));
  }

  /** The lanes are full, so the earlier amendment shares a transaction with one that must fail. */
  @Test
  void doesNotRepeatARolledBackAmendmentAfterALaterOne() {
    FaultProxy proxy = closeLater(FaultProxy.inFrontOf(server.url()));
    openStore(proxy.url(), Duration.ofMinutes(1));
    List<Ticket> holds =
        IntStream.range(0, 4).mapToObj(i -> store.ticket(new Wish(i, "n" + i))).toList();
    holds.forEach(hold -> join(hold.acquire()));
    operator.delete("/latchkey/n2");

    proxy.holdReplies();
    var earlier = holds.stream().map(hold -> hold.amend(LockMode.EXCLUSIVE, "earlier")).toList();
    var later = holds.get(3).amend(LockMode.EXCLUSIVE, "later");
    proxy.heal();

    earlier.forEach(amendment -> join(amendment));
    join(later);
    assertThat(operator.read(operator.below("/latchkey/n3").get(0))).endsWith(" later");
  }

  @Test
  void connectsPastSilentServersAndLeavesOneThatFallsSilent() {
    FaultProxy proxy = closeLater(FaultProxy.inFrontOf(server.url() + "," + address));
    proxy.silence();
    // The driver alone would give the first server 30 s, and the one in use 40 s.
    var connecting =
        CompletableFuture.supplyAsync(
            () -> open(Locks.builder().url(proxy.url() + "?lease=1m&storeTimeout=2s")));
    await().until(() -> proxy.connectionCount() == 1);
    List<Link> links = proxy.endpoints();
    int tried = links.get(0).connectionCount() == 1 ? 0 : 1;
    links.get(1 - tried).heal();
    LockClient locks = connecting.join();
    LockHandle held = locks.lock("a").acquire(PATIENCE);

    links.get(tried).heal();
    links.get(1 - tried).silence();

    assertThat(locks.lock("b").tryAcquire(PATIENCE)).isPresent();
    held.close();
  }

  @Test
  void allowsASecondToReconnectThoughTheServerGrantsLessThanTheLease(@TempDir Path folder)
      throws Exception {
    ZooKeeperServer own = startBareServer(folder);
    own.setMaxSessionTimeout(5000);
    openStore(server.url(), Duration.ofSeconds(30));

    assertThat(timeToReconnect("127.0.0.1:" + own.getClientPort()))
        .isGreaterThanOrEqualTo(Duration.ofSeconds(1));
  }

  @Test
  void allowsASlowLinkTwiceItsHandshakeToReconnect() throws Exception {
    Duration oneWay = Duration.ofMillis(400);
    FaultProxy proxy = closeLater(FaultProxy.inFrontOf(server.url()));
    proxy.delay(oneWay);
    openStore(server.url(), Duration.ofSeconds(10));

    assertThat(timeToReconnect(proxy.url().replace("zookeeper://", "")))
        .isGreaterThanOrEqualTo(oneWay.multipliedBy(4));
  }

  @Test
  void goesByTheShortestTimeoutThatAnyServerGranted(@TempDir Path folder) throws Exception {
    ZooKeeperServer own = startBareServer(folder);
    FaultProxy proxy =
        closeLater(FaultProxy.inFrontOf("zookeeper://127.0.0.1:" + own.getClientPort()));
    openStore(proxy.url(), Duration.ofMinutes(5));
    Ticket ticket = store.ticket(new Wish(1));
    join(ticket.acquire());

    own.setMaxSessionTimeout(300_000);
    proxy.cut();
    assertThat(ticket.renew()).failsWithin(PATIENCE);
    proxy.heal();

    Renewal renewal = await().ignoreExceptions().until(() -> join(ticket.renew()), any -> true);
    assertThat(Duration.ofNanos(renewal.validUntilNanos() - context.nanoTime()))
        .isBetween(Duration.ofSeconds(1), Duration.ofSeconds(40));
  }

  @Test
  void startsAQueueAnewBeforeItsCounterOverflows(@TempDir Path folder) throws Exception {
    ZooKeeperServer own = startBareServer(folder);
    String at = "127.0.0.1:" + own.getClientPort();
    try (Operator nodes = new Operator(at);
        LockClient locks = Locks.connect("zookeeper://" + at)) {
      nodes.create("/latchkey/a", "", CreateMode.PERSISTENT);
      own.getZKDatabase().getDataTree().setCversionPzxid("/latchkey/a", 2_000_000_000, 1);
      LockHandle last = locks.fairLock("a").acquireAsync(PATIENCE).join();
      assertThat(nodes.children("/latchkey/a")).singleElement().asString().endsWith("2000000000");
      var next = locks.fairLock("a").acquireAsync(PATIENCE);
      await().until(() -> nodes.stat("/latchkey/a").getPzxid() * 64 > last.fencingToken());
      assertThat(next).isNotDone();

      last.close();

      try (LockHandle held = next.join()) {
        assertThat(held.fencingToken()).isGreaterThan(last.fencingToken());
        assertThat(nodes.children("/latchkey/a")).singleElement().asString().endsWith("0000000000");
      }
    }
  }

  /** Connects, and returns the time that the driver will allow for each later try. */
  private Duration timeToReconnect(String address) throws Exception {
    ServerRotation servers = new ServerRotation(address, 1, () -> {}, context);
    int lease = (int) context.lease().toMillis();
    ZooKeeper handle = closeLater(new ZooKeeper(address, lease, event -> {}, false, servers));
    servers.serve(handle);
    await().until(() -> handle.getState().isConnected());
    return Duration.ofMillis(handle.getSessionTimeout() / servers.size());
  }

  /** For what only a server's own code can set. It grants sessions of up to 40 s. */
  private ZooKeeperServer startBareServer(Path folder) throws Exception {
    var storage = new FileTxnSnapLog(folder.toFile(), folder.toFile());
    var own = new ZooKeeperServer(storage, 2000, "");
    var port =
        ServerCnxnFactory.createFactory(
            new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    port.startup(own);
    closeLater((AutoCloseable) storage::close);
    closeLater((AutoCloseable) port::shutdown);
    return own;
  }

  private Ticket loseReplyToCreate() {
    operator.create("/latchkey", "", CreateMode.PERSISTENT);
    FaultProxy proxy = closeLater(FaultProxy.inFrontOf(server.url()));
    openStore(proxy.url(), Duration.ofMinutes(1));
    Ticket ticket = store.ticket(new Wish(1));
    proxy.dropReplies();
    CompletionStage<Outcome> lost = ticket.acquire();
    await().until(() -> operator.children("/latchkey/a").size() == 1);
    proxy.cut();
    assertThat(lost).failsWithin(PATIENCE);
    proxy.heal();
    return ticket;
  }
}
