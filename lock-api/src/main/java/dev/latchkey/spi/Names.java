package dev.latchkey.spi;

/** The one definition of a legal lock name. */
public final class Names {
  /** The longest name that a user may give, in UTF-8 bytes. */
  public static final int MAX_BYTES = 512;

  private Names() {}

  /**
   * Returns the name if it is well-formed Unicode of 1 to {@value #MAX_BYTES} UTF-8 bytes.
   *
   * @throws IllegalArgumentException otherwise
   */
  public static String check(String name) {
    return check(name, MAX_BYTES);
  }

  /** Like {@link #check(String)}, with another limit. */
  public static String check(String name, int maxBytes) {
    if (name.isEmpty()) {
      throw new IllegalArgumentException("A lock name must not be empty");
    }
    int bytes = 0;
    int index = 0;
    while (index < name.length() && bytes <= maxBytes) {
      int codePoint = name.codePointAt(index);
      if (codePoint >= Character.MIN_SURROGATE && codePoint <= Character.MAX_SURROGATE) {
        throw new IllegalArgumentException(
            "A lock name must be well-formed Unicode, but has a lone surrogate at index " + index);
      }
      bytes += codePoint < 0x80 ? 1 : codePoint < 0x800 ? 2 : codePoint < 0x10000 ? 3 : 4;
      index += Character.charCount(codePoint);
    }
    if (bytes > maxBytes) {
      throw new IllegalArgumentException(
          "A lock name must be at most "
              + maxBytes
              + " UTF-8 bytes, but this one is longer: "
              + Printable.quote(name.substring(0, Math.min(40, index)) + "..."));
    }
    return name;
  }
}
