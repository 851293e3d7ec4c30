package dev.latchkey.etcd;

import static dev.latchkey.etcd.OnOneServer.PATIENCE;
import static dev.latchkey.etcd.Operator.bytes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.latchkey.LockClient;
import dev.latchkey.Locks;
import dev.latchkey.servers.EtcdServer;
import dev.latchkey.spi.Ticket;
import dev.latchkey.tck.fault.FaultProxy;
import io.etcd.jetcd.Client;
import io.etcd.jetcd.ClientBuilder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A client's token goes stale. A quiet holder finds that out by a keep-alive. */
class LoginTest {
  private static final String PASSWORD = "s3cret";

  @Test
  void aQuietHolderOutlastsAChangeOfPasswordAndAMemberThatDoesNotKnowItsToken() {
    try (EtcdServer server = new EtcdServer().withPassword(PASSWORD).start();
        Operator root = new Operator(clientOf(server));
        SteppedStore stepped = checkedStore(server)) {
      Ticket holder = stepped.granted("a");

      root.client.getAuthClient().userChangePassword(bytes("root"), bytes(PASSWORD)).join();
      stepped.assertRenews(holder);

      // Writes that follow the login keep it from being replayed at the start.
      root.put("later", "");
      server.kill();
      server.start();
      await().atMost(PATIENCE).ignoreExceptions().untilAsserted(() -> stepped.assertRenews(holder));
    }
  }

  @Test
  void aQuietHolderOutlastsItsJwt(@TempDir Path folder) throws Exception {
    Path secret = Files.writeString(folder.resolve("secret"), "a secret to sign tokens with");
    String jwt = "--auth-token=jwt,sign-method=HS256,ttl=3s,priv-key=" + secret;
    try (EtcdServer server = new EtcdServer().withPassword(PASSWORD).withArguments(jwt).start();
        SteppedStore stepped = checkedStore(server)) {
      Ticket holder = stepped.granted("a");

      await()
          .atMost(PATIENCE)
          .until(
              () -> {
                stepped.assertRenews(holder);
                return server.log().contains("invalid auth token");
              });

      stepped.assertRenews(holder);
    }
  }

  /** The token names a position in the log that the empty server is far from reaching. */
  @Test
  void logsInAgainAtAServerThatHasLostItsData() {
    try (EtcdServer server = new EtcdServer().withPassword(PASSWORD).start()) {
      try (Operator root = new Operator(clientOf(server))) {
        IntStream.range(0, 100).forEach(i -> root.put("filler", ""));
      }
      try (FaultProxy proxy = FaultProxy.inFrontOf(server.url());
          LockClient locks = Locks.connect(proxy.url() + "?storeTimeout=1s")) {
        // The server gives up at the call's deadline too. With no latency, its refusal can be
        // first.
        proxy.delay(Duration.ofMillis(50));
        server.kill();
        server.wipe();
        server.start();

        var acquired = locks.lock("a").acquireAsync(Duration.ofSeconds(15));

        assertThat(acquired).succeedsWithin(PATIENCE);
        acquired.join().close();
      }
    }
  }

  private static SteppedStore checkedStore(EtcdServer server) {
    ClientBuilder client = clientOf(server);
    if (server.version().startsWith("3.4.")) {
      client.interceptor(new AuthenticatedKeepAlives());
    }
    return new SteppedStore(client, PATIENCE);
  }

  private static ClientBuilder clientOf(EtcdServer server) {
    return Client.builder()
        .endpoints(server.endpoint())
        .user(bytes(server.user()))
        .password(bytes(server.password()));
  }
}
