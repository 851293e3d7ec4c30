package dev.latchkey.jdbc.internal.store;

import dev.latchkey.jdbc.internal.dialect.Sql;
import dev.latchkey.jdbc.internal.pool.ConnectionWorkers;
import dev.latchkey.spi.StoreContext;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/**
 * Sends renewals a second time, on another connection, if the first has not answered in time. So a
 * silent connection costs a part of the lease and not all of it. Only renewals go this way, since a
 * second copy of one can do no harm however late it arrives.
 */
final class HedgedRenewals {
  private final StoreContext context;
  private final ConnectionWorkers usual;
  private final ConnectionWorkers spare;

  /** A sixth of the lease. A renewal leaves with two thirds to go, so half is left after that. */
  private final long leastPatienceNanos;

  /** How long recent tries took: the slowest, fading by an eighth with each that was faster. */
  private volatile long recentNanos;

  /** The last try on the usual route that the spare one overtook. While it hangs, others may. */
  private volatile CompletableFuture<?> overtaken = CompletableFuture.allOf();

  HedgedRenewals(StoreContext context, ConnectionWorkers usual, ConnectionWorkers spare) {
    this.context = context;
    this.usual = usual;
    this.spare = spare;
    this.leastPatienceNanos =
        Math.min(context.lease().toNanos() / 6, context.storeTimeout().toNanos() / 2);
  }

  /**
   * Ends as the first try does, unless the second succeeds before that.
   *
   * @param probe cheap work that waits for as long as the server is busy with the first try. A full
   *     copy would wait there too, and then do it all again while it held up the next batch.
   */
  <T> CompletableFuture<T> submit(Sql.Work<T> work, Sql.Work<?> probe) {
    long startNanos = context.nanoTime();
    boolean usualFirst = overtaken.isDone();
    CompletableFuture<T> first = (usualFirst ? usual : spare).submit(work);
    CompletableFuture<T> result = first.copy();
    Sql.Work<Optional<T>> ifStillUnanswered =
        connection -> {
          if (!result.isDone()) {
            probe.apply(connection);
          }
          return result.isDone() ? Optional.empty() : Optional.of(work.apply(connection));
        };
    Runnable tryAgain =
        () ->
            (usualFirst ? spare : usual)
                .submit(ifStillUnanswered)
                .thenAccept(
                    answer -> {
                      if (answer.isPresent()) {
                        overtaken = usualFirst ? first : result;
                        result.complete(answer.get());
                      }
                    });
    StoreContext.Scheduled second = context.schedule(patience(), tryAgain);
    first.whenComplete(
        (answer, failure) -> {
          second.cancel();
          if (failure == null) {
            recentNanos = Math.max(context.nanoTime() - startNanos, recentNanos - recentNanos / 8);
          }
        });
    return result;
  }

  // A server that is merely slow would be made slower by second copies, so it gets up to twice as
  // long.
  private Duration patience() {
    return Duration.ofNanos(
        Math.max(leastPatienceNanos, 2 * Math.min(recentNanos, leastPatienceNanos)));
  }
}
