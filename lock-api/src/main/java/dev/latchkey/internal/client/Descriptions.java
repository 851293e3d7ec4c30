package dev.latchkey.internal.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.InetAddress;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.net.UnknownHostException;
import java.util.Arrays;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * Writes and reads the text that says who made a request. It is part of the stored format: fields
 * as in a URL's query, {@code host=web-1&pid=7&thread=main&since=1700000000000}, and optionally
 * {@code owner} and {@code token}. A reader ignores the fields that it does not know.
 */
public final class Descriptions {
  public static final String HOST = "host";
  public static final String PID = "pid";
  public static final String OWNER = "owner";
  public static final String THREAD = "thread";
  public static final String SINCE = "since";
  public static final String TOKEN = "token";

  /** Three such texts, at up to nine bytes a character, fit the 2,000 that stores allow. */
  static final int MAX_TEXT_LENGTH = 64;

  private static final String PROCESS =
      field(HOST, hostName()) + "&" + PID + "=" + ProcessHandle.current().pid();

  private final String client;

  public Descriptions(String owner) {
    this.client = owner.isEmpty() ? PROCESS : PROCESS + "&" + field(OWNER, owner);
  }

  /** Describes a request made now. */
  public String of(String threadName) {
    return of(threadName, System.currentTimeMillis());
  }

  /** Describes a hold. */
  public String of(String threadName, long sinceMillis, long token) {
    return of(threadName, sinceMillis) + "&" + TOKEN + "=" + token;
  }

  private String of(String threadName, long sinceMillis) {
    return client + "&" + field(THREAD, threadName) + "&" + SINCE + "=" + sinceMillis;
  }

  /** Returns the fields of a stored description, or none if it is malformed. */
  public static Map<String, String> parse(String description) {
    try {
      return Arrays.stream(description.split("&"))
          .map(field -> field.split("=", 2))
          .filter(parts -> parts.length == 2)
          .collect(
              Collectors.toMap(
                  parts -> parts[0],
                  parts -> URLDecoder.decode(parts[1], UTF_8),
                  (first, repeat) -> first));
    } catch (IllegalArgumentException malformed) {
      return Map.of();
    }
  }

  private static String field(String name, String text) {
    return name
        + "="
        + URLEncoder.encode(text.substring(0, Math.min(text.length(), MAX_TEXT_LENGTH)), UTF_8);
  }

  private static String hostName() {
    try {
      return InetAddress.getLocalHost().getHostName();
    } catch (UnknownHostException e) {
      return "";
    }
  }
}
