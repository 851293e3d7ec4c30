package dev.latchkey.internal.record;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.TimeUnit.MINUTES;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.latchkey.spi.Failures;
import dev.latchkey.spi.StoreContext;
import dev.latchkey.spi.StoreRefusedException;
import dev.latchkey.spi.record.RecordPage;
import dev.latchkey.spi.record.StoredRecord;
import java.time.Duration;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/**
 * Deletes the records that nobody needs: idle locks, those of dead clients, and expired claims.
 *
 * <p>Every client reads the namespace's records a page at a time, beginning as soon as it opens,
 * since some processes live only for a moment. Each deletion is conditional, so a record that has
 * come back into use since it was listed stays.
 */
final class Sweeper {
  private static final System.Logger LOG = System.getLogger("dev.latchkey");
  private static final long SHORTEST_PERIOD_NANOS = SECONDS.toNanos(1);
  private static final long LONGEST_PERIOD_NANOS = MINUTES.toNanos(1);

  /** Enough to keep up with a client that makes claims, and too few to crowd out renewals. */
  private static final int DELETIONS_AT_ONCE = 8;

  private final StoreContext context;
  private final StoreCalls calls;
  private final StoreClock clock;
  private final Keys keys;
  private final long periodNanos;
  private boolean warned;

  Sweeper(StoreContext context, StoreCalls calls, StoreClock clock, Keys keys) {
    this.context = context;
    this.calls = calls;
    this.clock = clock;
    this.keys = keys;
    this.periodNanos =
        Math.max(SHORTEST_PERIOD_NANOS, Math.min(context.lease().toNanos(), LONGEST_PERIOD_NANOS));
  }

  void start() {
    sweepAfter(0, null);
  }

  /** Deletes every record of the namespace, from a page on. Gives true. */
  CompletionStage<Boolean> purge(@Nullable String cursor) {
    return calls
        .send(store -> store.list(keys.prefix(), cursor))
        .thenCompose(
            page ->
                delete(page.records())
                    .thenCompose(
                        done -> page.next() == null ? completedFuture(true) : purge(page.next())));
  }

  private void sweepAfter(long pauseNanos, @Nullable String cursor) {
    long jittered = pauseNanos - calls.jitter(pauseNanos / 4);
    context.schedule(Duration.ofNanos(jittered), () -> sweep(cursor));
  }

  private void sweep(@Nullable String cursor) {
    clock
        .refresh()
        .thenCompose(sampled -> calls.send(store -> store.list(keys.namesPrefix(), cursor)))
        .thenCompose(this::sweepPage)
        .whenComplete(
            (done, failure) -> {
              if (failure != null) {
                boolean refused = Failures.find(failure, StoreRefusedException.class).isPresent();
                if (refused) {
                  warnOnce(failure);
                }
                // After a refusal from the start, since the cursor may be what the store refused.
                sweepAfter(periodNanos, refused ? null : cursor);
              }
            });
  }

  // An outage passes, but without the right to list or delete, the garbage would grow unseen.
  private void warnOnce(Throwable failure) {
    if (!warned) {
      warned = true;
      LOG.log(
          System.Logger.Level.WARNING,
          "Expired locks and claims cannot be deleted: " + Failures.describe(failure));
    }
  }

  private CompletionStage<Void> sweepPage(RecordPage page) {
    StoreTime now = clock.now();
    List<StoredRecord> garbage =
        page.records().stream()
            .filter(
                stored ->
                    RecordFormat.decodeIfReadable(stored)
                        .filter(record -> record.isGarbage(now))
                        .isPresent())
            .toList();
    // Hurrying only where there is much to delete keeps the cost in proportion to the garbage.
    boolean hurry = !garbage.isEmpty() && garbage.size() >= page.records().size() / 4;
    long pause = page.next() == null ? periodNanos : hurry ? 0 : periodNanos / 4;
    return delete(garbage).thenRun(() -> sweepAfter(pause, page.next()));
  }

  private CompletableFuture<Void> delete(List<StoredRecord> records) {
    Iterator<StoredRecord> rest = records.iterator();
    CompletableFuture<?>[] lanes = new CompletableFuture<?>[DELETIONS_AT_ONCE];
    for (int i = 0; i < lanes.length; i++) {
      lanes[i] = deleteInTurn(rest).toCompletableFuture();
    }
    return CompletableFuture.allOf(lanes);
  }

  private CompletionStage<Boolean> deleteInTurn(Iterator<StoredRecord> rest) {
    if (!rest.hasNext()) {
      return completedFuture(true);
    }
    StoredRecord next = rest.next();
    return calls
        .send(store -> store.delete(next.key(), next.version()))
        .thenCompose(deleted -> deleteInTurn(rest));
  }
}
