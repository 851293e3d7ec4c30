package dev.latchkey.azure;

import com.azure.storage.blob.BlobContainerClient;
import dev.latchkey.Guarantee;
import dev.latchkey.spi.LockStore;
import dev.latchkey.spi.StoreContext;
import dev.latchkey.spi.StoreSettings;
import dev.latchkey.spi.record.RecordLocks;
import dev.latchkey.spi.record.RecordTraits;
import java.time.Duration;
import java.util.Set;
import java.util.function.Function;

/** Settings for {@code Locks.builder().store(...)}. Immutable. */
public final class AzureBlobSettings implements StoreSettings {
  /** A blob may be far larger, but every change to a queue sends the whole of it. */
  private static final int MAX_RECORD_BYTES = 1_000_000;

  private static final Duration DATE_TICK = Duration.ofSeconds(1);
  private static final RecordTraits DEFAULT_TRAITS =
      RecordTraits.of(
              MAX_RECORD_BYTES,
              Set.of(
                  Guarantee.SURVIVES_RESTART, Guarantee.SURVIVES_FAILOVER, Guarantee.NO_EVICTION))
          .withClock(DATE_TICK, Duration.ofSeconds(2))
          .withMaxCalls(16);

  private final String address;
  private final Function<StoreContext, Connection> connector;
  private final RecordTraits traits;
  private final boolean create;
  private final boolean blobLeases;

  AzureBlobSettings(String address, Function<StoreContext, Connection> connector) {
    this(address, connector, DEFAULT_TRAITS, true, false);
  }

  private AzureBlobSettings(
      String address,
      Function<StoreContext, Connection> connector,
      RecordTraits traits,
      boolean create,
      boolean blobLeases) {
    this.address = address;
    this.connector = connector;
    this.traits = traits;
    this.create = create;
    this.blobLeases = blobLeases;
  }

  /**
   * Keeps locks in the container of the application's own client, with its credentials, HTTP client
   * and policies. Its retry policy is left out, since that may read from a secondary region.
   *
   * @param container a client that Latchkey neither changes nor closes
   */
  public static AzureBlobSettings of(BlobContainerClient container) {
    Connection borrowed = Connection.borrowing(container.getHttpPipeline());
    return new AzureBlobSettings(container.getBlobContainerUrl(), context -> borrowed);
  }

  /** Returns a copy that does or does not create a missing container. By default it does. */
  public AzureBlobSettings withCreate(boolean create) {
    return new AzureBlobSettings(address, connector, traits, create, blobLeases);
  }

  /**
   * Returns a copy with another limit on how far the {@code Date} headers of the service's servers
   * differ. If they differ by more, a hold can end early. A dead holder's lock lasts this much
   * longer.
   *
   * @param margin from zero to 1 h; 2 s by default
   */
  public AzureBlobSettings withClockMargin(Duration margin) {
    return with(traits.withClock(DATE_TICK, margin));
  }

  /**
   * Returns a copy with another pause between the reads of a waiter that is next in line.
   *
   * @param interval from 1 ms to 1 h; 100 ms by default
   */
  public AzureBlobSettings withPollInterval(Duration interval) {
    return with(traits.withPollInterval(interval));
  }

  /**
   * Returns a copy whose holders also take Azure's own lease on the blob {@code NAMESPACE/NAME},
   * and so exclude programs that use {@code BlobLeaseClient}. Read locks are then refused. Off by
   * default.
   */
  public AzureBlobSettings withBlobLeases(boolean blobLeases) {
    return new AzureBlobSettings(address, connector, traits, create, blobLeases);
  }

  @Override
  public LockStore open(StoreContext context) {
    Container container =
        new Container(address, connector.apply(context), create, traits.maxCalls(), context);
    LockStore locks = RecordLocks.open(new BlobRecords(container, traits), context, address);
    return blobLeases ? new LeasingStore(locks, container, traits.pollInterval(), context) : locks;
  }

  private AzureBlobSettings with(RecordTraits changed) {
    return new AzureBlobSettings(address, connector, changed, create, blobLeases);
  }
}
