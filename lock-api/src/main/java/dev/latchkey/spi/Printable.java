package dev.latchkey.spi;

import java.util.HexFormat;

/** Makes users' text safe to show in a message, a log or a terminal. */
public final class Printable {
  /** Leaves room for the longest lock name. */
  private static final int MAX_QUOTED = 600;

  private Printable() {}

  /** Returns the text escaped and in single quotes, and cut short after 600 characters. */
  public static String quote(String text) {
    String shown = text.length() > MAX_QUOTED ? text.substring(0, MAX_QUOTED) + "..." : text;
    return "'" + escape(shown) + "'";
  }

  /** Returns the text with control, formatting and line-breaking characters as Java escapes. */
  public static String escape(String text) {
    StringBuilder safe = new StringBuilder(text.length());
    text.codePoints()
        .forEach(
            codePoint -> {
              for (char unit : Character.toChars(codePoint)) {
                safe.append(
                    isInvisible(codePoint) ? "\\u" + HexFormat.of().toHexDigits(unit) : unit);
              }
            });
    return safe.toString();
  }

  private static boolean isInvisible(int codePoint) {
    return switch (Character.getType(codePoint)) {
      case Character.CONTROL,
          Character.FORMAT,
          Character.SURROGATE,
          Character.LINE_SEPARATOR,
          Character.PARAGRAPH_SEPARATOR ->
          true;
      default -> false;
    };
  }
}
