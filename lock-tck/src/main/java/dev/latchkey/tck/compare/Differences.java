package dev.latchkey.tck.compare;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import dev.latchkey.Guarantee;
import dev.latchkey.tck.compare.Section.Point;
import dev.latchkey.tck.compare.Section.Topic;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.stream.Stream;

/** What tells some stores apart, and what none of them has. */
record Differences(List<StoreReport> stores) {
  private static final String DECLARED =
      "Guarantees are what each provider declares for its store as it is configured.";

  /** Returns the guarantees that some of the stores declare, and some do not. */
  List<Guarantee> guarantees() {
    return Stream.of(Guarantee.values())
        .filter(guarantee -> !with(guarantee).isEmpty() && !without(guarantee).isEmpty())
        .toList();
  }

  List<Spread> spreads() {
    return Stream.of(Metric.values())
        .flatMap(metric -> Spread.of(metric, stores).stream())
        .toList();
  }

  List<StoreReport> with(Guarantee guarantee) {
    return stores.stream().filter(store -> store.declares(guarantee)).toList();
  }

  List<StoreReport> without(Guarantee guarantee) {
    return stores.stream().filter(store -> !store.declares(guarantee)).toList();
  }

  List<Section> sections() {
    List<Section> sections = new ArrayList<>();
    if (stores.size() > 1) {
      sections.add(between());
    }
    List<Topic> lacking =
        Stream.of(Guarantee.values())
            .filter(guarantee -> with(guarantee).isEmpty())
            .map(this::topic)
            .toList();
    if (!lacking.isEmpty()) {
      sections.add(
          stores.size() > 1
              ? new Section("What every store lacks", "", lacking)
              : new Section("What this store lacks", DECLARED, lacking));
    }
    return sections;
  }

  private Section between() {
    List<Topic> topics = new ArrayList<>(guarantees().stream().map(this::topic).toList());
    List<Spread> spreads = spreads();
    if (!spreads.isEmpty()) {
      topics.add(new Topic("Speed", "as measured", spreads.stream().map(this::point).toList()));
    }
    String about =
        (guarantees().isEmpty() ? "The stores declare the same guarantees." : DECLARED)
            + (spreads.isEmpty()
                ? " No measurement differs by a factor of %s or more."
                : " A measurement is listed if it differs by a factor of %s or more.");
    return new Section("What differs", about.formatted(Spread.TELLING_RATIO), topics);
  }

  private Topic topic(Guarantee guarantee) {
    List<Point> points = new ArrayList<>();
    if (!with(guarantee).isEmpty()) {
      points.add(new Point("yes", StoreReport.labels(with(guarantee)), ""));
    }
    without(guarantee).stream()
        .collect(groupingBy(store -> store.remedy(guarantee), LinkedHashMap::new, toList()))
        .forEach(
            (remedy, alike) ->
                points.add(
                    new Point("no", StoreReport.labels(alike), remedy.text(), remedy.settings())));
    return new Topic(Content.meaning(guarantee), guarantee.name(), points);
  }

  private Point point(Spread spread) {
    String ratio = BigDecimal.valueOf(spread.ratio()).round(new MathContext(2)).toPlainString();
    return new Point(
        ratio + "x",
        spread.metric().title,
        "From %s on %s to %s on %s.%s"
            .formatted(
                spread.figureOf(spread.best()),
                spread.best().label(),
                spread.figureOf(spread.worst()),
                spread.worst().label(),
                remark(spread)));
  }

  /** Names a difference in guarantees or settings that bears on the figure. */
  private static String remark(Spread spread) {
    StoreReport best = spread.best();
    StoreReport worst = spread.worst();
    if (spread.metric() == Metric.RECOVERY) {
      return " A shorter lease shortens it, as far as the store allows.";
    } else if (spread.metric() == Metric.HAND_OFF
        && best.declares(Guarantee.WAKES_WAITERS)
        && !worst.declares(Guarantee.WAKES_WAITERS)) {
      return " Waiters on " + worst.label() + " poll.";
    } else if (spread.metric() == Metric.LATENCY
        && !best.declares(Guarantee.SURVIVES_RESTART)
        && worst.declares(Guarantee.SURVIVES_RESTART)) {
      return " Of the two, only " + worst.label() + " promises that each hold is on disk.";
    }
    return "";
  }
}
