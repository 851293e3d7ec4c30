package dev.latchkey.simulation;

import dev.latchkey.Guarantee;
import dev.latchkey.spi.LockStore;
import dev.latchkey.spi.NamePage;
import dev.latchkey.spi.Request;
import dev.latchkey.spi.Snapshot;
import dev.latchkey.spi.Ticket;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.CompletionStage;
import java.util.function.BiFunction;

/** Passes the engine's calls on to its store, and shows each request to the checks. */
record ObservedStore(LockStore store, BiFunction<Request, Ticket, Ticket> observer)
    implements LockStore {
  @Override
  public Ticket ticket(Request request) {
    return observer.apply(request, store.ticket(request));
  }

  @Override
  public CompletionStage<Boolean> claim(String name, String id, Duration keep) {
    return store.claim(name, id, keep);
  }

  @Override
  public CompletionStage<Snapshot> inspect(String name, int maxWaiters) {
    return store.inspect(name, maxWaiters);
  }

  @Override
  public CompletionStage<NamePage> list(String prefix, String cursor) {
    return store.list(prefix, cursor);
  }

  @Override
  public CompletionStage<Boolean> revoke(String name, String holderId) {
    return store.revoke(name, holderId);
  }

  @Override
  public CompletionStage<Long> highestToken() {
    return store.highestToken();
  }

  @Override
  public CompletionStage<Void> raiseTokenFloor(long floor) {
    return store.raiseTokenFloor(floor);
  }

  @Override
  public Set<Guarantee> guarantees() {
    return store.guarantees();
  }

  @Override
  public void close() {
    store.close();
  }
}
