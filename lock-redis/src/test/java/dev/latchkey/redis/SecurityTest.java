package dev.latchkey.redis;

import static dev.latchkey.redis.Fixtures.LONG;
import static dev.latchkey.redis.Fixtures.awaitWaiters;
import static dev.latchkey.redis.Fixtures.builder;
import static dev.latchkey.redis.Fixtures.connect;
import static dev.latchkey.redis.Fixtures.redlockUrl;
import static dev.latchkey.redis.Fixtures.result;
import static dev.latchkey.redis.Fixtures.tlsOptions;
import static dev.latchkey.redis.Fixtures.traceOf;
import static dev.latchkey.redis.Fixtures.use;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.latchkey.Guarantee;
import dev.latchkey.LockClient;
import dev.latchkey.LockHandle;
import dev.latchkey.LockUnavailableException;
import dev.latchkey.Locks;
import dev.latchkey.servers.RedisServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SecurityTest {
  /** The rights are the manual's. */
  static final String LEAST_USER =
      "ACL SETUSER least on >pw ~latchkey:* ~latchkey/v1/* resetchannels &latchkey/v1/*"
          + " +@read +@write +@scripting +@pubsub +@connection -@dangerous +select +wait +asking +time +info +config|get";

  private static final String PASSWORD = "p@ss/w:rd#?&";

  @AutoClose
  private static final RedisServer GUARDED = new RedisServer().withPassword(PASSWORD).start();

  @AutoClose private static final RedisServer ENCRYPTED = new RedisServer().withTls().start();

  private static final String BARE_URL = "redis://" + GUARDED.address();

  @Test
  void thePasswordComesFromTheUrlAFileOrTheBuilder(@TempDir Path folder) throws IOException {
    Path file = Files.writeString(folder.resolve("password"), PASSWORD + "\n");

    expectToWork(builder().url(GUARDED.url()));
    expectToWork(builder().url(GUARDED.url().replace("default:", ":")));
    expectToWork(builder().url(BARE_URL + "?passwordFile=" + file));
    expectToWork(builder().url(BARE_URL).credentials(null, PASSWORD));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"redis://:gu3ss@", "redis://nobody:gu3ss@", "redis://", "redis-cluster://:gu3ss@"})
  void wrongOrMissingCredentialsAreNamedAsSuch(String start) {
    assertThatThrownBy(() -> connect(start + GUARDED.address()))
        .isInstanceOf(LockUnavailableException.class)
        .hasMessageContaining("user name or password")
        .satisfies(e -> assertThat(traceOf(e)).doesNotContain("gu3ss"));
  }

  @Test
  void aPasswordWithdrawnLaterFailsAWaiterAtOnce() {
    GUARDED.command("ACL", "SETUSER", "leaver", "on", ">old", "~*", "&*", "+@all");
    try (LockClient locks = builder().url(BARE_URL).credentials("leaver", "old").build()) {
      GUARDED.command("ACL", "DELUSER", "leaver");

      assertThatThrownBy(() -> result(locks.lock("a").acquireAsync(Duration.ofDays(1))))
          .hasCauseInstanceOf(LockUnavailableException.class)
          .hasMessageContaining("user name or password");
    }
  }

  @Test
  void theDocumentedRightsAreEnough() {
    GUARDED.command(LEAST_USER.split(" "));
    try (LockClient one = builder().url(BARE_URL).credentials("least", "pw").build();
        LockClient other = builder().url(BARE_URL).credentials("least", "pw").build()) {
      assertThat(one.guarantees()).contains(Guarantee.WAKES_WAITERS, Guarantee.NO_EVICTION);
      new Contest().clients("least", one).clients("least", other).run();
      assertThat(one.tryClaim("least", LONG)).isTrue();
      assertThat(one.admin().list("none")).isEmpty();
    }
  }

  @Test
  void aUserWithoutChannelsOrInfoStillLocksAndPromisesLess() {
    GUARDED.command("ACL SETUSER deaf on >pw ~* resetchannels +@all -info -config".split(" "));
    try (LockClient locks = builder().url(BARE_URL).credentials("deaf", "pw").build()) {
      assertThat(locks.guarantees()).containsExactly(Guarantee.TOKENS_SURVIVE_DATA_LOSS);
      LockHandle held = locks.lock("deaf").acquire(LONG);
      var waiter = locks.fairLock("deaf").acquireAsync(LONG);
      awaitWaiters(locks, "deaf", 1);
      held.close();
      result(waiter).close();
    }
  }

  @Test
  void aMissingRightIsNamedAsSuch() {
    GUARDED.command("ACL SETUSER narrow on >pw ~other:* &* +@all".split(" "));
    try (LockClient locks = builder().url(BARE_URL).credentials("narrow", "pw").build()) {
      assertThatThrownBy(() -> use(locks, "a"))
          .isInstanceOf(LockUnavailableException.class)
          .hasMessageContaining("lacks a right");
    }
  }

  @Test
  void tlsTakesAPrivateAuthorityAndAClientCertificate() {
    expectToWork(builder().url(ENCRYPTED.url() + "?" + tlsOptions()));
    expectToWork(builder().url("rediss://localhost:" + ENCRYPTED.port() + "?" + tlsOptions()));
  }

  @Test
  void tlsFailsWithoutTheAuthorityOrTheClientCertificate() {
    String noAuthority = tlsOptions().replaceFirst("tlsCa=[^&]+&", "");
    String noCertificate = tlsOptions().replaceFirst("&.*", "");
    for (String options : List.of(noAuthority, noCertificate)) {
      assertThatThrownBy(() -> connect(ENCRYPTED.url() + "?" + options))
          .isInstanceOf(LockUnavailableException.class)
          .hasMessageContaining("tlsCert");
    }
  }

  /** The certificate is for 127.0.0.1, and only Linux has further loopback addresses by default. */
  @Test
  @EnabledOnOs(OS.LINUX)
  void tlsRefusesACertificateForAnotherHost() {
    try (var server =
        new RedisServer().withTls().withArguments("--bind", "127.0.0.1", "127.0.0.2").start()) {
      assertThatThrownBy(() -> connect("rediss://127.0.0.2:" + server.port() + "?" + tlsOptions()))
          .isInstanceOf(LockUnavailableException.class)
          .hasMessageContaining("subject alternative");
    }
  }

  /** The node announces an address that its certificate lacks. */
  @Test
  @EnabledOnOs(OS.LINUX)
  void aClusterWithSeveralSeedsMayHaveCertificatesForTheirNamesAlone() {
    String settings =
        "--bind 127.0.0.1 127.0.0.2 --cluster-enabled yes --cluster-announce-ip 127.0.0.2 --cluster-port ";
    try (var bus = new RedisServer();
        var down = new RedisServer();
        var node =
            new RedisServer().withTls().withArguments((settings + bus.port()).split(" ")).start()) {
      node.command("CLUSTER", "ADDSLOTSRANGE", "0", "16383");
      await()
          .atMost(LONG)
          .until(() -> node.command("CLUSTER", "INFO").toString().contains("cluster_state:ok"));

      expectToWork(
          builder()
              .url(
                  "redis-cluster://localhost:%d,localhost:%d?%s"
                      .formatted(down.port(), node.port(), tlsOptions())));
    }
  }

  @Test
  void redlockTakesCredentialsAndTls() {
    try (var a = secured();
        var b = secured();
        var c = secured()) {
      String url = redlockUrl(List.of(a, b, c)) + "?" + tlsOptions();

      expectToWork(builder().url(url).credentials("locks", PASSWORD));
      assertThatThrownBy(() -> builder().url(url).credentials("locks", "gu3ss").build())
          .isInstanceOf(LockUnavailableException.class)
          .hasMessageContaining("user name or password");
    }
  }

  private static RedisServer secured() {
    return new RedisServer().withUser("locks", PASSWORD).withTls().start();
  }

  private static void expectToWork(Locks.Builder builder) {
    try (LockClient locks = builder.build()) {
      assertThat(use(locks, "sku")).isPositive();
      assertThat(locks.guarantees()).contains(Guarantee.WAKES_WAITERS);
    }
  }
}
