package dev.latchkey.jdbc.internal.store;

import dev.latchkey.jdbc.internal.dialect.Sql;
import dev.latchkey.jdbc.internal.pool.ConnectionWorkers;
import dev.latchkey.spi.Batcher;
import dev.latchkey.spi.StoreContext;
import java.util.concurrent.CompletionStage;

/** Runs statements one at a time, so that a flood of them leaves the other connections alone. */
final class QueryLane {
  private final Batcher<Sql.Work<?>, Object> turns;

  QueryLane(StoreContext context, ConnectionWorkers connections) {
    this.turns =
        Batcher.create(
            context,
            1,
            1,
            turn -> connections.submit(turn.get(0).input()).thenAccept(turn.get(0)::complete));
  }

  @SuppressWarnings("unchecked") // Each turn is answered with the result of its own work.
  <T> CompletionStage<T> run(Sql.Work<T> work) {
    return turns.submit(work).thenApply(result -> (T) result);
  }
}
