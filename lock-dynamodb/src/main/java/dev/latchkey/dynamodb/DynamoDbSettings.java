package dev.latchkey.dynamodb;

import static java.util.Objects.requireNonNull;

import dev.latchkey.spi.LockStore;
import dev.latchkey.spi.StoreContext;
import dev.latchkey.spi.StoreSettings;
import dev.latchkey.spi.record.RecordLocks;
import java.time.Duration;
import software.amazon.awssdk.services.dynamodb.DynamoDbClient;

/** Settings for {@code Locks.builder().store(...)}. Immutable. */
public final class DynamoDbSettings implements StoreSettings {
  private final DynamoDbClient client;
  private final Options options;

  private DynamoDbSettings(DynamoDbClient client, Options options) {
    this.client = client;
    this.options = options;
  }

  /**
   * Keeps locks in a table through the application's own client, with its region and credentials.
   * Its retries and call timeout do not apply to the locks.
   *
   * @param client a client that Latchkey never closes
   */
  public static DynamoDbSettings of(DynamoDbClient client, String table) {
    return new DynamoDbSettings(
        requireNonNull(client, "client"),
        new Options(table, true, Options.CLOCK_MARGIN, Options.POLL_INTERVAL));
  }

  /** Returns a copy that creates a missing table, as by default, or says what to create. */
  public DynamoDbSettings withCreate(boolean create) {
    return new DynamoDbSettings(
        client,
        new Options(options.table(), create, options.clockMargin(), options.pollInterval()));
  }

  /** Returns a copy that lets the service's clocks differ by this much: 2 s by default. */
  public DynamoDbSettings withClockMargin(Duration margin) {
    return new DynamoDbSettings(
        client, new Options(options.table(), options.create(), margin, options.pollInterval()));
  }

  /** Returns a copy in which the next in line reads this often: every 100 ms by default. */
  public DynamoDbSettings withPollInterval(Duration interval) {
    return new DynamoDbSettings(
        client, new Options(options.table(), options.create(), options.clockMargin(), interval));
  }

  @Override
  public LockStore open(StoreContext context) {
    SdkVersion.check();
    return RecordLocks.open(
        new DynamoDbRecords(new BorrowedClient(client, context), options, context),
        context,
        "the DynamoDB table " + options.table());
  }
}
