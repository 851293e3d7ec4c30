package dev.latchkey;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.latchkey.internal.config.Source;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class LocksTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          redis://u:hunter2@host      | Installed: memory. Add the dependency dev.latchkey:lock-redis
          redus://u:hunter2@host      | zookeeper (add dev.latchkey:lock-zookeeper)
          jdbc:mysql://h?password=hunter2 | dev.latchkey:lock-jdbc
          localhost                   | starts with a scheme
          memory://x                  | write memory:NAME
          memory:x?leese=3s           | Unknown option 'leese'
          memory:x?lease=30           | Bad option lease
          memory:x?lease=1ms          | lease must be from 100ms to 24h
          memory:x?lease=-PT1S        | lease must be from
          memory:x?lease=400d         | lease must be from
          memory:x?lease=1s&LEASE=2s  | given twice
          memory:x?namespace=a/b      | namespace must be
          memory:x?namespace=..       | namespace must be
          memory:x?passwordFile=/no/such | cannot read '/no/such'
          memory:x?passwordEnv=NO_SUCH_ONE | 'NO_SUCH_ONE' is not set
          """)
  void badInputNamesItsCause(String url, String cause) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Locks.connect(url))
        .withMessageContaining(cause)
        .withMessageNotContaining("hunter2");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {" MEMORY:typed/ ", "memory:typed?Lease=PT30S", "memory:typed? lease = 30 S &"})
  void aUrlAsTypedIsTheCleanOne(String url) {
    try (var clean = Locks.connect("memory:typed");
        var typed = Locks.connect(url);
        var held = clean.lock("a").acquire(Duration.ZERO)) {
      assertThat(typed.lock("a").tryLock()).isFalse();
    }
  }

  @Test
  void theBuilderWinsOverTheUrl() {
    try (var one = Locks.builder().url("memory:wins?namespace=url").namespace("set").build();
        var other = Locks.connect("memory:wins?namespace=set");
        var held = one.lock("a").acquire(Duration.ZERO)) {
      assertThat(other.lock("a").tryLock()).isFalse();
    }
  }

  @Test
  void aWeakerStoreIsRefused() {
    var builder = Locks.builder().url("memory:weak").require(Guarantee.SURVIVES_RESTART);
    assertThatIllegalStateException()
        .isThrownBy(builder::build)
        .withMessageContaining("SURVIVES_RESTART");
  }

  @ParameterizedTest
  @ValueSource(strings = {"s 3", "s 3\n", "s 3 \r\n", "\uFEFFs 3\r\n\r\n"})
  void aPasswordFileIsReadAsEditorsSaveIt(String content, @TempDir Path folder) throws IOException {
    Path file = Files.writeString(folder.resolve("secret"), content);
    assertThat(Source.of("memory:x?passwordFile=" + file).url().orElseThrow().password())
        .hasValue("s 3");
  }

  @Test
  void namesAndCountsPastTheirLimitsAreRefusedAtOnce() {
    try (var locks = Locks.connect("memory:limits")) {
      List<String> tooMany = IntStream.range(0, 1025).mapToObj(String::valueOf).toList();
      assertThatIllegalArgumentException().isThrownBy(() -> locks.lock(""));
      assertThatIllegalArgumentException().isThrownBy(() -> locks.lock("é".repeat(257)));
      assertThatIllegalArgumentException().isThrownBy(() -> locks.allOf(List.of()));
      assertThatIllegalArgumentException().isThrownBy(() -> locks.anyOf(tooMany));
      assertThatIllegalArgumentException().isThrownBy(() -> locks.semaphore("a", 0));
      assertThatIllegalArgumentException().isThrownBy(() -> locks.tryClaim("a", Duration.ZERO));
      assertThatIllegalArgumentException()
          .isThrownBy(() -> locks.lock("a").withMaxHold(Duration.ZERO));
    }
  }
}
