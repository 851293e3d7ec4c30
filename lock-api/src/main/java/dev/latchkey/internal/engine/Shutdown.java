package dev.latchkey.internal.engine;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.latchkey.LossReason;
import dev.latchkey.internal.client.Context;
import dev.latchkey.internal.events.Callbacks;
import dev.latchkey.internal.request.Requests;
import dev.latchkey.internal.time.Loop;
import dev.latchkey.internal.time.Nanos;
import dev.latchkey.internal.time.Uninterruptibly;
import java.time.Duration;
import java.util.Collection;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Closes a client in order. Each step is bounded, so it ends with the store up or down. */
final class Shutdown {
  /** For threads that have been told to end, and callbacks that are queued. */
  private static final long PATIENCE_NANOS = SECONDS.toNanos(1);

  private Shutdown() {}

  static void run(Acquisitions acquisitions, Callbacks callbacks, Collection<Campaign> campaigns) {
    Context context = acquisitions.store().context();
    Loop loop = context.loop();
    Handles handles = acquisitions.handles();
    Requests requests = acquisitions.queues().requests();
    Thread closer = Thread.currentThread();
    loop.execute(acquisitions::abortAll);
    campaigns.forEach(Campaign::stop);

    // The closing thread cannot release its own holds while it waits here.
    awaitAll(
        loop,
        () ->
            handles.all().stream().filter(handle -> !handle.belongsTo(closer)).map(Handle::settled),
        context.settings().closeGrace());

    loop.execute(() -> handles.all().forEach(handle -> handle.lose(LossReason.CLIENT_CLOSED)));
    awaitAll(loop, requests::attemptReleases, context.storeTimeout());
    loop.execute(requests::abandonReleases);

    try {
      acquisitions.store().close();
    } finally {
      long giveUpAt = System.nanoTime() + PATIENCE_NANOS;
      campaigns.forEach(campaign -> campaign.awaitEnd(giveUpAt - System.nanoTime()));
      loop.call(() -> true);
      callbacks.shutDown(PATIENCE_NANOS);
      loop.stop();
    }
  }

  private static void awaitAll(
      Loop loop, Supplier<Stream<CompletableFuture<?>>> onLoop, Duration limit) {
    CompletableFuture<?> all =
        loop.call(() -> CompletableFuture.allOf(onLoop.get().toArray(CompletableFuture<?>[]::new)));
    Uninterruptibly.await(all, Nanos.of(limit));
  }
}
