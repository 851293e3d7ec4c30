package dev.latchkey.mongodb;

import com.mongodb.MongoNamespace;
import dev.latchkey.Guarantee;
import dev.latchkey.spi.record.RecordTraits;
import java.time.Duration;
import java.util.Set;

/** What a URL and the typed settings both say. Wrong values are refused on construction. */
record Options(String database, String collection, boolean create, Duration clockMargin) {
  static final String COLLECTION = "latchkey";

  /** Far more than NTP leaves between two servers. A dead holder's lock lasts this much longer. */
  static final Duration CLOCK_MARGIN = Duration.ofMillis(500);

  /** The most calls at once, each with a thread and a connection. */
  static final int MAX_CALLS = 16;

  /** A document could have 16 MB, but each change to a queue sends all of it. */
  private static final int MAX_BYTES = 1_000_000;

  Options {
    MongoNamespace.checkDatabaseNameValidity(database);
    MongoNamespace.checkCollectionNameValidity(collection);
    if (database.equals("local")) {
      throw new IllegalArgumentException(
          "MongoDB does not replicate the database local, so keep the locks in another");
    }
    traits(Set.of(), clockMargin);
  }

  static RecordTraits traits(Set<Guarantee> guarantees, Duration clockMargin) {
    return RecordTraits.of(MAX_BYTES, guarantees)
        .withClock(Duration.ofMillis(1), clockMargin)
        .withMaxCalls(MAX_CALLS);
  }
}
