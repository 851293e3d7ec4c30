package dev.latchkey.internal.record;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;

/** The keys of one namespace's records. */
public final class Keys {
  /** Each name uses one counter. More would mean fewer conflicts, and more calls for a bridge. */
  static final int COUNTERS = 16;

  private static final int NAMESPACE_HASH_BYTES = 10;
  private static final int NAME_HASH_BYTES = 20;

  /** So much of a name is in its key, which lets the store narrow a listing by prefix. */
  private static final int HEAD_BYTES = 30;

  private static final HexFormat HEX = HexFormat.of();

  private final MessageDigest sha256;
  private final String prefix;

  /** Creates the keys of a namespace, for one thread at a time. */
  public Keys(String namespace) {
    try {
      sha256 = MessageDigest.getInstance("SHA-256");
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException("Every Java platform has SHA-256", e);
    }
    prefix = hash(namespace, NAMESPACE_HASH_BYTES) + "-";
  }

  /** Returns the key of a lock. */
  public String lock(String name) {
    return lockPrefix(name) + "-" + hash(name, NAME_HASH_BYTES);
  }

  /** Returns the prefix of all locks and claims. */
  public String namesPrefix() {
    return prefix + "n";
  }

  /** Returns a prefix of the locks whose names start with a text, and perhaps of some others. */
  String lockPrefix(String namePrefix) {
    return prefix + "nl-" + head(namePrefix);
  }

  String claim(String name) {
    return claimPrefix(name) + "-" + hash(name, NAME_HASH_BYTES);
  }

  /** Like {@link #lockPrefix}, for claims. */
  String claimPrefix(String namePrefix) {
    return prefix + "nc-" + head(namePrefix);
  }

  String counter(int index) {
    return prefix + "t-" + Character.forDigit(index, COUNTERS);
  }

  /** Returns the prefix of everything in the namespace. */
  String prefix() {
    return prefix;
  }

  /** Returns the index of the counter that a lock takes its tokens from. */
  static int counterOf(String lockKey) {
    return Character.digit(lockKey.charAt(lockKey.length() - 1), COUNTERS);
  }

  private String hash(String text, int bytes) {
    return HEX.formatHex(sha256.digest(text.getBytes(UTF_8)), 0, bytes);
  }

  private static String head(String name) {
    byte[] bytes = name.getBytes(UTF_8);
    return HEX.formatHex(bytes, 0, Math.min(bytes.length, HEAD_BYTES));
  }
}
