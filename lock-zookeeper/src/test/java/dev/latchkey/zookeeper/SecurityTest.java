package dev.latchkey.zookeeper;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.latchkey.LockClient;
import dev.latchkey.LockHandle;
import dev.latchkey.LockUnavailableException;
import dev.latchkey.Locks;
import dev.latchkey.servers.TestCertificates;
import dev.latchkey.servers.ZooKeeperServer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.apache.zookeeper.server.auth.DigestLoginModule;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SecurityTest extends OnOneServer {
  private static final String PASSWORD = "s3cret/pa:ss@word";

  @Test
  void logsInWithSasl(@TempDir Path folder) throws Exception {
    ZooKeeperServer guarded = closeLater(new ZooKeeperServer().withUser("shop", PASSWORD)).start();
    String bare = "zookeeper://" + guarded.address();
    Path file = Files.writeString(folder.resolve("password"), PASSWORD + "\n");

    open(Locks.builder().url(guarded.url() + "?acl=creator")).lock("a").acquire(PATIENCE);

    assertFindsBusy(Locks.builder().url(bare).credentials("shop", PASSWORD));
    assertFindsBusy(
        Locks.builder().url("zookeeper://shop@" + guarded.address() + "?passwordFile=" + file));
    assertRefused("zookeeper://shop:wr0ng@" + guarded.address(), "authentication failed");
    assertRefused(bare, "authentication failed");
  }

  /** The server comes back with another password for a while, as after a botched rotation. */
  @Test
  void logsInAgainAfterARefusal(@TempDir Path folder) throws Exception {
    String login = "Server { %s required user_shop=\"%s\"; };";
    String module = DigestLoginModule.class.getName();
    Path jaas = Files.writeString(folder.resolve("jaas.conf"), login.formatted(module, "right"));
    ZooKeeperServer guarded =
        closeLater(new ZooKeeperServer().withUser("shop", "right"))
            .withArguments("-Djava.security.auth.login.config=" + jaas)
            .start();
    LockClient locks = open(Locks.builder().url(guarded.url() + "?lease=10s"));
    guarded.kill();
    Files.writeString(jaas, login.formatted(module, "other"));
    guarded.start();
    await()
        .untilAsserted(
            () ->
                assertThatThrownBy(() -> locks.lock("a").acquire(PATIENCE))
                    .hasMessageContaining("authentication failed"));

    guarded.kill();
    Files.writeString(jaas, login.formatted(module, "right"));
    guarded.start();

    await().ignoreExceptions().until(() -> locks.lock("a").call(PATIENCE, LockHandle::isHeld));
  }

  @Test
  void keepsOthersOutWithADigestAndTheCreatorsAcl() {
    String options = "?auth=Digest&acl=CREATOR";
    String url = "zookeeper://shop:right@" + address + options;
    open(Locks.builder().url(url)).lock("a").acquire(PATIENCE);

    assertFindsBusy(Locks.builder().url(url));
    assertRefused("zookeeper://shop:wr0ng@" + address + options, "no permission for /latchkey");
    assertRefused(server.url(), "no permission for /latchkey");
    LockClient anonymous = open(Locks.builder().url(server.url() + "?acl=creator&namespace=new"));
    assertThatThrownBy(() -> anonymous.lock("a").acquire(PATIENCE))
        .isInstanceOf(LockUnavailableException.class)
        .hasMessageContaining("acl=creator needs credentials");
  }

  @Test
  void speaksTlsWithAPrivateCaAndAClientCertificate() {
    TestCertificates files = TestCertificates.get();
    String url = closeLater(new ZooKeeperServer().withTls()).start().url();
    String trust = "?tlsCa=" + files.ca();
    String identity = "&tlsCert=" + files.clientCertificate() + "&tlsKey=" + files.clientKey();

    open(Locks.builder().url(url + trust + identity)).lock("a").acquire(PATIENCE);

    assertFindsBusy(Locks.builder().url(url + trust + identity));
    // Side by side, since each takes the whole connect timeout.
    Stream.of(
            url + trust,
            url + "?tls=true" + identity,
            url + "?tlsCa=" + files.clientCertificate() + identity)
        .map(
            bad ->
                CompletableFuture.runAsync(
                    () -> assertRefused(bad, "TLS may fail"), task -> new Thread(task).start()))
        .toList()
        .forEach(CompletableFuture::join);
  }

  @Test
  void namesABadOption() {
    assertBad(server.url() + "?auth=kerberos", "write sasl or digest");
    assertBad(server.url() + "?tls=false&tlsCa=" + TestCertificates.get().ca(), "contradicts");
    assertBad("zookeeper://shop@" + address, "both a user and a password");
  }

  private void assertFindsBusy(Locks.Builder client) {
    assertThat(open(client).lock("a").tryAcquire(Duration.ZERO)).isEmpty();
  }

  private static void assertRefused(String url, String reason) {
    assertThatThrownBy(() -> Locks.connect(url))
        .isInstanceOf(LockUnavailableException.class)
        .hasMessageContaining(reason)
        .hasMessageNotContaining("wr0ng");
  }

  private static void assertBad(String url, String reason) {
    assertThatThrownBy(() -> Locks.connect(url))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining(reason);
  }
}
