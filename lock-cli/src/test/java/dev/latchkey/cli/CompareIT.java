package dev.latchkey.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.latchkey.cli.internal.common.ExitCode;
import dev.latchkey.servers.RedisServer;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** The packaged command on a real Redis server that has a password and somebody else's data. */
@Execution(ExecutionMode.CONCURRENT)
class CompareIT {
  private static final String PASSWORD = "hunter2-secret";
  private static final List<String> REPORTS = List.of("report.html", "report.md", "report.json");

  @AutoClose private final RedisServer redis = new RedisServer().withPassword(PASSWORD);
  @TempDir Path folder;

  @BeforeEach
  void start() {
    redis.start().command("SET", "latchkey:theirs", "kept");
  }

  @Test
  void reportsOnEachStoreAndLeavesNoTraceAndNoPassword() throws IOException {
    try (Cli cli = compare(redis.url(), "memory:x", "--rules", "1.4,1.8,3.2", "--out", "a/b")) {
      assertThat(cli.exitCode()).as(cli.out() + cli.err()).isZero();
      assertThat(cli.err()).contains("Redis [", "memory [").doesNotContain(PASSWORD, "\u001b");
      assertThat(cli.out())
          .startsWith("What differs")
          .contains("appendfsync", "Redis " + redis.version(), "memory gave no version")
          .contains("No rule failed on any store.")
          .doesNotContain(PASSWORD);
    }
    for (String report : REPORTS) {
      assertThat(folder.resolve("a/b").resolve(report))
          .content(UTF_8)
          .contains("Redis " + redis.version(), "memory", "A failover", "One caller wins a claim")
          .doesNotContain(PASSWORD);
    }
    assertThat(folder.resolve("a/b/report.md"))
        .content(UTF_8)
        .containsPattern("\\| 1.4 .*\\| passed \\|")
        .containsPattern("\\| 3.2 .*\\| partly waived \\(\\d of \\d passed\\) \\|")
        .contains("tokens rise after a restart | not run | this run never stops a store")
        .containsPattern("\\| Redis \\| .* ms.* ms.* holds/s .* holds/s \\| [\\d.]+ s \\|");
    assertThat(redis.command("KEYS", "*")).isEqualTo(List.of("latchkey:theirs"));
  }

  @Test
  void exitsWithOneIfARuleFailsAndSaysWhatItCouldNotDelete() throws IOException {
    redis.command("ACL", "SETUSER", redis.user(), "-scan", "-info");

    try (Cli cli = compare("--rules", "8.2")) {
      assertThat(cli.exitCode()).as(cli.out() + cli.err()).isEqualTo(ExitCode.FAILED);
      assertThat(cli.out())
          .contains("Redis, rule 8.2", "may remain in the namespaces compare-")
          .contains("Redis gave no version")
          .doesNotContain(PASSWORD);
    }
    assertThat(folder.resolve("latchkey-report/report.json"))
        .content()
        .contains("\"passed\": false");
  }

  @Test
  void cleansUpWhenItIsStopped() throws IOException {
    try (Cli cli = compare("--rules", "1,8")) {
      Cli.eventually("the rules to begin", () -> (Long) redis.command("DBSIZE") > 3);
      cli.process().destroy();

      assertThat(cli.exitCode()).isNotZero();
      assertThat(cli.err())
          .contains("Stopping", "Redis: the run's namespaces were deleted")
          .doesNotContain("measuring");
    }
    assertThat(folder.resolve("latchkey-report")).doesNotExist();
    assertThat(redis.command("KEYS", "*")).isEqualTo(List.of("latchkey:theirs"));
  }

  @Test
  void refusesAStoreThatIsDownBeforeItRunsAnyRule() throws IOException {
    redis.kill();

    try (Cli cli = compare("memory:x", redis.url())) {
      assertThat(cli.errorAtExit(ExitCode.UNAVAILABLE)).doesNotContain(PASSWORD);
    }
    assertThat(folder.resolve("latchkey-report")).doesNotExist();
  }

  @Test
  void refusesBadSettingsAtOnce() throws IOException {
    String file = Files.createFile(folder.resolve("file")).toString();

    assertThat(usageError("--out", file + "/report")).contains("is not a folder");
    assertThat(usageError("--rules", "99")).contains("'99'");
    assertThat(usageError("--lease", "1h")).contains("from 1s to 1m");
    assertThat(usageError("--measure-for", "0")).contains("from 10ms to 1m");
  }

  private static String usageError(String option, String value) {
    var err = new StringWriter();
    String[] args = {"compare", "memory:x", option, value};
    assertThat(Main.execute(args, new PrintWriter(Writer.nullWriter()), new PrintWriter(err, true)))
        .isEqualTo(ExitCode.USAGE);
    return err.toString();
  }

  private Cli compare(String... args) throws IOException {
    Stream<String> quick = Stream.of("compare", "--lease", "2s", "--measure-for", "50ms");
    return Cli.start(
        folder, redis.url(), Stream.concat(quick, Stream.of(args)).toArray(String[]::new));
  }
}
