package dev.latchkey.mongodb;

import static java.util.Objects.requireNonNull;

import com.mongodb.client.MongoClient;
import dev.latchkey.spi.LockStore;
import dev.latchkey.spi.StoreContext;
import dev.latchkey.spi.StoreSettings;
import java.time.Duration;

/** Settings for {@code Locks.builder().store(...)}. Immutable. */
public final class MongoSettings implements StoreSettings {
  private final MongoClient client;
  private final Options options;

  private MongoSettings(MongoClient client, Options options) {
    this.client = client;
    this.options = options;
  }

  /**
   * Keeps locks in a database through the application's own client. Its read preference, read and
   * write concerns, timeouts and codecs do not apply to the locks.
   *
   * @param client a client that Latchkey never closes
   */
  public static MongoSettings of(MongoClient client, String database) {
    return new MongoSettings(
        requireNonNull(client, "client"),
        new Options(database, Options.COLLECTION, true, Options.CLOCK_MARGIN));
  }

  /** Returns a copy with another collection than {@code latchkey}. */
  public MongoSettings withCollection(String name) {
    return new MongoSettings(
        client, new Options(options.database(), name, options.create(), options.clockMargin()));
  }

  /** Returns a copy that creates a missing collection, as by default, or refuses to connect. */
  public MongoSettings withCreate(boolean create) {
    return new MongoSettings(
        client,
        new Options(options.database(), options.collection(), create, options.clockMargin()));
  }

  /** Returns a copy that lets the servers' clocks differ by this much: 500 ms by default. */
  public MongoSettings withClockMargin(Duration margin) {
    return new MongoSettings(
        client, new Options(options.database(), options.collection(), options.create(), margin));
  }

  @Override
  public LockStore open(StoreContext context) {
    ClientSource borrowed = () -> client;
    return MongoRecords.open(
        () -> borrowed, options, context, "the MongoDB database " + options.database());
  }
}
