package dev.latchkey.consul;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.latchkey.LockClient;
import dev.latchkey.LockHandle;
import dev.latchkey.LockUnavailableException;
import dev.latchkey.servers.ConsulServer;
import dev.latchkey.tck.fault.FaultProxy;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Agents that are silent, down or busy. */
class AgentTest extends OnOneServer {
  @Test
  void passesOverAgentsThatAreDownOrSilent() {
    try (FaultProxy proxy = FaultProxy.inFrontOf(listed(3))) {
      proxy.endpoints().get(0).cut();
      proxy.endpoints().get(1).silence();

      try (LockClient client = connect(proxy.url(), SHORT_LEASE)) {
        assertThat(isFree(client.lock("a"))).isTrue();
      }
    }
  }

  @Test
  void aHoldOutlastsAnAgentThatFallsSilent() {
    try (FaultProxy proxy = FaultProxy.inFrontOf(listed(2))) {
      proxy.endpoints().get(1).cut();
      LockClient client = connect(proxy.url(), SHORT_LEASE);
      LockHandle held = hold(client.lock("a"));
      proxy.endpoints().get(1).heal();

      proxy.endpoints().get(0).silence();

      eventually().during(SHORT_LEASE.plusSeconds(1)).until(held::isHeld);
      held.close();
      assertThat(isFree(client.lock("a"))).isTrue();
      client.close();
    }
  }

  @Test
  void aHoldOutlastsTheSilenceOfEveryOpenConnection() {
    try (FaultProxy proxy = FaultProxy.inFrontOf(SERVER.url());
        LockClient client = connect(proxy.url(), SHORT_LEASE.multipliedBy(2))) {
      LockHandle held = hold(client.lock("a"));

      proxy.silenceOpenConnections();

      eventually().during(SHORT_LEASE.multipliedBy(2)).until(held::isHeld);
    }
  }

  @Test
  void waitsForMoreNamesThanItHasConnections() {
    try (FaultProxy proxy = FaultProxy.inFrontOf(SERVER.url());
        LockClient client = connect(proxy.url(), PATIENCE)) {
      LockClient holder = connect();
      List<String> names = IntStream.range(0, 100).mapToObj(i -> "name" + i).toList();
      List<LockHandle> holds = names.stream().map(name -> hold(holder.lock(name))).toList();
      List<CompletableFuture<LockHandle>> waiters =
          names.stream().map(name -> client.lock(name).acquireAsync(PATIENCE)).toList();
      eventually().until(() -> holder.admin().inspect("name99").waiterCount() == 1);
      assertThat(proxy.connectionCount()).isLessThan(50);

      holds.forEach(LockHandle::releaseAsync);

      waiters.forEach(waiter -> join(waiter).releaseAsync());
    }
  }

  @Test
  void throttlingIsAnOutageWithABackOff() {
    try (ConsulServer server = new ConsulServer().start();
        FaultProxy proxy = FaultProxy.inFrontOf(server.url());
        LockClient client = connect(proxy.url(), PATIENCE)) {
      LockHandle held = hold(client.lock("held"));
      long start = proxy.requestBytes();
      assertThat(isFree(client.lock("a"))).isTrue();
      long oneLock = proxy.requestBytes() - start;

      server.reload("limits { rpc_rate = 0.001, rpc_max_burst = 1 }");
      eventually().ignoreExceptions().until(() -> isThrottled(server));
      long before = proxy.requestBytes();
      assertThatThrownBy(() -> client.lock("a").tryAcquire(Duration.ofSeconds(3)))
          .isInstanceOf(LockUnavailableException.class);
      assertThat(proxy.requestBytes() - before).isLessThan(20 * oneLock);

      server.reload("");
      hold(client.lock("a")).close();
      held.close();
    }
  }

  private static boolean isThrottled(ConsulServer server) {
    try {
      server.http("GET", "/v1/kv/any", "");
      return false;
    } catch (UncheckedIOException e) {
      return e.toString().contains("code: 429");
    }
  }

  /** Lists the one server several times, as if it were several agents. */
  private static String listed(int times) {
    return SERVER.url() + ("," + SERVER.address()).repeat(times - 1);
  }
}
