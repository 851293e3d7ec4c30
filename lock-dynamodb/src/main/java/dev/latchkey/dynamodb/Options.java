package dev.latchkey.dynamodb;

import dev.latchkey.Guarantee;
import dev.latchkey.spi.Printable;
import dev.latchkey.spi.record.RecordTraits;
import java.time.Duration;
import java.util.Set;

/** What a URL and the typed settings both say. Wrong values are refused on construction. */
record Options(String table, boolean create, Duration clockMargin, Duration pollInterval) {
  /**
   * AWS promises nothing of its {@code Date} header. A dead holder's lock lasts this much longer.
   */
  static final Duration CLOCK_MARGIN = Duration.ofSeconds(2);

  /** Each poll is billed. The next in line gets a lock up to this long after its release. */
  static final Duration POLL_INTERVAL = Duration.ofMillis(100);

  /** The most calls at once, each with a thread and a connection. */
  static final int MAX_CALLS = 16;

  /** An item has 400 KiB, which must also hold the key and the version. */
  private static final int MAX_BYTES = 400_000;

  Options {
    if (!table.matches("[\\w.-]{3,255}")) {
      throw new IllegalArgumentException(
          "A DynamoDB table's name is 3 to 255 of A-Z a-z 0-9 . _ -, not "
              + Printable.quote(table));
    }
    traits(clockMargin, pollInterval);
  }

  static RecordTraits traits(Duration clockMargin, Duration pollInterval) {
    return RecordTraits.of(
            MAX_BYTES,
            Set.of(Guarantee.SURVIVES_RESTART, Guarantee.SURVIVES_FAILOVER, Guarantee.NO_EVICTION))
        .withClock(Duration.ofSeconds(1), clockMargin)
        .withPollInterval(pollInterval)
        .withMaxCalls(MAX_CALLS);
  }
}
