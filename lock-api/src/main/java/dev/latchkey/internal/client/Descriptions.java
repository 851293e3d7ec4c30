package dev.latchkey.internal.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.InetAddress;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.net.UnknownHostException;
import java.util.Arrays;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Writes and reads the text that says who made a request. It is part of the stored format: fields
 * as in a URL's query, {@code host=web-1&pid=7&thread=main&since=1700000000000}, and optionally
 * {@code owner}, {@code token}, {@code behind}, {@code at}, {@code retain} and those of a {@link
 * WaitNote}. A reader ignores the fields that it does not know.
 */
public final class Descriptions {
  public static final String HOST = "host";
  public static final String PID = "pid";
  public static final String OWNER = "owner";
  public static final String THREAD = "thread";
  public static final String SINCE = "since";
  public static final String TOKEN = "token";
  public static final String BEHIND = "behind";
  public static final String PLACE = "at";
  public static final String RETAIN = "retain";

  /** The value of {@link #RETAIN} once a grant is retained. Before that it is {@code may}. */
  public static final String RETAINED = "now";

  /** Three such texts, at up to nine bytes a character, fit the 2,000 that stores allow. */
  static final int MAX_TEXT_LENGTH = 64;

  /** Leaves room for {@link #withRetain}. */
  private static final int MAX_LENGTH = 2_000 - 11;

  /** A place has several frames, and so may be this many times as long as another text. */
  private static final int PLACE_FACTOR = 5;

  private static final String HOST_NAME = hostName();
  private static final long PROCESS_ID = ProcessHandle.current().pid();

  /**
   * What there is to say of a request.
   *
   * @param token the holder's, or zero while it waits
   * @param behind how many more local calls wait behind it
   * @param place where in the code it was made, if that has been looked for
   * @param note what the holder's thread waits for, if anything
   */
  public record Details(
      String threadName,
      long sinceMillis,
      long token,
      int behind,
      @Nullable String place,
      @Nullable WaitNote note) {}

  private final String owner;
  private final String client;

  public Descriptions(String owner) {
    this.owner = owner;
    this.client = client(MAX_TEXT_LENGTH);
  }

  /** Describes a request made now. */
  public String of(String threadName) {
    return of(new Details(threadName, System.currentTimeMillis(), 0, 0, null, null));
  }

  /** Describes a request, with its texts cut as short as they must be for all fields to fit. */
  public String of(Details details) {
    String description = of(client, details, MAX_TEXT_LENGTH);
    for (int length = MAX_TEXT_LENGTH * 3 / 4;
        description.length() > MAX_LENGTH && length > 0;
        length = length * 3 / 4) {
      description = of(client(length), details, length);
    }
    return description;
  }

  /** Marks the description of a request whose grant may be retained. Stores look for this field. */
  public static String withRetain(String description, boolean isRetained) {
    return description + "&" + RETAIN + "=" + (isRetained ? RETAINED : "may");
  }

  private static String of(String client, Details details, int textLength) {
    String thread = field(THREAD, details.threadName, textLength);
    String text = client + "&" + thread + "&" + SINCE + "=" + details.sinceMillis;
    if (details.token != 0) {
      text += "&" + TOKEN + "=" + details.token;
    }
    if (details.behind != 0) {
      text += "&" + BEHIND + "=" + details.behind;
    }
    if (details.place != null) {
      text += "&" + field(PLACE, details.place, PLACE_FACTOR * textLength);
    }
    return details.note == null ? text : text + details.note.encode(PLACE_FACTOR * textLength);
  }

  private String client(int textLength) {
    String process = field(HOST, HOST_NAME, textLength) + "&" + PID + "=" + PROCESS_ID;
    return owner.isEmpty() ? process : process + "&" + field(OWNER, owner, textLength);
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

  static String field(String name, String text, int maxLength) {
    return name
        + "="
        + URLEncoder.encode(text.substring(0, Math.min(text.length(), maxLength)), UTF_8);
  }

  private static String hostName() {
    try {
      return InetAddress.getLocalHost().getHostName();
    } catch (UnknownHostException e) {
      return "";
    }
  }
}
