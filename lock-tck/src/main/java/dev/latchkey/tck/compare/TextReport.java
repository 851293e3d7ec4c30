package dev.latchkey.tck.compare;

import dev.latchkey.spi.Printable;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Writes the gist of a report for a terminal. The verdict comes last, where the eye rests. */
final class TextReport {
  private static final int WIDTH = 79;

  private final List<String> lines = new ArrayList<>();

  private TextReport() {}

  static String render(Content content) {
    TextReport report = new TextReport();
    report.write(content);
    return report.lines.stream().map(Printable::escape).collect(Collectors.joining("\n", "", "\n"));
  }

  private void write(Content content) {
    content.opening().forEach(this::section);
    table(content.servers());
    table(content.figures());
    table(content.tally());
    wrap("", content.origin());
    lines.addAll(content.withoutVersion());
    lines.addAll(content.cleanUp());
    lines.addAll(content.failures());
    lines.add(content.verdict());
  }

  private void section(Section section) {
    lines.add(section.title());
    lines.add("-".repeat(section.title().length()));
    if (!section.about().isEmpty()) {
      wrap("", section.about());
      lines.add("");
    }
    for (Section.Topic topic : section.topics()) {
      wrap("", topic.title() + " (" + topic.aside() + ")");
      int width = topic.points().stream().mapToInt(point -> point.tag().length()).max().orElse(1);
      for (Section.Point point : topic.points()) {
        String prefix = ("  %-" + width + "s  ").formatted(point.tag());
        wrap(prefix, point.plain());
        point.settings().forEach(setting -> lines.add(" ".repeat(prefix.length() + 2) + setting));
      }
      lines.add("");
    }
  }

  /** Adds text after a prefix, and indents its further lines to match. */
  private void wrap(String prefix, String text) {
    StringBuilder line = new StringBuilder(prefix);
    for (String word : text.split(" ", -1)) {
      if (line.length() > prefix.length() && line.length() + word.length() > WIDTH) {
        lines.add(line.toString().stripTrailing());
        line = new StringBuilder(" ".repeat(prefix.length()));
      }
      line.append(word).append(' ');
    }
    lines.add(line.toString().stripTrailing());
  }

  private void table(Table table) {
    List<List<String>> rows = new ArrayList<>(List.of(table.header()));
    table.rows().forEach(row -> rows.add(row.stream().map(Table.Cell::text).toList()));
    String layout =
        IntStream.range(0, table.header().size())
            .map(column -> rows.stream().mapToInt(row -> row.get(column).length()).max().orElse(1))
            .mapToObj(width -> "%-" + width + "s")
            .collect(Collectors.joining("  "));
    rows.forEach(row -> lines.add(layout.formatted(row.toArray()).stripTrailing()));
    lines.add("");
  }
}
