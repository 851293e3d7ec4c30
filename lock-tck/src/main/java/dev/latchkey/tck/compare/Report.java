package dev.latchkey.tck.compare;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** The result of a {@link Comparison}. No form of it shows a password. */
public final class Report {
  private final Content content;

  Report(Content content) {
    this.content = content;
  }

  /** Returns whether no rule and no measurement failed on any store. */
  public boolean passed() {
    return content.passed();
  }

  /** Returns the gist for a terminal: what differs, what was not tested, and the results. */
  public String summary() {
    return TextReport.render(content);
  }

  /** Writes {@code report.html}, {@code report.md} and {@code report.json}, replacing any. */
  public void writeTo(Path directory) throws IOException {
    Files.createDirectories(directory);
    Files.writeString(directory.resolve("report.html"), HtmlReport.render(content));
    Files.writeString(directory.resolve("report.md"), MarkdownReport.render(content));
    // A message may quote a malformed name, which writeString would refuse.
    Files.write(directory.resolve("report.json"), JsonReport.render(content).getBytes(UTF_8));
  }
}
