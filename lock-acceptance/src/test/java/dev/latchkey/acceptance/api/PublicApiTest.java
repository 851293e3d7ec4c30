package dev.latchkey.acceptance.api;

import static org.assertj.core.api.Assertions.assertThat;

import dev.latchkey.acceptance.docs.CodeBlock;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.TreeSet;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Holds each published module to its record in {@code config/api}. */
class PublicApiTest {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "api",
        "redis",
        "zookeeper",
        "etcd",
        "consul",
        "jdbc",
        "mongodb",
        "dynamodb",
        "azure-blob",
        "spring",
        "micrometer",
        "tck",
        "test-servers"
      })
  void keepsItsRecordedApi(String name) throws IOException {
    Path record = CodeBlock.REPOSITORY.resolve("config/api/lock-" + name + ".txt");
    var released = new PublicApi(new TreeSet<>(Files.readAllLines(record)));
    var present = PublicApi.of(CodeBlock.REPOSITORY.resolve("lock-" + name + "/target/classes"));

    assertThat(present.breaksOf(released)).isEmpty();
    if (Boolean.getBoolean("api.record")) {
      Files.write(record, present.lines());
    }
    assertThat(present.lines())
        .as("If these additions are meant, run again with -Dapi.record")
        .isSubsetOf(Files.readAllLines(record));
  }

  @Test
  void aRemovalOrANewAbstractMethodIsABreakAndOtherAdditionsAreNot() {
    var released = api("a.T = public interface a.T", "a.T :: public abstract void old()");
    var grown = new TreeSet<>(released.lines());
    grown.addAll(
        List.of(
            "a.T :: public default void more()",
            "a.U = public interface a.U",
            "a.U :: public abstract void m()"));
    assertThat(new PublicApi(grown).breaksOf(released)).isEmpty();
    assertThat(
            api("a.T = public interface a.T", "a.T :: public abstract void renamed()")
                .breaksOf(released))
        .hasSize(2);
  }

  private static PublicApi api(String... lines) {
    return new PublicApi(new TreeSet<>(List.of(lines)));
  }
}
