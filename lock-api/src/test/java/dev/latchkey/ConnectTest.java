package dev.latchkey;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.latchkey.internal.support.UrlParts;
import dev.latchkey.internal.support.Versions;
import dev.latchkey.spi.Blocking;
import dev.latchkey.spi.Names;
import dev.latchkey.spi.StoreUrl;
import dev.latchkey.spi.TlsFiles;
import dev.latchkey.testing.MemoryStore;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Optional;
import java.util.TreeSet;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Semaphore;
import java.util.logging.Logger;
import org.junit.jupiter.api.Test;

class ConnectTest {
  private static final Duration LONG = Duration.ofMinutes(1);

  private final MemoryStore store = MemoryStore.named(UUID.randomUUID().toString());

  @Test
  void aLazyClientGrantsNothingOnAStoreThatTurnsOutTooWeak() {
    store.startOutage();
    var builder =
        Locks.builder().url(store.url()).connectLazily(true).require(Guarantee.SURVIVES_RESTART);
    try (LockClient locks = builder.build()) {
      store.endOutage();

      await()
          .atMost(LONG)
          .untilAsserted(
              () ->
                  assertThatThrownBy(() -> locks.admin().inspect("a"))
                      .hasMessageContaining("SURVIVES_RESTART"));
      assertThatThrownBy(() -> locks.lock("a").acquire(LONG))
          .isInstanceOf(LockUnavailableException.class)
          .hasMessageContaining("SURVIVES_RESTART");
    }
    assertThatThrownBy(builder::build).isInstanceOf(IllegalStateException.class);
  }

  @Test
  void connectingLogsOneLineWithNoSecret() {
    List<String> lines = new CopyOnWriteArrayList<>();
    Logger log = Logger.getLogger("dev.latchkey");
    log.setFilter(line -> lines.add(line.getMessage()));
    try (LockClient locks =
        Locks.builder()
            .url(store.url() + "?lease=7s")
            .namespace("shop")
            .credentials("me", "s3cret")
            .build()) {
      assertThat(lines)
          .filteredOn(line -> line.contains(store.url()))
          .singleElement()
          .asString()
          .contains("'shop'", "7s", new TreeSet<>(locks.guarantees()).toString())
          .doesNotContain("s3cret");
    } finally {
      log.setFilter(null);
    }
  }

  @Test
  void aSupplierThatFailsLeavesItsLastAnswerInUse() {
    var answers =
        new ArrayDeque<>(List.of(new Credentials("first", "1"), new Credentials(null, "2")));
    StoreUrl url = StoreUrl.parse("redis://typed@host").withCredentialsFrom(answers::remove);
    assertThat(url.password()).hasValue("1");

    for (int refresh = 0; refresh < 2; refresh++) {
      assertThat(Blocking.join(url.withFreshCredentials()).password()).hasValue("2");
    }
    assertThat(answers).isEmpty();
    assertThat(new Credentials("me", "s3cret").toString()).doesNotContain("s3cret");
  }

  @Test
  void aSupplierThatHangsDelaysNoLoginForLong() {
    var answers = new Semaphore(1);
    StoreUrl url =
        StoreUrl.parse("redis://host")
            .withCredentialsFrom(
                () -> {
                  answers.acquireUninterruptibly();
                  return new Credentials(null, "first");
                });
    assertThat(url.withFreshCredentials().thenApply(StoreUrl::password))
        .succeedsWithin(LONG)
        .isEqualTo(Optional.of("first"));
    answers.release();
  }

  @Test
  void anAtSignAmongADriversOptionsEndsNoPassword() {
    for (String start :
        List.of(
            "h2:tcp://db:9092/app",
            "derby://db:1527/app",
            "sqlserver://db:1433",
            "db2://db:50000/app:a=b")) {
      String typed = "jdbc:" + start + ";password=p@ssw0rd";
      assertThat(StoreUrl.parse(typed).driverUrl()).isEqualTo(typed);
      assertThat(StoreUrl.parse(typed).toString()).doesNotContain("ssw0rd");
    }
    assertThat(StoreUrl.parse("jdbc:mysql://me:a;b=c@db/app").password()).hasValue("a;b=c");
  }

  @Test
  void hugeInputIsRefusedInFewWords() {
    String huge = "/".repeat(1_000_000);
    assertThatThrownBy(() -> Locks.connect("memory:a" + huge + "b"))
        .hasMessageContaining("at most 65536");
    assertThatThrownBy(() -> Locks.builder().namespace(huge)).message().hasSizeLessThan(1000);
    assertThatThrownBy(() -> Locks.builder().namespace(" ")).hasMessageContaining("white space");
    assertThatThrownBy(() -> Names.check("abcdef", 3)).hasMessageContaining("at most 3");
  }

  @Test
  void everyStoreReadsFlagsAlike() {
    for (String yes : List.of("true", "Yes", " ON ", "1")) {
      StoreUrl url = StoreUrl.parse("etcd://host?TLS=" + yes);
      assertThat(UrlParts.usesTls(url, TlsFiles.of(url))).isTrue();
    }
    assertThatThrownBy(() -> Locks.connect("memory:a?create=perhaps"))
        .hasMessageContaining("true or false");
  }

  @Test
  void aDriverThatIsTooOldIsNamedWithTheVersionNeeded() {
    Versions.require("Redisson", "3.100.0", "3.49");
    assertThatThrownBy(() -> Versions.require("Redisson", "3.9.1", "3.49"))
        .hasMessageContainingAll("3.9.1", "3.49 or later");
  }
}
