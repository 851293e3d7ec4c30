package dev.latchkey.internal.record;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.latchkey.internal.record.StoreCalls.Priority;
import dev.latchkey.spi.StoreContext;
import dev.latchkey.spi.record.RecordStore;
import dev.latchkey.spi.record.RecordTraits;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;

/** Samples the store's time as it is needed. */
final class StoreClock {
  private static final System.Logger LOG = System.getLogger("dev.latchkey");

  /**
   * Limits how long a jump of either clock goes unnoticed, such as when the client's machine was
   * suspended. Each sample costs a call.
   */
  private static final long MAX_AGE_NANOS = SECONDS.toNanos(1);

  private final StoreContext context;
  private final StoreCalls calls;
  private final ClockBounds bounds;
  private final SharedCall<Void> sampling;

  StoreClock(StoreContext context, StoreCalls calls, RecordTraits traits) {
    this.context = context;
    this.calls = calls;
    // After a jump forwards, a lease is time enough for every live holder to renew.
    this.bounds =
        new ClockBounds(
            traits.clockTick().toNanos(),
            traits.clockMargin().toNanos(),
            context.lease().toNanos());
    this.sampling = new SharedCall<>(context, MAX_AGE_NANOS, this::sampleTwiceAtFirst);
  }

  /** Ends once there is a recent sample. No deadline may be set before this has first ended. */
  CompletableFuture<Void> refresh() {
    return sampling.get();
  }

  StoreTime now() {
    return bounds.at(context.nanoTime());
  }

  // One sample alone is not trusted, yet a new process that tries once must see what has expired.
  private CompletionStage<Void> sampleTwiceAtFirst() {
    return bounds.isSampled() ? sample() : sample().runAfterBoth(sample(), () -> {});
  }

  private CompletionStage<Void> sample() {
    long sentAt = context.nanoTime();
    return calls
        .send(Priority.HOLD, RecordStore::time)
        .thenAccept(
            time -> {
              if (bounds.add(time.toEpochMilli(), sentAt, context.nanoTime())) {
                LOG.log(
                    System.Logger.Level.WARNING,
                    "The lock store gave the time "
                        + time
                        + ", which contradicts its earlier answers. This client takes over no"
                        + " expired lock or claim until they have agreed for a lease.");
              }
            });
  }
}
