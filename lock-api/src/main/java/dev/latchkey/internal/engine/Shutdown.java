package dev.latchkey.internal.engine;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.latchkey.LossReason;
import dev.latchkey.internal.client.Context;
import dev.latchkey.internal.request.Requests;
import dev.latchkey.internal.time.Loop;
import dev.latchkey.internal.time.Nanos;
import dev.latchkey.spi.Blocking;
import dev.latchkey.spi.StoreContext.Scheduled;
import java.time.Duration;
import java.util.Collection;
import java.util.concurrent.CompletableFuture;
import java.util.function.LongConsumer;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Closes a client in order. Each step is bounded, so it ends with the store up or down. */
final class Shutdown {
  /** For threads that have been told to end, and callbacks that are queued. */
  private static final long PATIENCE_NANOS = SECONDS.toNanos(1);

  private Shutdown() {}

  static void run(
      Acquisitions acquisitions, LongConsumer endCallbacks, Collection<Campaign> campaigns) {
    Loop loop = acquisitions.store().context().loop();
    CompletableFuture<?> drained = drain(acquisitions);
    campaigns.forEach(Campaign::stop);
    Blocking.join(drained);
    try {
      acquisitions.store().close();
    } finally {
      long giveUpAt = System.nanoTime() + PATIENCE_NANOS;
      campaigns.forEach(campaign -> campaign.awaitEnd(giveUpAt - System.nanoTime()));
      loop.call(() -> true);
      endCallbacks.accept(PATIENCE_NANOS);
      loop.stop();
    }
  }

  /** Fails the waiters, gives holders the grace period, and releases all. Does not block. */
  static CompletableFuture<?> drain(Acquisitions acquisitions) {
    Context context = acquisitions.store().context();
    Loop loop = context.loop();
    Handles handles = acquisitions.handles();
    Requests requests = acquisitions.queues().requests();
    Thread closer = Thread.currentThread();
    // The closing thread cannot release its own holds while it waits for the result.
    Supplier<Stream<CompletableFuture<?>>> othersHolds =
        () -> handles.all().stream().filter(held -> !held.belongsTo(closer)).map(Handle::settled);

    return CompletableFuture.runAsync(acquisitions::abortAll, loop)
        .thenRunAsync(acquisitions.queues().retentions()::recallAll, loop)
        .thenComposeAsync(
            done -> allOf(loop, othersHolds.get(), context.settings().closeGrace()), loop)
        .thenRunAsync(
            () -> handles.all().forEach(handle -> handle.lose(LossReason.CLIENT_CLOSED)), loop)
        .thenComposeAsync(
            done -> allOf(loop, requests.attemptReleases(), context.storeTimeout()), loop)
        .thenRunAsync(requests::abandonReleases, loop);
  }

  private static CompletableFuture<Void> allOf(
      Loop loop, Stream<CompletableFuture<?>> futures, Duration limit) {
    CompletableFuture<Void> all =
        CompletableFuture.allOf(futures.toArray(CompletableFuture<?>[]::new));
    Scheduled timeout = loop.after(Nanos.of(limit), () -> all.complete(null));
    return all.whenComplete((done, failure) -> timeout.cancel());
  }
}
