package dev.latchkey.redis.internal.transport;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;
import org.redisson.connection.CRC16;

/** Redis Cluster's hash slots. */
public final class Slots {
  public static final int COUNT = 16_384;

  private Slots() {}

  public static int of(String key) {
    int open = key.indexOf('{');
    int close = open < 0 ? -1 : key.indexOf('}', open);
    String hashed = close > open + 1 ? key.substring(open + 1, close) : key;
    return CRC16.crc16(hashed.getBytes(UTF_8)) % COUNT;
  }

  /**
   * Returns the smallest number that hashes to a slot, in braces. Putting braces round the key
   * itself would not do: that gives another slot if the key has a brace of its own.
   */
  public static String tag(int slot) {
    return "{" + Tags.BY_SLOT[slot] + "}";
  }

  private static final class Tags {
    static final int[] BY_SLOT = search();

    private static int[] search() {
      int[] tags = new int[COUNT];
      Arrays.fill(tags, -1);
      int missing = COUNT;
      for (int candidate = 0; missing > 0; candidate++) {
        int slot = of(Integer.toString(candidate));
        if (tags[slot] < 0) {
          tags[slot] = candidate;
          missing--;
        }
      }
      return tags;
    }
  }
}
