package dev.latchkey.internal.support;

import dev.latchkey.spi.Printable;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.Properties;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/** Refuses a driver or a server that is too old, before it can fail in the middle of a hold. */
public final class Versions {
  private static final Pattern NUMBER = Pattern.compile("\\d{1,9}");

  private Versions() {}

  /**
   * Checks a driver by the version that Maven left in its jar. One whose packer has removed that
   * passes.
   *
   * @param artifact as {@code group:name}
   * @throws IllegalStateException naming both versions
   */
  public static void requireDriver(Class<?> inDriver, String artifact, String oldest) {
    String path = "/META-INF/maven/" + artifact.replace(':', '/') + "/pom.properties";
    try (InputStream file = inDriver.getResourceAsStream(path)) {
      if (file != null) {
        Properties properties = new Properties();
        properties.load(file);
        require(artifact, properties.getProperty("version", oldest), oldest);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Throws {@link IllegalStateException} if a version is older than {@code oldest}. */
  public static void require(String product, String found, String oldest) {
    if (isOlder(found, oldest)) {
      throw new IllegalStateException(
          "Latchkey needs %s %s or later, but this is %s"
              .formatted(product, oldest, Printable.escape(found)));
    }
  }

  /** Compares two versions by their numbers. */
  public static boolean isOlder(String found, String other) {
    return Arrays.compare(numbers(found), numbers(other)) < 0;
  }

  private static int[] numbers(String version) {
    return NUMBER
        .matcher(version)
        .results()
        .map(MatchResult::group)
        .mapToInt(Integer::parseInt)
        .toArray();
  }
}
