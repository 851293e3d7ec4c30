package dev.latchkey.bench.speed;

import dev.latchkey.bench.measure.Figures;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.BiFunction;

/** The speed results as SVG: a panel of bars for each store and workload, each on its own scale. */
public final class SpeedChart {
  private record Series(
      String title, String colour, BiFunction<SpeedResult, Workload, Optional<Score>> score) {}

  private static final List<Series> SERIES =
      List.of(
          new Series("Latchkey", "#0969da", SpeedResult::latchkey),
          new Series("Best peer", "#e16f24", SpeedResult::bestPeer),
          new Series("Floor", "#afb8c1", SpeedResult::floor));
  private static final int MARGIN = 12;
  private static final int LEFT = 100;
  private static final int TOP = 68;
  private static final int PANEL_WIDTH = 140;
  private static final int PANEL_HEIGHT = 66;
  private static final int LONGEST_BAR = 78;
  private static final int BAR_HEIGHT = 13;
  private static final int BAR_PITCH = 16;
  private static final int WIDTH = LEFT + PANEL_WIDTH * Workload.DEFAULTS.size();

  private final StringBuilder shapes = new StringBuilder();

  private SpeedChart() {}

  /** Returns the whole SVG document. */
  public static String svg(List<SpeedResult> results) {
    var chart = new SpeedChart();
    chart.drawHeadings();
    for (int row = 0; row < results.size(); row++) {
      chart.drawStore(results.get(row), TOP + row * PANEL_HEIGHT);
    }
    return String.format(
        Locale.ROOT,
        """
        <svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 %1$d %2$d" width="%1$d" height="%2$d"
            font-family="sans-serif" font-size="12" fill="#1f2328">
        <title>Locks per second, by store and workload</title>
        <rect width="100%%" height="100%%" fill="#ffffff"/>
        %3$s</svg>
        """,
        WIDTH,
        TOP + results.size() * PANEL_HEIGHT,
        chart.shapes);
  }

  private void drawHeadings() {
    text(MARGIN, 22, "bold", "Locks per second. Longer is better; each panel has its own scale.");
    for (int i = 0; i < SERIES.size(); i++) {
      int x = WIDTH - (SERIES.size() - i) * 95;
      box(x, 11, BAR_HEIGHT, BAR_HEIGHT, SERIES.get(i).colour());
      text(x + BAR_HEIGHT + 5, 22, "normal", SERIES.get(i).title());
    }
    int x = LEFT;
    for (Workload workload : Workload.DEFAULTS) {
      text(x, TOP - 17, "bold", workload.toString());
      x += PANEL_WIDTH;
    }
  }

  private void drawStore(SpeedResult result, int y) {
    box(MARGIN, y - 10, WIDTH - 2 * MARGIN, 1, "#d8dee4");
    text(MARGIN, y + BAR_PITCH + 11, "bold", result.store.title());
    int x = LEFT;
    for (Workload workload : Workload.DEFAULTS) {
      drawPanel(
          SERIES.stream().map(series -> series.score().apply(result, workload)).toList(), x, y);
      x += PANEL_WIDTH;
    }
  }

  private void drawPanel(List<Optional<Score>> scores, int x, int y) {
    double highest =
        scores.stream()
            .flatMap(Optional::stream)
            .mapToDouble(Score::perSecond)
            .reduce(1, Math::max);
    for (int i = 0; i < scores.size(); i++) {
      if (scores.get(i).isPresent()) {
        double perSecond = scores.get(i).get().perSecond();
        int length = (int) Math.ceil(LONGEST_BAR * perSecond / highest);
        int top = y + i * BAR_PITCH;
        box(x, top, length, BAR_HEIGHT, SERIES.get(i).colour());
        text(x + length + 4, top + 11, "normal", Figures.rounded(perSecond));
      }
    }
  }

  private void box(int x, int y, int width, int height, String colour) {
    shapes.append(
        "<rect x=\"%s\" y=\"%s\" width=\"%s\" height=\"%s\" fill=\"%s\"/>\n"
            .formatted(x, y, width, height, colour));
  }

  private void text(int x, int y, String weight, String words) {
    shapes.append(
        "<text x=\"%s\" y=\"%s\" font-weight=\"%s\">%s</text>\n".formatted(x, y, weight, words));
  }
}
