package dev.latchkey;

import dev.latchkey.spi.Printable;
import java.util.OptionalLong;

/** A fence guard refused a token, because it has a larger one on record. */
public final class StaleTokenException extends LatchkeyException {
  private static final long serialVersionUID = 1L;

  // One store's tokens neither multiply so nor advance so far while a holder is paused. The factor
  // alone would misjudge a new store, and the gap alone one that counts microseconds.
  private static final long FOREIGN_FACTOR = 100;
  private static final long FOREIGN_GAP = 10_000_000;

  /** What the guard protects. */
  private final String resource;

  /** The token that was refused. */
  private final long token;

  /** The token on record, or zero if the guard did not say. */
  private final long recordedToken;

  /** Creates the error for a token that the guard of {@code resource} refused. */
  public StaleTokenException(String resource, long token) {
    this(resource, token, 0);
  }

  /** Creates the error for a token below the one that the guard of {@code resource} has seen. */
  public StaleTokenException(String resource, long token, long recordedToken) {
    super(describe(resource, token, recordedToken), null);
    this.resource = resource;
    this.token = token;
    this.recordedToken = recordedToken;
  }

  /** Returns what the guard protects, which is usually the lock's name. */
  public String resource() {
    return resource;
  }

  /** Returns the token that was refused. */
  public long token() {
    return token;
  }

  /** Returns the larger token on record. Latchkey's own guards always give it. */
  public OptionalLong recordedToken() {
    return recordedToken > 0 ? OptionalLong.of(recordedToken) : OptionalLong.empty();
  }

  private static String describe(String resource, long token, long recorded) {
    String stale = "Token " + token + " is stale: ";
    String written = " has written to " + Printable.quote(resource);
    if (recorded <= 0) {
      return stale + "a later holder" + written;
    }
    written += " with token " + recorded;
    if (recorded / FOREIGN_FACTOR < token || recorded - token < FOREIGN_GAP) {
      return stale + "a later holder" + written;
    }
    return stale
        + "another holder"
        + written
        + ". So wide a gap suggests that the locks have moved to another store, or that their store"
        + " has lost its data. After a move, run on a bridge from the old store (bridgeFrom, or"
        + " latchkey.bridge-from), which raises the new store's tokens above the old ones";
  }
}
