package dev.latchkey.internal.record;

import dev.latchkey.internal.time.AdjustableTime;
import dev.latchkey.internal.time.TimeSource;
import dev.latchkey.spi.LockStore;
import dev.latchkey.spi.StoreContext;
import dev.latchkey.spi.record.RecordLocks;
import dev.latchkey.spi.record.RecordPage;
import dev.latchkey.spi.record.RecordStore;
import dev.latchkey.spi.record.RecordTraits;
import dev.latchkey.spi.record.StoredRecord;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;

/** Records for one client, behind a driver with a few threads, in time that a test moves. */
final class DistantStore implements RecordStore {
  private final AdjustableTime time = new AdjustableTime(() -> 0);
  private final FakeStore data = new FakeStore();
  private final Queue<Runnable> backlog = new ArrayDeque<>();
  private final int threads;
  private final Duration roundTrip;
  private StoreContext context;
  private int running;
  private volatile long silentUntil;

  DistantStore(int threads, Duration roundTrip) {
    this.threads = threads;
    this.roundTrip = roundTrip;
  }

  TimeSource timeSource() {
    return time;
  }

  LockStore open(StoreContext context) {
    this.context = context;
    return RecordLocks.of(this, context);
  }

  void pass(Duration duration) {
    time.advance(duration);
  }

  void silenceFor(Duration duration) {
    silentUntil = time.nanoTime() + duration.toNanos();
  }

  long holders() {
    return data.records.values().stream()
        .flatMap(stored -> RecordFormat.decode(stored).entries().stream())
        .filter(Entry::isHolder)
        .count();
  }

  @Override
  public CompletionStage<Optional<StoredRecord>> read(String key) {
    return call(() -> data.read(key));
  }

  @Override
  public CompletionStage<Optional<String>> write(String key, String expected, String text) {
    return call(() -> data.swap(key, expected, text));
  }

  @Override
  public CompletionStage<Boolean> delete(String key, String expected) {
    return call(() -> data.swap(key, expected, null).isPresent());
  }

  @Override
  public CompletionStage<RecordPage> list(String prefix, String cursor) {
    return call(() -> data.list(prefix, cursor));
  }

  @Override
  public CompletionStage<Instant> time() {
    return call(() -> Instant.ofEpochMilli(FakeStore.EPOCH_MILLIS).plusNanos(time.nanoTime()));
  }

  @Override
  public RecordTraits traits() {
    return data.traits.withMaxCalls(threads);
  }

  @Override
  public void close() {}

  private <T> CompletionStage<T> call(Supplier<T> command) {
    var reply = new CompletableFuture<T>();
    long giveUpAt = time.nanoTime() + context.storeTimeout().toNanos();
    backlog.add(
        () -> {
          if (time.nanoTime() > giveUpAt) {
            reply.completeExceptionally(new TimeoutException("all threads were busy"));
            return;
          }
          running++;
          context.schedule(
              roundTrip.plusNanos(Math.max(0, silentUntil - time.nanoTime())),
              () -> {
                running--;
                reply.complete(command.get());
                startCalls();
              });
        });
    startCalls();
    return reply;
  }

  private void startCalls() {
    while (running < threads && !backlog.isEmpty()) {
      backlog.remove().run();
    }
  }
}
