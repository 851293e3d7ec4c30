package dev.latchkey.tck.compare;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.latchkey.spi.Printable;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;

/** Writes a report as one page that needs no network and has no script. */
final class HtmlReport {
  private final StringBuilder page = new StringBuilder();

  private HtmlReport() {}

  static String render(Content content) {
    HtmlReport report = new HtmlReport();
    report.write(content);
    return report.page.toString();
  }

  static String escape(String text) {
    return Printable.escape(text)
        .replace("&", "&amp;")
        .replace("<", "&lt;")
        .replace(">", "&gt;")
        .replace("\"", "&quot;");
  }

  private void write(Content content) {
    page.append(
        """
        <!DOCTYPE html>
        <html lang="en">
        <head>
        <meta charset="utf-8">
        <meta name="viewport" content="width=device-width, initial-scale=1">
        <meta http-equiv="Content-Security-Policy"
              content="default-src 'none'; style-src 'unsafe-inline'">
        <title>%s</title>
        <style>
        %s</style>
        </head>
        <body>
        """
            .formatted(Content.TITLE, styleSheet()));
    element("p", "brand", "Latchkey");
    element("h1", "", Content.TITLE);
    element("p", "about", content.origin());
    element("p", content.passed() ? "verdict passed" : "verdict failed", content.verdict());
    if (!content.passed()) {
      element("h2", "", "Failures");
      list(content.failures());
    }
    content.opening().forEach(this::section);
    element("h2", "", "Stores");
    table("servers", content.servers());
    content.withoutVersion().forEach(why -> element("p", "about", why));
    section("Measurements", Content.ABOUT_FIGURES);
    page.append("<div class=\"charts\">\n");
    for (Metric metric : Metric.values()) {
      page.append("<figure>\n");
      element("h3", "", metric.title);
      element("p", "direction", metric.direction());
      page.append(BarChart.render(metric, content.stores()));
      element("figcaption", "", metric.method);
      page.append("</figure>\n");
    }
    page.append("</div>\n");
    section("Declared guarantees", Content.ABOUT_GUARANTEES);
    table("matrix", content.guarantees());
    section("Rules", Content.ABOUT_RULES);
    table("tally", content.tally());
    content.rules().forEach(section -> table("matrix", section));
    if (!content.gaps().rows().isEmpty()) {
      section("Checks waived or not run", Content.ABOUT_GAPS);
      table("gaps", content.gaps());
    }
    element("h2", "", "Clean-up");
    list(content.cleanUp());
    page.append("</body>\n</html>\n");
  }

  private void section(String title, String about) {
    element("h2", "", title);
    element("p", "about", about);
  }

  private void section(Section section) {
    section(section.title(), section.about());
    for (Section.Topic topic : section.topics()) {
      page.append("<div class=\"topic\">\n<div>")
          .append(tag("h3", "", topic.title()))
          .append(tag("small", "", topic.aside()))
          .append("</div>\n<dl>\n");
      for (Section.Point point : topic.points()) {
        String style = point.tag().matches("[a-z ]+") ? Finding.key(point.tag()) : "ratio";
        page.append("<dt>")
            .append(tag("span", style, point.tag()))
            .append("</dt><dd>")
            .append(tag("b", "", point.subject()))
            .append(point.text().isEmpty() ? "" : tag("span", "", point.text()));
        point.settings().forEach(setting -> page.append(tag("code", "", setting)).append(' '));
        page.append("</dd>\n");
      }
      page.append("</dl>\n</div>\n");
    }
  }

  private void table(String style, Table table) {
    page.append("<div class=\"table ").append(style).append("\"><table>\n<thead><tr>");
    table.header().forEach(title -> page.append(tag("th", "", title)));
    page.append("</tr></thead>\n<tbody>\n");
    for (List<Table.Cell> row : table.rows()) {
      page.append("<tr>");
      for (Table.Cell cell : row) {
        page.append("<td>")
            .append(cell.style().isEmpty() ? escape(cell.text()) : badge(cell))
            .append(cell.aside().isEmpty() ? "" : tag("small", "", cell.aside()))
            .append("</td>");
      }
      page.append("</tr>\n");
    }
    page.append("</tbody>\n</table></div>\n");
  }

  private static String badge(Table.Cell cell) {
    return tag("span", cell.style(), cell.text());
  }

  private void list(List<String> items) {
    page.append("<ul>\n");
    items.forEach(item -> element("li", "", item));
    page.append("</ul>\n");
  }

  private void element(String name, String style, String text) {
    page.append(tag(name, style, text)).append('\n');
  }

  private static String tag(String name, String style, String text) {
    String attribute = style.isEmpty() ? "" : " class=\"" + style + "\"";
    return "<" + name + attribute + ">" + escape(text) + "</" + name + ">";
  }

  private static String styleSheet() {
    try (InputStream css = requireNonNull(HtmlReport.class.getResourceAsStream("report.css"))) {
      return new String(css.readAllBytes(), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
