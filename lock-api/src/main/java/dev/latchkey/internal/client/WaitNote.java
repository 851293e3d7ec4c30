package dev.latchkey.internal.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.latchkey.LockMode;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/**
 * What a waiting thread adds to the descriptions of its holds. It is part of the stored format.
 *
 * @param id stands for one wait with one set of holds, and is never used again
 * @param wanted the names of which any one would end the wait
 * @param readerId the id of the waiting request if it is shared, and otherwise empty
 * @param place where in the code the thread waits, or empty
 * @param mayBreak whether this wait may be failed to break a deadlock
 * @param vouchesFor the id of the deadlock in which its client has found it, or empty
 */
public record WaitNote(
    String id,
    LockSpec wanted,
    String readerId,
    long sinceMillis,
    String place,
    boolean mayBreak,
    String vouchesFor) {
  private static final String ID = "wait";
  private static final String NAMES = "waitFor";
  private static final String PERMITS = "waitPermits";
  private static final String READER = "waitReader";
  private static final String SINCE = "waitSince";
  private static final String PLACE = "waitAt";
  private static final String MAY_BREAK = "waitBreaks";
  private static final String VOUCHES_FOR = "waitIn";

  /** Leaves a description room for its other fields. The longest single name takes 683. */
  private static final int MAX_NAMES_LENGTH = 1_400;

  /** Returns whether a description has room for the names of a lock. */
  public static boolean canName(LockSpec wanted) {
    return encodedNames(wanted).length() <= MAX_NAMES_LENGTH;
  }

  /** Reads the note among a description's fields, unless there is none or it is malformed. */
  public static Optional<WaitNote> in(Map<String, String> fields) {
    String id = fields.get(ID);
    if (id == null) {
      return Optional.empty();
    }
    try {
      List<String> names =
          Arrays.stream(fields.getOrDefault(NAMES, "").split("\\.", -1))
              .map(name -> new String(Base64.getUrlDecoder().decode(name), UTF_8))
              .toList();
      String permits = fields.get(PERMITS);
      return Optional.of(
          new WaitNote(
              id,
              permits == null
                  ? LockSpec.composite(names, false)
                  : LockSpec.semaphore(names.get(0), Integer.parseInt(permits)),
              fields.getOrDefault(READER, ""),
              Long.parseLong(fields.getOrDefault(SINCE, "")),
              fields.getOrDefault(PLACE, ""),
              fields.containsKey(MAY_BREAK),
              fields.getOrDefault(VOUCHES_FOR, "")));
    } catch (IllegalArgumentException malformed) {
      return Optional.empty();
    }
  }

  public LockMode mode() {
    return readerId.isEmpty() ? LockMode.EXCLUSIVE : LockMode.SHARED;
  }

  /** Returns the fields, each after an ampersand, with the place cut to {@code placeLength}. */
  String encode(int placeLength) {
    return ("&" + ID + "=" + id + "&" + NAMES + "=" + encodedNames(wanted))
        + (wanted.semaphoreName().isEmpty() ? "" : "&" + PERMITS + "=" + wanted.names().size())
        + (readerId.isEmpty() ? "" : "&" + READER + "=" + readerId)
        + ("&" + SINCE + "=" + sinceMillis)
        + (place.isEmpty() ? "" : "&" + Descriptions.field(PLACE, place, placeLength))
        + (mayBreak ? "&" + MAY_BREAK + "=1" : "")
        + (vouchesFor.isEmpty() ? "" : "&" + VOUCHES_FOR + "=" + vouchesFor);
  }

  // A name cannot be cut short, and percent-encoding could triple its length.
  private static String encodedNames(LockSpec wanted) {
    return wanted.semaphoreName().map(List::of).orElse(wanted.names()).stream()
        .map(name -> Base64.getUrlEncoder().withoutPadding().encodeToString(name.getBytes(UTF_8)))
        .collect(Collectors.joining("."));
  }
}
