package dev.latchkey.tck.compare;

import dev.latchkey.Guarantee;
import dev.latchkey.spi.Durations;
import dev.latchkey.tck.Rule;
import dev.latchkey.tck.Verdict;
import dev.latchkey.tck.compare.Finding.Check;
import dev.latchkey.tck.compare.Table.Cell;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What a report says, apart from how it looks.
 *
 * @param machine the client's machine, in words
 * @param selection the rules that were asked for; empty for all
 */
record Content(Instant made, String machine, String selection, List<StoreReport> stores) {
  static final String TITLE = "Lock stores compared";

  static final String ABOUT_FIGURES =
      "Short runs from one machine, one store at a time, with no faults. They include the network"
          + " and whatever else the machines were doing: compare them with each other, not with"
          + " figures from elsewhere.";

  static final String ABOUT_GUARANTEES =
      "What each provider declares for the store as it is configured. These are statements, not"
          + " results: this run never restarts or reconfigures a store.";

  static final String ABOUT_RULES =
      "The rules of the Latchkey specification, under faults on the client's side only. A rule has"
          + " one check or several, and has passed only if all have.";

  static final String ABOUT_GAPS =
      "A check is waived when the store does not declare the guarantee that it tests; the rule"
          + " still applies without that fault. It is not run when it needs a fault that this run"
          + " cannot cause. Neither counts as passed.";

  private static final List<Verdict> TALLIED =
      List.of(Verdict.PASSED, Verdict.WAIVED, Verdict.NOT_RUN, Verdict.FAILED);

  private static final Cell NO_VERSION = new Cell("no version", "no", "");

  String origin() {
    return "Run on "
        + made.truncatedTo(ChronoUnit.MINUTES).toString().replace('T', ' ').replace(":00Z", " UTC")
        + " from "
        + machine
        + "."
        + (selection.isEmpty() ? "" : " Only these rules were run: " + selection + ".");
  }

  boolean passed() {
    return stores.stream().allMatch(StoreReport::passed);
  }

  String verdict() {
    List<String> failed =
        stores.stream().filter(store -> !store.passed()).map(StoreReport::label).toList();
    return failed.isEmpty()
        ? "No rule failed on "
            + (stores.size() == 1 ? "this store." : "any store.")
            + " Crashes and failovers were not tested."
        : "There were failures on " + String.join(", ", failed) + ".";
  }

  List<String> failures() {
    List<String> failures = new ArrayList<>();
    for (StoreReport store : stores) {
      for (Finding finding : store.findings()) {
        for (Check check : finding.checks()) {
          if (check.verdict() == Verdict.FAILED) {
            failures.add(
                "%s, rule %s (%s), check %s: %s"
                    .formatted(
                        store.label(),
                        finding.rule().number(),
                        finding.rule().title(),
                        check.id(),
                        check.reason()));
          }
        }
      }
      store.problems().forEach(problem -> failures.add(store.label() + ": " + problem));
    }
    return failures;
  }

  /** Returns what a reader needs in order to choose, which every format puts first. */
  List<Section> opening() {
    List<Section> sections = new ArrayList<>(new Differences(stores).sections());
    sections.add(UntestedFault.section(stores));
    return sections;
  }

  Table servers() {
    return new Table(
        List.of("Store", "Server", "Address", "Lease"),
        stores.stream()
            .map(
                store ->
                    List.of(
                        Cell.of(store.label()),
                        store.server().version().map(Cell::of).orElse(NO_VERSION),
                        address(store.address()),
                        Cell.of(Durations.format(store.lease()))))
            .toList());
  }

  /** Says of each store that gave no version why it did not. */
  List<String> withoutVersion() {
    return stores.stream()
        .filter(store -> store.server().version().isEmpty())
        .map(store -> store.label() + " gave no version: " + store.server().whyNoVersion() + ".")
        .toList();
  }

  Table tally() {
    List<List<Cell>> rows = new ArrayList<>();
    for (StoreReport store : stores) {
      List<Cell> row = new ArrayList<>(List.of(Cell.of(store.label())));
      for (Verdict verdict : TALLIED) {
        long count = store.count(verdict);
        String style = count == 0 ? "no" : Finding.key(Finding.word(verdict));
        row.add(new Cell(Long.toString(count), style, ""));
      }
      rows.add(row);
    }
    return new Table(List.of("Store", "Checks passed", "Waived", "Not run", "Failed"), rows);
  }

  Table figures() {
    List<String> header = new ArrayList<>(List.of("Store"));
    Stream.of(Metric.values()).forEach(metric -> header.add(metric.title));
    List<List<Cell>> rows = new ArrayList<>();
    for (StoreReport store : stores) {
      List<Cell> row = new ArrayList<>(List.of(Cell.of(store.label())));
      for (Metric metric : Metric.values()) {
        Figure figure = store.figures().get(metric);
        row.add(
            figure == null
                ? new Cell("not measured", "no", "")
                : new Cell(metric.format(figure.value()), "", figure.tail(metric)));
      }
      rows.add(row);
    }
    return new Table(header, rows);
  }

  Table guarantees() {
    List<List<Cell>> rows = new ArrayList<>();
    for (Guarantee guarantee : Guarantee.values()) {
      rows.add(
          row(
              new Cell(meaning(guarantee), "", guarantee.name()),
              store ->
                  store.declares(guarantee)
                      ? new Cell("yes", "yes", "")
                      : new Cell("no", "no", "")));
    }
    return new Table(header("Guarantee"), rows);
  }

  /** Returns a table for each section of the rules that were run. */
  List<Table> rules() {
    Map<String, List<List<Cell>>> sections = new LinkedHashMap<>();
    for (Rule rule : rulesRun()) {
      sections
          .computeIfAbsent(rule.sectionTitle(), title -> new ArrayList<>())
          .add(
              row(Cell.of(rule.number() + " " + rule.title()), store -> cell(store.finding(rule))));
    }
    return sections.entrySet().stream()
        .map(section -> new Table(header(section.getKey()), section.getValue()))
        .toList();
  }

  /** Returns the checks that were waived or not run, each with the stores that share its reason. */
  Table gaps() {
    Map<Check, List<String>> storesByCheck = new LinkedHashMap<>();
    for (Rule rule : rulesRun()) {
      for (StoreReport store : stores) {
        for (Check check : store.finding(rule).checks()) {
          if (check.verdict() == Verdict.WAIVED || check.verdict() == Verdict.NOT_RUN) {
            storesByCheck.computeIfAbsent(check, unused -> new ArrayList<>()).add(store.label());
          }
        }
      }
    }
    return new Table(
        List.of("Check", "Result", "Why", "Stores"),
        storesByCheck.entrySet().stream()
            .sorted(Map.Entry.comparingByKey(Comparator.comparing(Check::id)))
            .map(gap -> gap(gap.getKey(), gap.getValue()))
            .toList());
  }

  /** Returns what was left behind, saying each thing once for all the stores that it is true of. */
  List<String> cleanUp() {
    return stores.stream()
        .collect(
            Collectors.groupingBy(
                StoreReport::cleanUp,
                LinkedHashMap::new,
                Collectors.mapping(StoreReport::label, Collectors.joining(", "))))
        .entrySet()
        .stream()
        .map(group -> group.getValue() + ": " + group.getKey())
        .toList();
  }

  private List<Rule> rulesRun() {
    return stores.stream()
        .flatMap(store -> store.findings().stream())
        .map(Finding::rule)
        .distinct()
        .sorted()
        .toList();
  }

  private List<Cell> gap(Check check, List<String> labels) {
    String result = Finding.word(check.verdict());
    return List.of(
        Cell.of(check.id() + " " + check.title()),
        new Cell(result, Finding.key(result), ""),
        Cell.of(check.reason()),
        Cell.of(labels.size() == stores.size() ? "all" : String.join(", ", labels)));
  }

  /** Shows the first of several hosts, since a whole list would crowd out the results. */
  private static Cell address(String url) {
    long hosts = url.chars().filter(letter -> letter == ',').count() + 1;
    return new Cell(
        url.replaceFirst(",[^/]*", ",..."), "address", hosts > 1 ? hosts + " hosts" : "");
  }

  private static Cell cell(Finding finding) {
    return new Cell(finding.status(), Finding.key(finding.status()), finding.tally());
  }

  private List<String> header(String first) {
    return Stream.concat(Stream.of(first), stores.stream().map(StoreReport::label)).toList();
  }

  private List<Cell> row(Cell first, Function<StoreReport, Cell> rest) {
    return Stream.concat(Stream.of(first), stores.stream().map(rest)).toList();
  }

  static String meaning(Guarantee guarantee) {
    return switch (guarantee) {
      case SURVIVES_RESTART -> "Holds survive a crash and restart";
      case SURVIVES_FAILOVER -> "Losing a node never yields two holders";
      case SURVIVES_CLOCK_JUMP -> "A jump of the store's clock ends no hold";
      case NO_EVICTION -> "Holds are never evicted";
      case TOKENS_SURVIVE_DATA_LOSS -> "Tokens keep rising after all data is lost";
      case WAKES_WAITERS -> "A release wakes the next waiter";
    };
  }
}
