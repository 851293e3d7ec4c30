package dev.latchkey.cli.internal.admin;

import dev.latchkey.spi.Printable;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/**
 * Prints rows of untrusted text in columns. It holds back one page of rows to measure them, so a
 * table of any length takes constant memory, and a later page may widen a column.
 */
final class Table implements AutoCloseable {
  private static final int PAGE_ROWS = 1_000;
  private static final int GAP = 2;

  private final PrintWriter out;
  private final int[] widths;
  private final List<List<String>> page = new ArrayList<>();

  Table(PrintWriter out, String... headings) {
    this.out = out;
    this.widths = new int[headings.length];
    add(headings);
  }

  void add(String... cells) {
    List<String> row = Stream.of(cells).map(Printable::escape).toList();
    Arrays.setAll(widths, column -> Math.max(widths[column], row.get(column).length()));
    page.add(row);
    if (page.size() == PAGE_ROWS) {
      printPage();
    }
  }

  @Override
  public void close() {
    printPage();
  }

  private void printPage() {
    var text = new StringBuilder();
    int last = widths.length - 1;
    for (List<String> row : page) {
      for (int column = 0; column < last; column++) {
        String cell = row.get(column);
        text.append(cell).append(" ".repeat(widths[column] - cell.length() + GAP));
      }
      text.append(row.get(last)).append('\n');
    }
    page.clear();
    out.print(text);
    out.flush();
  }
}
