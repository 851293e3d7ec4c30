package dev.latchkey.jdbc.internal.pool;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.latchkey.spi.StoreUrl;
import java.net.URLDecoder;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.regex.Pattern;

/**
 * A URL for a driver, with the user and the passwords moved out of it, since drivers quote their
 * URL in errors and logs.
 */
record DriverUrl(String address, Map<String, String> credentials) {
  /** As H2, SQL Server and others write them. A value with braces or escapes stays in the URL. */
  private static final Pattern AFTER_SEMICOLON =
      Pattern.compile(";(user|password)=([^;{\\\\]*)(?=;|$)", Pattern.CASE_INSENSITIVE);

  private static final Set<String> SEMICOLON_SCHEMES =
      Set.of("jdbc:sqlserver", "jdbc:db2", "jdbc:h2", "jdbc:hsqldb", "jdbc:derby");

  static DriverUrl of(StoreUrl url) {
    Map<String, String> credentials = new HashMap<>();
    String[] parts = url.driverUrl().split("\\?", 2);
    String start =
        AFTER_SEMICOLON
            .matcher(parts[0].stripTrailing())
            .replaceAll(
                pair -> {
                  credentials.put(pair.group(1).toLowerCase(Locale.ROOT), pair.group(2));
                  return "";
                });
    StringJoiner options = new StringJoiner("&", "?", "").setEmptyValue("");
    for (String option : parts.length == 1 ? new String[0] : parts[1].split("&", -1)) {
      String[] pair = option.split("=", 2);
      String name = pair[0].strip();
      String lowerCase = name.toLowerCase(Locale.ROOT);
      if (pair.length == 2 && (lowerCase.equals("user") || lowerCase.equals("password"))) {
        credentials.put(lowerCase, decode(url, pair[1]));
      } else if (pair.length == 2 && lowerCase.endsWith("password")) {
        credentials.put(name, decode(url, pair[1]));
      } else {
        options.add(option);
      }
    }
    // These drivers take nothing after a ?, so it may be the rest of a password.
    if (options.length() > 0 && SEMICOLON_SCHEMES.contains(url.scheme())) {
      throw new IllegalArgumentException(
          "After the ? of this URL, give only user, password and Latchkey's options. Put the"
              + " driver's before it, and a password that has a ? in passwordEnv or passwordFile");
    }
    return new DriverUrl(start.replaceFirst("(//[^/]*/[^/;]+)/+$", "$1") + options, credentials);
  }

  /** Returns whether the URL has an option, which then wins over Latchkey's default. */
  boolean sets(String option) {
    return Pattern.compile("(?i)[?&;:]" + Pattern.quote(option) + "=").matcher(address).find();
  }

  /** Reads a value as the driver would have: MariaDB's decodes nothing. */
  private static String decode(StoreUrl url, String value) {
    try {
      return url.scheme().equals("jdbc:mariadb") ? value : URLDecoder.decode(value, UTF_8);
    } catch (IllegalArgumentException quotesTheInput) {
      throw new IllegalArgumentException(
          "A user or password in the URL has a % that starts no escape; write it as %25");
    }
  }
}
