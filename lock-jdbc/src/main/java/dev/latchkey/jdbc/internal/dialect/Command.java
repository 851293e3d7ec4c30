package dev.latchkey.jdbc.internal.dialect;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.latchkey.LockMode;
import java.util.Locale;
import java.util.zip.CRC32;

/**
 * One step for the stored procedure {@code latchkey_run}, which takes it with the bucket locked.
 *
 * @param number what the {@link Kind} says, or else the token that the request must have: 0 for any
 */
public record Command(
    Kind kind,
    int bucket,
    String name,
    String id,
    boolean shared,
    long number,
    String description) {
  /** The answer "no", or "that request is gone". A positive answer is "yes", or a token. */
  public static final long NO = 0;

  public static final long BUSY = -1;
  public static final long QUEUED = -2;

  /**
   * Part of the stored layout, like the hash: clients that disagreed would not exclude each other.
   */
  private static final int BUCKETS = 1024;

  private static final int FLOOR_BUCKET = -1;

  public enum Kind {
    /** Takes the lock, or leaves nothing. */
    TRY,
    /** Takes the lock or a place in its queue. */
    JOIN,
    /** Extends a request that exists, and grants it if its turn has come. */
    CHECK,
    RELEASE,
    REVOKE,
    /** Removes a request if it has expired. */
    PRUNE,
    AMEND,
    /** Raises the bucket's counter to the number. */
    RAISE,
    /** Takes a claim for the number of microseconds. */
    CLAIM,
    /** Removes a claim if it has expired. */
    UNCLAIM;

    public final String word = name().toLowerCase(Locale.ROOT);
  }

  public static Command of(Kind kind, String name, String id, long number) {
    return new Command(kind, bucketOf(name), name, id, false, number, "");
  }

  /** Raises the token floor of the whole namespace. */
  public static Command floor(long floor) {
    return new Command(Kind.RAISE, FLOOR_BUCKET, "", "", false, floor, "");
  }

  public static int bucketOf(String name) {
    CRC32 hash = new CRC32();
    hash.update(name.getBytes(UTF_8));
    return (int) (hash.getValue() % BUCKETS);
  }

  public Command describing(LockMode mode, String newDescription) {
    return new Command(kind, bucket, name, id, mode == LockMode.SHARED, number, newDescription);
  }

  byte[] nameBytes() {
    return name.getBytes(UTF_8);
  }
}
