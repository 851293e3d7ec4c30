package dev.latchkey.zookeeper;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.latchkey.LockHandle;
import dev.latchkey.Locks;
import dev.latchkey.servers.TestCertificates;
import dev.latchkey.servers.ZooKeeperServer;
import dev.latchkey.spi.Outcome;
import dev.latchkey.tck.fault.FaultProxy;
import dev.latchkey.tck.fault.Link;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

/** A hold with a short lease, whose connection passes nothing and is never closed. */
class SilenceTest extends OnOneServer {
  private static final Duration LEASE = Duration.ofSeconds(3);

  @Test
  void keepsAHoldOverAnotherServer() {
    FaultProxy proxy = closeLater(FaultProxy.inFrontOf(server.url() + "," + address));
    LockHandle held = hold(proxy, LEASE);
    List<Link> links = proxy.endpoints();
    await().until(() -> proxy.connectionCount() == 1);

    links.get(links.get(0).connectionCount() == 1 ? 0 : 1).silence();

    assertLasts(held, LEASE);
  }

  @Test
  void keepsAHoldOverANewConnectionToTheOnlyServer() {
    assertConnectsAgain(server.url(), LEASE);
  }

  @Test
  void keepsAHoldThoughItsNextTwoConnectionsAreSilentToo() {
    Duration lease = Duration.ofSeconds(14);
    FaultProxy proxy = closeLater(FaultProxy.inFrontOf(server.url()));
    LockHandle held = hold(proxy, lease);

    proxy.silence();
    await().atMost(PATIENCE).until(() -> proxy.connectionCount() > 3);
    proxy.heal();

    assertLasts(held, lease);
  }

  /** The driver has another kind of socket for TLS, and the lease must allow for a handshake. */
  @Test
  void keepsAHoldOverANewTlsConnection() {
    TestCertificates files = TestCertificates.get();
    String url = closeLater(new ZooKeeperServer().withTls()).start().url();
    String identity = "&tlsCert=" + files.clientCertificate() + "&tlsKey=" + files.clientKey();

    assertConnectsAgain(url + "?tlsCa=" + files.ca() + identity, LEASE.multipliedBy(4));
  }

  /** The client is borrowed, so that the silence does not end in a new connection. */
  @Test
  void grantsNoHoldThatWouldEndBeforeTheSessionIsProvenAgain() {
    Duration lease = LEASE.multipliedBy(2);
    FaultProxy proxy = closeLater(FaultProxy.inFrontOf(server.url()));
    openBorrowedStore(proxy, lease);
    holdRequestsForOverHalf(lease, proxy);
    long healed = context.nanoTime();
    proxy.heal();

    Outcome grant = join(store.ticket(new Wish(1)).acquire());

    assertThat(Duration.ofNanos(grant.validUntilNanos() - healed))
        .isGreaterThan(lease.dividedBy(2));
  }

  private void assertConnectsAgain(String url, Duration lease) {
    FaultProxy proxy = closeLater(FaultProxy.inFrontOf(url));
    LockHandle held = hold(proxy, lease);

    proxy.silence();
    await().pollInterval(Duration.ofMillis(10)).until(() -> proxy.connectionCount() > 1);
    proxy.heal();

    assertLasts(held, lease);
  }

  private LockHandle hold(FaultProxy proxy, Duration lease) {
    return open(Locks.builder().url(proxy.url()).lease(lease)).lock("a").acquire(PATIENCE);
  }

  /** Waits out all the validity that the hold had. */
  private static void assertLasts(LockHandle held, Duration lease) {
    await()
        .during(lease.multipliedBy(2).dividedBy(3))
        .atMost(lease.multipliedBy(3))
        .until(held::isHeld);
    assertThat(held.whenLost()).isNotDone();
  }
}
