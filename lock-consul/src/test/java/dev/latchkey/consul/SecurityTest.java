package dev.latchkey.consul;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.latchkey.LockClient;
import dev.latchkey.LockHandle;
import dev.latchkey.LockInfo;
import dev.latchkey.LockUnavailableException;
import dev.latchkey.Locks;
import dev.latchkey.servers.ConsulServer;
import dev.latchkey.servers.TestCertificates;
import dev.latchkey.spi.StoreRefusedException;
import java.io.IOException;
import java.net.http.HttpClient;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SecurityTest extends OnOneServer {
  private static final String URL = "consul://" + SERVER.address();

  @TempDir Path folder;

  @Test
  void worksWithTheLeastPolicyOfTheManual() {
    String token = token(keyRule() + rule("session", namespace) + rule("node", namespace));
    LockClient client =
        open(Locks.builder().url(URL + "?node=" + namespace).credentials(null, token));

    LockHandle held = hold(client.readWriteLock("a").writeLock());
    CompletableFuture<LockHandle> waiter = client.fairLock("a").acquireAsync(PATIENCE);
    assertThat(client.tryClaim("job", Duration.ofMinutes(1))).isTrue();
    assertThat(client.admin().list("").map(LockInfo::name)).containsExactly("a");
    assertThat(client.admin().revoke("a", client.admin().inspect("a").holders().get(0).id()))
        .isTrue();
    assertThat(join(waiter).fencingToken()).isGreaterThan(held.fencingToken());
  }

  @Test
  void saysWhichNodeToRegister() {
    String url = URL + "?node=" + namespace;
    Locks.Builder withoutRight =
        Locks.builder().url(url).credentials(null, token(keyRule() + rule("session", namespace)));
    Locks.Builder forbidden =
        Locks.builder().url(url + "&create=No").credentials(null, SERVER.password());

    for (Locks.Builder builder : List.of(withoutRight, forbidden)) {
      assertRefused(builder, "lacks the node '" + namespace + "'");
    }

    SERVER.http(
        "PUT", "/v1/catalog/register", "{\"Node\":\"" + namespace + "\",\"SkipNodeUpdate\":true}");
    assertThat(isFree(open(withoutRight).lock("a"))).isTrue();
  }

  @Test
  void refusesAWrongOrWeakTokenAtOnce() {
    String noKeys = token(rule("session", "latchkey") + rule("node", "latchkey"));

    assertRefused(Locks.builder().url(URL), "Permission denied");
    assertRefused(Locks.builder().url(URL).credentials(null, "wrong-s3cret"), "ACL not found");
    assertRefused(Locks.builder().url(URL).credentials(null, noKeys), "Permission denied");
    assertRefused(Locks.builder().url(URL).credentials(null, "wrong\ns3cret"), "not printable");
    assertThatThrownBy(() -> Locks.connect("consul://s3cret@" + SERVER.address()))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining("consul://:TOKEN@host")
        .hasMessageNotContaining("s3cret");
  }

  @Test
  void aHoldOutlastsTheDeletionOfItsToken() throws IOException {
    String old = token(usualRules());
    Path file = Files.writeString(folder.resolve("token"), old + "\n");
    LockClient client = connect(URL + "?passwordFile=" + file, SHORT_LEASE);
    LockHandle held = hold(client.lock("a"));

    Files.writeString(file, token(usualRules()) + "\n");
    SERVER.http("DELETE", "/v1/acl/token/" + accessorOf(old), "");

    eventually().during(SHORT_LEASE.plusSeconds(1)).until(held::isHeld);
    held.close();
  }

  /** Consul answers a read by such a token as if there were no keys. */
  @Test
  void aHoldOutlastsATokenThatLosesItsRightsOnTheApplicationsClient() {
    String old = token(usualRules());
    AtomicReference<String> token = new AtomicReference<>(old);
    HttpClient http = HttpClient.newBuilder().proxy(HttpClient.Builder.NO_PROXY).build();
    ConsulSettings settings = ConsulSettings.of(http, URL).withToken(token::get);
    LockClient client = open(Locks.builder().store(settings));
    LockHandle held = hold(client.lock("a"));

    token.set(token(usualRules()));
    SERVER.http("PUT", "/v1/acl/token/" + accessorOf(old), "{\"Policies\":[]}");

    assertThat(client.admin().inspect("a").holders()).hasSize(1);
    held.close();
    client.close();
    assertThat(isFree(open(Locks.builder().store(settings)).lock("a"))).isTrue();
  }

  @Test
  void speaksTls() {
    TestCertificates files = TestCertificates.get();
    try (ConsulServer server = new ConsulServer().withTls().start()) {
      String trusting = server.url() + "?tlsCa=" + files.ca();
      String url =
          trusting + "&tlsCert=" + files.clientCertificate() + "&tlsKey=" + files.clientKey();
      HttpClient http =
          HttpClient.newBuilder()
              .proxy(HttpClient.Builder.NO_PROXY)
              .sslContext(files.clientContext())
              .build();

      try (LockClient first = open(Locks.builder().url(url));
          LockClient second =
              open(Locks.builder().store(ConsulSettings.of(http, server.url() + "?tls=yes")))) {
        hold(first.lock("a"));
        assertThat(isFree(second.lock("a"))).isFalse();
      }
      assertRefused(Locks.builder().url(server.url() + "?tls=true"), "certification path");
      assertRefused(Locks.builder().url(trusting), "certificate");
      assertRefused(Locks.builder().url(server.url()), "HTTPS");
    }
  }

  private void assertRefused(Locks.Builder builder, String reason) {
    assertThatThrownBy(() -> open(builder))
        .isInstanceOf(LockUnavailableException.class)
        .hasCauseInstanceOf(StoreRefusedException.class)
        .hasMessageContaining(reason)
        .hasMessageNotContaining("s3cret");
  }

  private String usualRules() {
    return keyRule() + rule("session", "latchkey") + rule("node", "latchkey");
  }

  private String keyRule() {
    return rule("key_prefix", key(""));
  }

  private static String rule(String resource, String name) {
    return "%s \"%s\" { policy = \"write\" }\n".formatted(resource, name);
  }

  private static String token(String rules) {
    String policy =
        OPERATOR.create("/v1/acl/policy", Map.of("Name", UUID.randomUUID(), "Rules", rules), "ID");
    String secret = UUID.randomUUID().toString();
    return OPERATOR.create(
        "/v1/acl/token",
        Map.of(
            "SecretID",
            secret,
            "AccessorID",
            accessorOf(secret),
            "Policies",
            List.of(Map.of("ID", policy))),
        "SecretID");
  }

  private static String accessorOf(String secret) {
    return UUID.nameUUIDFromBytes(secret.getBytes(UTF_8)).toString();
  }
}
