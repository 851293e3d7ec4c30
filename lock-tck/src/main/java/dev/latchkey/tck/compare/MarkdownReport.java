package dev.latchkey.tck.compare;

import dev.latchkey.spi.Printable;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Writes a report as GitHub-flavoured Markdown. */
final class MarkdownReport {
  /** What would start markup, a cell, an entity, a formula, a mention or a bare link. */
  private static final Pattern ACTIVE =
      Pattern.compile("[\\\\`*_\\[\\]<>|&~$#@!]|:(?=//)|(?<=(?i:www))\\.");

  private final StringBuilder page = new StringBuilder();

  private MarkdownReport() {}

  static String render(Content content) {
    MarkdownReport report = new MarkdownReport();
    report.write(content);
    return report.page.toString().stripTrailing() + "\n";
  }

  private void write(Content content) {
    block("# " + Content.TITLE);
    block("**" + escape(content.verdict()) + "** " + escape(content.origin()));
    if (!content.passed()) {
      block("## Failures");
      list(content.failures());
    }
    content.opening().forEach(this::section);
    block("## Stores");
    table(content.servers());
    list(content.withoutVersion());
    block("## Measurements");
    block(Content.ABOUT_FIGURES);
    table(content.figures());
    list(Stream.of(Metric.values()).map(each -> each.title + ": " + each.method).toList());
    block("## Declared guarantees");
    block(Content.ABOUT_GUARANTEES);
    table(content.guarantees());
    block("## Rules");
    block(Content.ABOUT_RULES);
    table(content.tally());
    content.rules().forEach(this::table);
    if (!content.gaps().rows().isEmpty()) {
      block("## Checks waived or not run");
      block(Content.ABOUT_GAPS);
      table(content.gaps());
    }
    block("## Clean-up");
    list(content.cleanUp());
  }

  private void section(Section section) {
    block("## " + section.title());
    if (!section.about().isEmpty()) {
      block(escape(section.about()));
    }
    for (Section.Topic topic : section.topics()) {
      block("**" + escape(topic.title()) + "** (" + escape(topic.aside()) + ")");
      for (Section.Point point : topic.points()) {
        page.append("- ").append(escape(point.tag() + ": " + point.plain())).append('\n');
        // A setting is this report's own text, with no backtick.
        point.settings().forEach(setting -> page.append("  - `").append(setting).append("`\n"));
      }
      page.append('\n');
    }
  }

  private void table(Table table) {
    row(table.header().stream());
    page.append("|---".repeat(table.header().size())).append("|\n");
    table.rows().forEach(cells -> row(cells.stream().map(Table.Cell::plain)));
    page.append('\n');
  }

  private void row(Stream<String> cells) {
    page.append(cells.map(MarkdownReport::escape).collect(Collectors.joining(" | ", "| ", " |\n")));
  }

  private void list(List<String> items) {
    items.forEach(item -> page.append("- ").append(escape(item)).append('\n'));
    page.append(items.isEmpty() ? "" : "\n");
  }

  private void block(String markdown) {
    page.append(markdown).append("\n\n");
  }

  private static String escape(String text) {
    return ACTIVE.matcher(Printable.escape(text)).replaceAll("\\\\$0");
  }
}
