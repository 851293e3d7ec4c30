package dev.latchkey.zookeeper;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.latchkey.LockHandle;
import dev.latchkey.Locks;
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
    LockHandle held = hold(proxy);
    List<Link> links = proxy.endpoints();

    links.get(links.get(0).connectionCount() == 1 ? 0 : 1).silence();

    assertLastsALease(held);
  }

  @Test
  void keepsAHoldOverANewConnectionToTheOnlyServer() {
    FaultProxy proxy = closeLater(FaultProxy.inFrontOf(server.url()));
    LockHandle held = hold(proxy);

    proxy.silence();
    await().pollInterval(Duration.ofMillis(10)).until(() -> proxy.connectionCount() > 1);
    proxy.heal();

    assertLastsALease(held);
  }

  private LockHandle hold(FaultProxy proxy) {
    return open(Locks.builder().url(proxy.url()).lease(LEASE)).lock("a").acquire(PATIENCE);
  }

  private static void assertLastsALease(LockHandle held) {
    await().during(LEASE).atMost(LEASE.multipliedBy(3)).until(held::isHeld);
    assertThat(held.whenLost()).isNotDone();
  }
}
