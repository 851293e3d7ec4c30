package dev.latchkey.etcd;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.latchkey.LockClient;
import dev.latchkey.LockHandle;
import dev.latchkey.Locks;
import dev.latchkey.tck.fault.FaultProxy;
import dev.latchkey.tck.fault.Link;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import org.junit.jupiter.api.Test;

/** A lease is about as short as the store timeout, and one way to the store falls silent. */
class SilenceTest extends OnOneServer {
  private static final Duration LEASE = Duration.ofSeconds(3);

  @Test
  void aHoldGoesOnOverAnotherMemberOrConnection() throws Exception {
    try (FaultProxy members = FaultProxy.inFrontOf(server.url() + "," + server.address());
        FaultProxy single = FaultProxy.inFrontOf(server.url());
        LockClient ofMembers = connect(members.url(), shortLease());
        LockClient ofOneMember = connect(single.url(), shortLease())) {
      List<LockHandle> holds =
          List.of(
              ofMembers.lock("members").acquire(PATIENCE),
              ofOneMember.lock("one member").acquire(PATIENCE));

      members.endpoints().stream()
          .max(Comparator.comparingLong(Link::requestBytes))
          .orElseThrow()
          .silence();
      single.silenceOpenConnections();

      await()
          .during(LEASE.multipliedBy(2))
          .atMost(LEASE.multipliedBy(4))
          .untilAsserted(() -> assertThat(holds).allMatch(LockHandle::isHeld));
    }
  }

  private static Locks.Builder shortLease() {
    return Locks.builder().lease(LEASE).storeTimeout(LEASE);
  }
}
