package dev.latchkey.zookeeper;

import static org.apache.zookeeper.CreateMode.PERSISTENT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.latchkey.LockClient;
import dev.latchkey.LockUnavailableException;
import dev.latchkey.Locks;
import dev.latchkey.servers.ZooKeeperEnsemble;
import dev.latchkey.spi.Failures;
import dev.latchkey.spi.Outcome;
import dev.latchkey.spi.StoreRefusedException;
import dev.latchkey.spi.Ticket;
import dev.latchkey.tck.fault.FaultProxy;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletionStage;
import java.util.stream.IntStream;
import org.apache.curator.framework.CuratorFramework;
import org.apache.zookeeper.client.ZKClientConfig;
import org.junit.jupiter.api.Test;

/** Requests, replies and log records that could be larger than ZooKeeper accepts. */
class SizeLimitTest extends OnOneServer {
  private static final Duration LEASE = Duration.ofMinutes(1);
  private static final String LONG_NAME = "锁".repeat(165);
  private static final int WAVE = 200;

  private int requests;

  @Test
  void anEnsembleSurvivesTheEndOfTheFullestSession() {
    ZooKeeperEnsemble ensemble = closeLater(new ZooKeeperEnsemble()).start();
    openStore(ensemble.url(), LEASE);
    List<Ticket> held = takeUpTo(1600);

    store.close();

    assertFirstNameIsFree(ensemble);
    ensemble.kill();
    assertFirstNameIsFree(ensemble.start());
    assertThat(held).hasSizeBetween(1250, 1300);
  }

  @Test
  void hasRoomForTenThousandHoldsAndAsManyWaiters() {
    openStore(server.url(), LEASE);

    for (int wave = 0; wave < 10_000 / WAVE; wave++) {
      IntStream.range(0, WAVE)
          .mapToObj(i -> ticket(UUID.randomUUID().toString()).acquire())
          .toList()
          .forEach(grant -> assertThat(join(grant).kind()).isEqualTo(Outcome.Kind.GRANTED));
      IntStream.range(0, WAVE)
          .mapToObj(i -> ticket("orders:2026:pending-payments").acquire())
          .toList()
          .forEach(OnOneServer::join);
    }

    assertThat(operator.children("/latchkey/orders:2026:pending-payments")).hasSize(10_000);
  }

  @Test
  void countsTheChrootAndEveryClientOfABorrowedSession() throws Exception {
    String chroot = "/" + "根".repeat(1000);
    operator.create(chroot, "", PERSISTENT);
    CuratorFramework curator = borrow(Operator.clientOf(address + chroot).namespace("app"));
    openStore(ZooKeeperSettings.of(curator), LEASE);
    List<Ticket> first = takeUpTo(WAVE);
    openStore(ZooKeeperSettings.of(curator), LEASE);
    LockClient third = open(Locks.builder().store(ZooKeeperSettings.of(curator)));

    // Each path takes about 4,550 bytes.
    assertThat(first.size() + takeUpTo(WAVE).size()).isBetween(320, 330);
    assertThatThrownBy(() -> third.lock(LONG_NAME + "-more").acquire(PATIENCE))
        .isInstanceOf(LockUnavailableException.class)
        .hasMessageContaining("1,500,000 bytes");

    join(first.get(0).release());
    join(first.get(0).release());
    assertThat(takeUpTo(WAVE)).hasSize(1);
  }

  @Test
  void countsANodeUntilItsRemovalIsConfirmed() {
    FaultProxy proxy = closeLater(FaultProxy.inFrontOf(server.url()));
    openStore(proxy.url() + "/" + "c".repeat(4000), LEASE);
    List<Ticket> held = takeUpTo(2 * WAVE);
    proxy.cut();

    held.stream()
        .map(Ticket::release)
        .toList()
        .forEach(release -> assertThat(release).failsWithin(PATIENCE));

    assertThat(refusalOf(ticket(LONG_NAME + "-more").acquire())).isPresent();
    proxy.heal();
    await().ignoreExceptions().until(() -> !takeUpTo(1).isEmpty());
  }

  @Test
  void keepsATransactionSmallUnderALongChroot() {
    FaultProxy proxy = closeLater(FaultProxy.inFrontOf(server.url()));
    openStore(proxy.url() + "/" + "c".repeat(4000), LEASE);
    takeUpTo(1);

    proxy.holdReplies();
    var grants = IntStream.range(0, WAVE).mapToObj(i -> ticket(LONG_NAME + "-" + i).acquire());
    List<CompletionStage<Outcome>> backlog = grants.toList();
    proxy.heal();

    backlog.forEach(OnOneServer::join);
    assertThatThrownBy(() -> Locks.connect(server.url() + "/" + "c".repeat(40_000)))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining("32,768 bytes");
  }

  @Test
  void refusesAQueueThatABorrowedClientCannotList() {
    ZKClientConfig small = new ZKClientConfig();
    small.setProperty(ZKClientConfig.JUTE_MAXBUFFER, "8192");
    CuratorFramework curator = borrow(Operator.clientOf(address).zkClientConfig(small));
    LockClient locks = open(Locks.builder().store(ZooKeeperSettings.of(curator)));
    openStore(server.url(), LEASE);
    List<Ticket> crowd = IntStream.range(0, WAVE).mapToObj(i -> ticket("a")).toList();
    crowd.stream().map(Ticket::acquire).toList().forEach(OnOneServer::join);

    assertThatThrownBy(() -> locks.lock("a").acquire(PATIENCE))
        .isInstanceOf(LockUnavailableException.class)
        .hasMessageContaining("jute.maxbuffer");

    crowd.forEach(Ticket::release);
    await().until(() -> operator.children("/latchkey/a").isEmpty());
  }

  private void assertFirstNameIsFree(ZooKeeperEnsemble ensemble) {
    try (LockClient next = Locks.connect(ensemble.url())) {
      next.lock(LONG_NAME + 0).acquire(PATIENCE).close();
    }
  }

  /** Asks for so many long names, and returns the tickets that were not refused. */
  private List<Ticket> takeUpTo(int count) {
    // Otherwise each request of the first wave would try to make the namespace's node.
    join(store.highestToken());
    List<Ticket> held = new ArrayList<>();
    for (int asked = 0; asked < count; asked += WAVE) {
      List<Ticket> wave =
          IntStream.range(0, Math.min(WAVE, count - asked))
              .mapToObj(i -> ticket(LONG_NAME + requests))
              .toList();
      List<CompletionStage<Outcome>> answers = wave.stream().map(Ticket::acquire).toList();
      for (int i = 0; i < wave.size(); i++) {
        if (refusalOf(answers.get(i)).isEmpty()) {
          join(answers.get(i));
          held.add(wave.get(i));
        }
      }
    }
    return held;
  }

  private static Optional<StoreRefusedException> refusalOf(CompletionStage<Outcome> answer) {
    return join(answer.handle((outcome, failure) -> Optional.ofNullable(failure)))
        .flatMap(failure -> Failures.find(failure, StoreRefusedException.class));
  }

  private Ticket ticket(String name) {
    return store.ticket(new Wish(requests++, name));
  }
}
