package dev.latchkey.acceptance.setups;

import static dev.latchkey.acceptance.setups.Store.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.latchkey.LockClient;
import dev.latchkey.LockHandle;
import dev.latchkey.LockUnavailableException;
import dev.latchkey.Locks;
import dev.latchkey.servers.SingleServer;
import java.io.IOException;
import java.time.Duration;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Every store takes every form of host. The names are in this module's own hosts file. */
@Execution(ExecutionMode.CONCURRENT)
class AddressesIT {
  private static final Duration LEASE = Duration.ofSeconds(9);

  @ParameterizedTest
  @MethodSource("dev.latchkey.acceptance.setups.Store#installed")
  void connectsByEveryFormOfAddress(Store store) throws IOException {
    try (SingleServer<?> server = store.newServer().start();
        Listener ipv6 = Listener.forwarding("::1", server.port());
        Listener frozen = Listener.silent("127.0.0.3", server.port())) {
      assertThat(store.addresses)
          .allSatisfy(
              address ->
                  assertThatCode(() -> lockOnce(urlAt(server, address.form)))
                      .doesNotThrowAnyException());
      if (store.addresses.contains(Store.Address.SHARED_NAME)) {
        keepsAHoldWhenOneAddressOfANameFreezes(server);
      }
    }
  }

  @ParameterizedTest
  @MethodSource("dev.latchkey.acceptance.setups.Store#installed")
  void anUnknownHostIsNamedAsSuch(Store store) {
    try (SingleServer<?> server = store.newServer();
        LockClient locks =
            Locks.builder()
                .url(urlAt(server, "gone.test:PORT"))
                .storeTimeout(Duration.ofSeconds(2))
                .connectLazily(true)
                .build()) {
      // A cold JVM may spend the whole first attempt on loading the driver.
      await()
          .atMost(PATIENCE)
          .untilAsserted(
              () ->
                  assertThatThrownBy(() -> locks.admin().inspect("a"))
                      .isInstanceOf(LockUnavailableException.class)
                      .hasMessageContainingAll("unknown host", "gone.test"));
    }
  }

  private static void keepsAHoldWhenOneAddressOfANameFreezes(SingleServer<?> server)
      throws IOException {
    String url = Store.withOptions(urlAt(server, "pair.test:PORT"), "storeTimeout=1s");
    try (Listener first = Listener.forwarding("127.0.0.4", server.port());
        Listener second = Listener.forwarding("127.0.0.5", server.port());
        LockClient locks = Locks.builder().url(url).lease(LEASE).build();
        LockHandle held = locks.lock("held").acquire(PATIENCE)) {
      (first.bytes() > second.bytes() ? first : second).freeze();

      await("a hold on " + server).during(LEASE).atMost(LEASE.plusSeconds(5)).until(held::isHeld);
    }
  }

  private static void lockOnce(String url) {
    try (LockClient locks = Locks.connect(url)) {
      locks.lock("a").acquire(PATIENCE).close();
    }
  }

  private static String urlAt(SingleServer<?> server, String form) {
    return server
        .url()
        .replace(server.address(), form.replace("PORT", Integer.toString(server.port())));
  }
}
