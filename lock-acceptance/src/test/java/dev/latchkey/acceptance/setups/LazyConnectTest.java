package dev.latchkey.acceptance.setups;

import static dev.latchkey.acceptance.setups.Store.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.latchkey.LockClient;
import dev.latchkey.LockUnavailableException;
import dev.latchkey.Locks;
import dev.latchkey.servers.SingleServer;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

@Execution(ExecutionMode.CONCURRENT)
class LazyConnectTest {
  @ParameterizedTest
  @MethodSource("dev.latchkey.acceptance.setups.Store#installed")
  void startsWhileTheStoreIsDownAndWorksOnceItIsUp(Store store) {
    try (SingleServer<?> server = store.newServer()) {
      // A server takes its password only after it has begun to listen, the first time.
      server.start().kill();
      String url = Store.withOptions(server.url(), "connect=Lazy&storeTimeout=2s");
      assertThatThrownBy(() -> Locks.connect(url + "&lease=soon"))
          .hasMessageContaining("Bad option lease");

      try (LockClient locks = Locks.connect(url)) {
        assertThat(locks.guarantees()).isEmpty();
        assertThatThrownBy(() -> locks.lock("a").tryLock())
            .isInstanceOf(LockUnavailableException.class)
            .hasMessageNotContaining(Store.PASSWORD);
        var waiting = locks.lock("a").acquireAsync(PATIENCE);

        server.start();

        assertThat(waiting).succeedsWithin(PATIENCE);
        waiting.join().close();
      }
      // The emulators' URLs have keys of their own.
      if (url.contains(Store.PASSWORD)) {
        String wrong =
            url.replace(Store.PASSWORD, "d3Jvbmc0").replace("storeTimeout=2s", "storeTimeout=30s");
        assertThatThrownBy(() -> Locks.connect(wrong))
            .isInstanceOf(LockUnavailableException.class)
            .hasMessageNotContaining("d3Jvbmc0");
      }
    }
  }
}
