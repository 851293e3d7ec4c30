package dev.latchkey.azure;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.latchkey.Guarantee;
import dev.latchkey.spi.ClaimStore;
import dev.latchkey.spi.LockStore;
import dev.latchkey.spi.NamePage;
import dev.latchkey.spi.Request;
import dev.latchkey.spi.Snapshot;
import dev.latchkey.spi.StoreContext;
import dev.latchkey.spi.Ticket;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/** Locks on records, whose holders also have Azure's own lease on a blob. */
record LeasingStore(
    LockStore records, Container container, Duration pollInterval, StoreContext context)
    implements LockStore {

  @Override
  public Ticket ticket(Request request) {
    BlobLease lease = new BlobLease(container, context, request.name(), request.id());
    return new LeasingTicket(records.ticket(request), lease, request, pollInterval);
  }

  @Override
  public CompletionStage<Boolean> revoke(String name, String holderId) {
    BlobLease lease = new BlobLease(container, context, name, holderId);
    return records
        .revoke(name, holderId)
        .thenCompose(
            revoked ->
                revoked && lease.hasBlobName()
                    // Should this fail, the holder is revoked all the same, and its lease runs out.
                    ? lease.release().handle((found, failure) -> true)
                    : completedFuture(revoked));
  }

  @Override
  public CompletionStage<Boolean> claim(String name, String id, Duration keep) {
    return records.claim(name, id, keep);
  }

  @Override
  public Optional<ClaimStore> claims() {
    return records.claims();
  }

  @Override
  public CompletionStage<Snapshot> inspect(String name, int maxWaiters) {
    return records.inspect(name, maxWaiters);
  }

  @Override
  public CompletionStage<NamePage> list(String prefix, @Nullable String cursor) {
    return records.list(prefix, cursor);
  }

  @Override
  public CompletionStage<Long> highestToken() {
    return records.highestToken();
  }

  @Override
  public CompletionStage<Void> raiseTokenFloor(long floor) {
    return records.raiseTokenFloor(floor);
  }

  @Override
  public CompletionStage<Boolean> purge() {
    return records.purge();
  }

  @Override
  public Set<Guarantee> guarantees() {
    return records.guarantees();
  }

  @Override
  public int maxNamesAtOnce() {
    return records.maxNamesAtOnce();
  }

  @Override
  public void close() {
    records.close();
  }
}
