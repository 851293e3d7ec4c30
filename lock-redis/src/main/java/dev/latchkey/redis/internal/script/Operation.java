package dev.latchkey.redis.internal.script;

import dev.latchkey.LockMode;
import dev.latchkey.spi.Request;
import dev.latchkey.spi.StoreRefusedException;
import java.time.Duration;
import java.util.List;

/**
 * One call of a function in the script's {@code operations} table.
 *
 * @param promises whether the caller relies on a success, which must then wait for the replicas
 */
public record Operation(String name, Keys.Group keys, boolean promises, List<Object> arguments) {
  /** Far more than any claim needs, and far from where Redis's expiry time overflows. */
  private static final Duration LONGEST_CLAIM = Duration.ofDays(365L * 100_000);

  /** Lua counts exactly up to 2^53. This leaves room for decades of tokens above a floor. */
  private static final long HIGHEST_FLOOR = 8_000_000_000_000_000L;

  // These start the names of the packed operations, which dispatch.lua describes.
  private static final String ACQUIRE = "+";
  private static final String RELEASE = "-";

  private static final Keys.Group NO_KEYS = new Keys.Group(0, List.of());

  /** What an acquire does if it cannot be granted at once. */
  public enum Intent {
    TRY("try"),
    JOIN("join"),
    /** Keeps the place in the queue, and reports if it has been lost. */
    STAY("stay");

    private final String word;

    Intent(String word) {
      this.word = word;
    }
  }

  public static Operation acquire(Keys.Group lock, Request request, Intent intent) {
    String fields =
        acquireFields(request.id(), request.mode(), intent, "", "", request.description());
    return packed(ACQUIRE, lock, true, fields);
  }

  /** Asks one Redlock node, with a place that all nodes share and a token that all may accept. */
  public static Operation vote(
      Keys.Group lock, String id, LockMode mode, String description, long place, long proposal) {
    Intent intent = place == 0 ? Intent.TRY : Intent.JOIN;
    String fields =
        acquireFields(id, mode, intent, Long.toString(place), Long.toString(proposal), description);
    return packed(ACQUIRE, lock, false, fields);
  }

  public static Operation confirm(
      Keys.Group lock, String id, long nodeToken, long token, int span) {
    return plain("confirm", lock, id, nodeToken, token, span);
  }

  public static Operation giveBack(Keys.Group lock, String id, long nodeToken, long place) {
    return plain("yield", lock, id, nodeToken, place);
  }

  public static Operation renew(Keys.Group lock, String id, long token) {
    return promising("renew", lock, id, token);
  }

  public static Operation amend(
      Keys.Group lock, String id, long token, LockMode mode, String description) {
    return plain("amend", lock, id, token, letter(mode), description);
  }

  public static Operation describeWaiting(Keys.Group lock, String id, String description) {
    return plain("describeWaiting", lock, id, description);
  }

  public static Operation raiseAbove(Keys.Group lock, String id, long token, long floor) {
    return promising("raiseAbove", lock, id, token, checked(floor));
  }

  public static Operation release(Keys.Group lock, String id, long token, boolean linger) {
    return packed(RELEASE, lock, false, id + " " + token + " " + linger);
  }

  public static Operation revoke(Keys.Group lock, String id) {
    return plain("revoke", lock, id);
  }

  public static Operation inspect(Keys.Group lock, int maxWaiters) {
    return plain("inspect", lock, maxWaiters);
  }

  public static Operation claim(String key, String claimant, long attempt, Duration keep) {
    Duration bounded = keep.compareTo(LONGEST_CLAIM) < 0 ? keep : LONGEST_CLAIM;
    return promising("claim", Keys.Group.of(key), claimant, attempt, bounded.toMillis() + 1);
  }

  public static Operation unclaim(String key, String claimant, long attempt) {
    return plain("unclaim", Keys.Group.of(key), claimant, attempt);
  }

  /** Returns what stands for a claimant in a claim's value. Version 1.0.0 takes it all as an id. */
  public static String claimant(String id, String description) {
    return description.isEmpty() ? id : id + " " + description;
  }

  public static Operation inspectClaim(String key) {
    return plain("inspectClaim", Keys.Group.of(key));
  }

  public static Operation clearClaim(String key, String id) {
    return plain("clearClaim", Keys.Group.of(key), id);
  }

  public static Operation raiseFloor(String tokensKey, long floor) {
    return promising("raiseFloor", Keys.Group.of(tokensKey), checked(floor));
  }

  public static Operation greet(StoreSetup setup, boolean durable) {
    return plain(
        setup.context().isAdminOnly() ? "visit" : "survey", counters(setup.keys()), durable);
  }

  public static Operation survey(Keys keys) {
    return plain("survey", counters(keys));
  }

  public static Operation admit(
      Keys keys, long since, boolean founder, long longestLeaseMillis, long highestToken) {
    return plain("admit", counters(keys), since, founder, longestLeaseMillis, highestToken);
  }

  public static Operation scanClaims(Keys keys, String run, long since, String cursor) {
    return plain("scanClaims", NO_KEYS, run, since, keys.claim("*"), cursor);
  }

  public static Operation copyClaim(String key, String value, long millisLeft) {
    return plain("copyClaim", Keys.Group.of(key), value, millisLeft);
  }

  public static Operation markRestored(long since) {
    return plain("markRestored", NO_KEYS, since);
  }

  /** Returns whether the name has the arguments too. */
  boolean isPacked() {
    return name.startsWith(ACQUIRE) || name.startsWith(RELEASE);
  }

  /** Only Redlock has a place and a proposal. Elsewhere they are empty. */
  private static String acquireFields(
      String id, LockMode mode, Intent intent, String place, String proposal, String description) {
    return id
        + " "
        + letter(mode)
        + " "
        + intent.word
        + " "
        + place
        + " "
        + proposal
        + " "
        + description;
  }

  private static Operation packed(String kind, Keys.Group lock, boolean promises, String fields) {
    return new Operation(kind + lock.stripe() + " " + fields, lock, promises, List.of());
  }

  private static Keys.Group counters(Keys keys) {
    return Keys.Group.of(keys.tokens(0));
  }

  private static long checked(long floor) {
    if (floor > HIGHEST_FLOOR) {
      throw new StoreRefusedException(
          "Redis takes token floors up to " + HIGHEST_FLOOR + ", not " + floor, null);
    }
    return floor;
  }

  private static String letter(LockMode mode) {
    return mode == LockMode.SHARED ? "S" : "X";
  }

  private static Operation plain(String name, Keys.Group keys, Object... arguments) {
    return new Operation(name, keys, false, List.of(arguments));
  }

  private static Operation promising(String name, Keys.Group keys, Object... arguments) {
    return new Operation(name, keys, true, List.of(arguments));
  }
}
