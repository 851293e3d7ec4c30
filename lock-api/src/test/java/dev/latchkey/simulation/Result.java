package dev.latchkey.simulation;

import java.util.Arrays;
import java.util.HexFormat;
import java.util.Locale;
import java.util.stream.Collectors;

/** What one run did, or several. Equal digests mean equal histories. */
final class Result {
  static final Result NONE = new Result(0, new long[Count.values().length]);

  private final long digest;
  private final long[] counts;

  Result(long digest, long[] counts) {
    this.digest = digest;
    this.counts = counts.clone();
  }

  long count(Count what) {
    return counts[what.ordinal()];
  }

  long operations() {
    return count(Count.ACQUIRES) + count(Count.CLAIMS);
  }

  Result plus(Result next) {
    long[] sums = new long[counts.length];
    Arrays.setAll(sums, i -> counts[i] + next.counts[i]);
    return new Result(digest * 31 + next.digest, sums);
  }

  @Override
  public String toString() {
    return Arrays.stream(Count.values())
            .map(what -> String.format(Locale.ROOT, "%,16d  %s%n", count(what), what))
            .collect(Collectors.joining())
        + HexFormat.of().toHexDigits(digest)
        + "  digest";
  }
}
