package dev.latchkey.bench;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Runs the command for a moment on a real Redis. It asserts nothing about speed. */
class BenchTest {
  private static final String QUICK_JVM = "--jvm-option=-XX:TieredStopAtLevel=1";

  @TempDir Path folder;
  private final StringWriter output = new StringWriter();

  @Test
  void speedRunFillsItsPartOfThePage() throws IOException {
    Path page = page();

    int exitCode =
        run(
            "speed --stores Redis --contenders latchkey,redisson-fair,floor --warm-up 0s --rounds 1 --round 20ms",
            "--page=" + page,
            QUICK_JVM);

    assertThat(exitCode).as(output.toString()).isZero();
    assertThat(Files.readString(page))
        .startsWith("Before\n<!-- bench speed -->\n")
        .contains(
            "| hot-delay | Latchkey |",
            "| hot-fair | Redisson `RFairLock` |",
            "| spread | Floor",
            "| affine | Latchkey |",
            "| alternate-retain | Latchkey |")
        .doesNotContain("Stale")
        .endsWith("<!-- /bench speed -->\nAfter\n");
    assertThat(folder.resolve("performance.svg")).isNotEmptyFile();
  }

  @Test
  void scaleRunReportsItsCases() {
    int exitCode =
        run(
            "scale --stores redis --size 100 --cases names,waiters,fair-waiters,permits,crowd",
            QUICK_JVM);

    assertThat(exitCode).as(output.toString()).isZero();
    assertThat(folder.resolve("scale.md"))
        .content(UTF_8)
        .contains(
            "entries left in the store",
            "| 100 async waiters: overlaps | 0 |",
            "one hand-off",
            "permits: bytes for one",
            "clients on one name");
  }

  /** Under Sentinel the client finds its master itself, and must still be behind the slow link. */
  @Test
  void overloadRunLosesNoHold() {
    int exitCode =
        run(
            "scale --stores sentinel --size 100 --slow-lease 4s --patience 1m --section overload",
            "--cases=outage,burst,silent-connection,frozen-store",
            QUICK_JVM);

    assertThat(exitCode).as(output.toString()).isZero();
    assertThat(folder.resolve("overload.md"))
        .content(UTF_8)
        .contains(
            "| Outage: holds lost to it | 0 |",
            "250 acquires on a slow link: holds lost, of 20 | 0 |",
            "| One silent connection, lease of 3 s: holds lost, of 20 | 0 |",
            "accepted | 50,000 |",
            "refused | 100,000 |");
  }

  @ParameterizedTest
  @CsvSource({
    "speed --stores redis --contenders curator, No contender 'curator'",
    "speed --workloads warm, hot-fair",
    "speed --rounds 0, --rounds must be",
    "scale --section ../up, --section takes",
    "scale --size 5, --size must be",
    "scale --page pom.xml, <!-- bench scale -->"
  })
  void refusesBadOptionsBeforeMeasuring(String line, String complaint) {
    assertThat(run(line)).isEqualTo(2);
    assertThat(output.toString()).contains(complaint).doesNotContain("Measuring");
  }

  private Path page() throws IOException {
    return Files.writeString(
        folder.resolve("page.md"),
        "Before\n<!-- bench speed -->\nStale\n<!-- /bench speed -->\nAfter\n");
  }

  private int run(String line, String... more) {
    List<String> arguments = new ArrayList<>(List.of(line.split(" ")));
    arguments.add("--out=" + folder);
    arguments.addAll(List.of(more));
    var writer = new PrintWriter(output, true);
    return Bench.commandLine()
        .setOut(writer)
        .setErr(writer)
        .execute(arguments.toArray(String[]::new));
  }
}
