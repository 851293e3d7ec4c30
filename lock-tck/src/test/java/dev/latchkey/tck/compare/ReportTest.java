package dev.latchkey.tck.compare;

import static dev.latchkey.Guarantee.NO_EVICTION;
import static dev.latchkey.Guarantee.SURVIVES_RESTART;
import static dev.latchkey.tck.Verdict.FAILED;
import static dev.latchkey.tck.Verdict.NOT_RUN;
import static dev.latchkey.tck.Verdict.PASSED;
import static dev.latchkey.tck.Verdict.WAIVED;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import dev.latchkey.Guarantee;
import dev.latchkey.tck.Rule;
import dev.latchkey.tck.Verdict;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ReportTest {
  private static final String HOSTILE = "<script>x</script> | [a](http://b) *c* &lt;\n\u001b[2J";

  @TempDir Path directory;

  @Test
  void showsEveryStatusWithItsReasonInEveryFormat() throws IOException {
    Report report =
        report(
            store("Good", PASSED, ""),
            store("Bad", FAILED, "two holders"),
            store("Frank", WAIVED, "no failover"),
            store("Far", NOT_RUN, "needs a restart"));
    report.writeTo(directory);

    assertThat(report.passed()).isFalse();
    assertThat(report.summary())
        .contains("Bad, rule 1.1 (Conflicting holds never overlap), check 1.1a: two holders")
        .endsWith("There were failures on Bad.\n");
    assertThat(read("md"))
        .contains("| 1.1 Conflicting holds never overlap | passed | failed | waived | not run |")
        .contains(
            "| 1.1a a race | waived | no failover | Frank |",
            "| not run | needs a restart | Far |",
            "| Good | 2.00 ms | not measured |");
    assertThat(read("html"))
        .contains("two holders", "<td>no failover</td>", "<td>needs a restart</td>", "<svg")
        .doesNotContain("src=", "href=", "url(");
    assertThat(json().getAsJsonArray("stores"))
        .extracting(store -> rule(store.getAsJsonObject()).get("status").getAsString())
        .containsExactly("passed", "failed", "waived", "not-run");
  }

  @Test
  void leadsWithWhatDiffersAndTheSettingThatWouldChangeIt() throws IOException {
    Report report =
        report(
            store("Cache", "redis", 0.5, NO_EVICTION),
            store("Shards", "redis-cluster", 0.6, NO_EVICTION),
            store("Db", "jdbc:postgresql", 2, NO_EVICTION, SURVIVES_RESTART));
    report.writeTo(directory);

    for (String page :
        List.of(report.summary().replaceAll("\\s+", " "), read("md"), read("html"))) {
      assertThat(page)
          .containsSubsequence(
              "What differs",
              "Holds survive a crash and restart",
              "Db",
              "Cache",
              "appendfsync always",
              "Shards",
              "No setting changes this",
              "From 0.500 ms on Cache to 2.00 ms on Db. Of the two, only Db promises",
              "What every store lacks",
              "Losing a node never yields two holders",
              "Faults that this run could not cause",
              "A crash and restart",
              "Cache 1.0",
              "Checks passed");
      assertThat(page.substring(0, page.indexOf("Faults that"))).doesNotContain("never evicted");
    }
    assertThat(json().get("differences"))
        .isEqualTo(
            JsonParser.parseString(
                """
                {"guarantees": [{"id": "SURVIVES_RESTART", "with": ["Db"], "without": ["Cache", "Shards"]}],
                 "measurements": [{"id": "latency", "best": "Cache", "worst": "Db", "ratio": 4}]}
                """));
  }

  @Test
  void saysSoWhenNothingDiffers() {
    Report report =
        report(store("A", "etcd", 1, NO_EVICTION), store("B", "etcd", 1.9, NO_EVICTION));

    assertThat(report.summary().replaceAll("\\s+", " "))
        .contains(
            "The stores declare the same guarantees. No measurement differs by a factor of 2");
  }

  @Test
  void namesTheStoresOnWhichNoNetworkFaultWasCaused() throws IOException {
    report(store("Near", PASSED, ""), store("Far", NOT_RUN, "no proxy")).writeTo(directory);

    assertThat(read("md"))
        .contains("Crashes and failovers were not tested.")
        .containsSubsequence("**On any store**", "A failover", "**On Far** (no proxy)", "cut off");
    assertThat(json().getAsJsonArray("faultsNotRun"))
        .map(JsonElement::getAsJsonObject)
        .map(fault -> fault.get("id").getAsString() + fault.get("stores"))
        .contains("failover[\"Near\",\"Far\"]", "network[\"Far\"]");
  }

  @Test
  void keepsTheMembersOfTheReleasedJson() throws IOException {
    report(store("A", PASSED, "")).writeTo(directory);

    assertThat(json().keySet()).contains("version", "made", "machine", "passed", "stores");
    assertThat(json().getAsJsonArray("stores").get(0).getAsJsonObject().keySet())
        .contains("label", "address", "leaseMillis", "guarantees", "measurements")
        .contains("problems", "rules", "cleanUp");
  }

  @Test
  void shortensAListOfHostsExceptInJson() throws IOException {
    String address = "zookeeper://a:1,b:2,c:3/app";
    report(
            new StoreReport(
                "Z",
                address,
                Server.of("zookeeper", Optional.empty()),
                Duration.ofSeconds(2),
                Set.of(),
                List.of(),
                Map.of(),
                "",
                List.of(),
                ""))
        .writeTo(directory);

    assertThat(read("md")).contains("//a:1,.../app (3 hosts) |", "Z gave no version: no server");
    assertThat(read("json")).contains(address);
  }

  @Test
  void aWaiverOrARuleNotRunIsNoFailure() {
    assertThat(report(store("A", WAIVED, "x"), store("B", NOT_RUN, "y")).passed()).isTrue();
  }

  @Test
  void aRulePassesOnlyIfAllItsChecksDo() {
    assertThat(finding("", PASSED, PASSED).status()).isEqualTo("passed");
    assertThat(finding("", PASSED, NOT_RUN).status()).isEqualTo("partly run");
    assertThat(finding("", NOT_RUN).status()).isEqualTo("not run");
    assertThat(finding("").status()).isEqualTo("not run");
    assertThat(finding("", PASSED, NOT_RUN, WAIVED).status()).isEqualTo("partly waived");
    assertThat(finding("", PASSED, NOT_RUN, WAIVED).tally()).isEqualTo("1 of 3 passed");
    assertThat(finding("", Verdict.values()).status()).isEqualTo("failed");
  }

  @Test
  void hidesTheUrlsPasswordsInADriversMessage() {
    String url = "jdbc:postgresql://me:p%40ss@db/app?sslPassword=k3y&password=s3cret";

    assertThat(new Sandbox(url, Duration.ofSeconds(1)).redact(url + " p@ss k3y s3cret"))
        .isEqualTo("jdbc:postgresql://db/app *** *** ***");
  }

  @Test
  void keepsTextAsText() throws IOException {
    Report report = report(store(HOSTILE, FAILED, HOSTILE));
    report.writeTo(directory);

    assertThat(read("html"))
        .contains("&lt;script&gt;x&lt;/script&gt; | [a](http://b) *c* &amp;lt;")
        .doesNotContain("<script", "\u001b");
    assertThat(read("md"))
        .contains("\\<script\\>x\\</script\\> \\| \\[a\\](http\\://b) \\*c\\* \\&lt;")
        .doesNotContain("<script>", "\u001b");
    assertThat(report.summary()).doesNotContain("\u001b");
    JsonObject store = json().getAsJsonArray("stores").get(0).getAsJsonObject();
    JsonObject check = rule(store).getAsJsonArray("checks").get(0).getAsJsonObject();
    assertThat(check.get("reason").getAsString()).isEqualTo(HOSTILE);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {"0.04567|0.0457 ms", "12.345|12.3 ms", "999.9|1,000 ms", "1234567|1,230,000 ms"})
  void roundsToThreeDigits(double value, String shown) {
    assertThat(Metric.LATENCY.format(value)).isEqualTo(shown);
  }

  @Test
  void givesAPercentileOnlyWhereThereAreSamplesEnough() {
    List<Long> nanos = IntStream.rangeClosed(1, 200).mapToObj(i -> i * 1_000_000L).toList();

    assertThat(Figure.medianMillis(nanos).p99()).hasValue(198);
    assertThat(Figure.medianMillis(nanos.subList(0, 99)).value()).isEqualTo(50);
    assertThat(Figure.medianMillis(nanos.subList(0, 99)).p99()).isEmpty();
  }

  private static Report report(StoreReport... stores) {
    return new Report(new Content(Instant.EPOCH, "a machine", "", List.of(stores)));
  }

  private static StoreReport store(String label, Verdict verdict, String reason) {
    return new StoreReport(
        label,
        "memory:" + label,
        Server.of("memory", Optional.of(label)),
        Duration.ofSeconds(2),
        Set.of(NO_EVICTION),
        List.of(finding(reason, verdict)),
        Map.of(Metric.LATENCY, Figure.of(2, 10)),
        reason,
        List.of(),
        "nothing is left");
  }

  private static StoreReport store(
      String label, String scheme, double latencyMillis, Guarantee... declared) {
    return new StoreReport(
        label,
        scheme + "://server",
        Server.of(scheme, Optional.of(label + " 1.0")),
        Duration.ofSeconds(2),
        Set.of(declared),
        List.of(finding("", PASSED)),
        Map.of(Metric.LATENCY, Figure.of(latencyMillis, 10)),
        "",
        List.of(),
        "nothing is left");
  }

  private static Finding finding(String reason, Verdict... verdicts) {
    return new Finding(
        Rule.EXCLUSION,
        Stream.of(verdicts)
            .map(each -> new Finding.Check("1.1a", "a race", each, reason))
            .toList());
  }

  private String read(String extension) throws IOException {
    return Files.readString(directory.resolve("report." + extension));
  }

  private JsonObject json() throws IOException {
    return JsonParser.parseString(read("json")).getAsJsonObject();
  }

  private static JsonObject rule(JsonObject store) {
    return store.getAsJsonArray("rules").get(0).getAsJsonObject();
  }
}
