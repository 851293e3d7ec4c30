package dev.latchkey.cli.internal.compare;

import dev.latchkey.spi.Printable;
import dev.latchkey.tck.compare.Comparison;
import java.io.PrintWriter;

/** Shows how far a comparison is: as a bar on a terminal, and as a few lines a store in a log. */
final class CompareProgress implements Comparison.Progress, AutoCloseable {
  private static final int BAR_WIDTH = 20;

  /** A line that wraps cannot be redrawn. */
  private static final int LINE_WIDTH = 79;

  private static final String ERASE_LINE = "\r\u001b[K";
  private static final int LINES_IN_A_LOG = 5;

  private final PrintWriter err;
  private final boolean live;
  private String logged = "";

  CompareProgress(PrintWriter err, boolean live) {
    this.err = err;
    this.live = live;
  }

  @SuppressWarnings("SystemConsoleNull")
  static boolean isLive() {
    // Otherwise JDK 22 to 24 have a console even when the output goes to a file.
    System.setProperty("jdk.console", "java.base");
    return System.console() != null && !"dumb".equals(System.getenv("TERM"));
  }

  @Override
  public void update(String store, int done, int total, String step) {
    int filled = BAR_WIDTH * done / total;
    String bar = "#".repeat(filled) + "-".repeat(BAR_WIDTH - filled);
    String line = Printable.escape("%s [%s] %s/%s %s".formatted(store, bar, done, total, step));
    String stage = store + " " + LINES_IN_A_LOG * done / total;
    if (live) {
      err.print(ERASE_LINE + line.substring(0, Math.min(line.length(), LINE_WIDTH)));
      err.print(done == total ? "\n" : "");
      err.flush();
    } else if (!stage.equals(logged)) {
      logged = stage;
      err.println(line);
    }
  }

  @Override
  public void close() {
    if (live) {
      err.print(ERASE_LINE);
      err.flush();
    }
  }
}
