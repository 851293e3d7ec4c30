package dev.latchkey.cli.internal.admin;

import com.google.gson.Gson;
import com.google.gson.GsonBuilder;
import dev.latchkey.internal.view.Fields;
import dev.latchkey.spi.Printable;
import java.io.PrintWriter;
import java.util.Iterator;
import java.util.function.Function;

/** The output of {@code --json}. */
final class Json {
  private static final Gson GSON =
      new GsonBuilder().serializeNulls().disableHtmlEscaping().create();

  private Json() {}

  static void print(Fields object, PrintWriter out) {
    out.println(line(object));
  }

  /** Prints an array with an element on each line, as the elements come. */
  static <T> void printArray(Iterator<T> elements, Function<T, Fields> describe, PrintWriter out) {
    // A store that fails at once leaves no half of an array.
    boolean hasMore = elements.hasNext();
    out.println("[");
    while (hasMore) {
      String line = line(describe.apply(elements.next()));
      hasMore = elements.hasNext();
      out.println(line + (hasMore ? "," : ""));
    }
    out.println("]");
  }

  /**
   * JSON lets DEL, C1 controls and bidirectional marks through raw. Java's escapes are JSON's too.
   */
  private static String line(Fields object) {
    return Printable.escape(GSON.toJson(object.toMap()));
  }
}
