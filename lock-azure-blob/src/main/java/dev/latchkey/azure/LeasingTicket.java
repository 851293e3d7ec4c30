package dev.latchkey.azure;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import dev.latchkey.LockMode;
import dev.latchkey.spi.Outcome;
import dev.latchkey.spi.Printable;
import dev.latchkey.spi.Release;
import dev.latchkey.spi.Renewal;
import dev.latchkey.spi.Request;
import dev.latchkey.spi.StoreRefusedException;
import dev.latchkey.spi.Ticket;
import java.time.Duration;
import java.util.concurrent.CompletionStage;

/**
 * A request that holds its lock once it has both the record's grant and the blob's lease, for as
 * long as it has both. The record gives the order and the token, and the lease keeps other programs
 * out.
 */
final class LeasingTicket implements Ticket {
  private final Ticket record;
  private final BlobLease lease;
  private final Request request;
  private final Duration pollInterval;
  private boolean mayHaveLease;
  private boolean released;

  LeasingTicket(Ticket record, BlobLease lease, Request request, Duration pollInterval) {
    this.record = record;
    this.lease = lease;
    this.request = request;
    this.pollInterval = pollInterval;
  }

  @Override
  public CompletionStage<Outcome> acquire() {
    if (request.mode() == LockMode.SHARED) {
      return refusal("there are no read locks, since a blob's lease has one holder");
    }
    if (!lease.hasBlobName()) {
      return refusal(
          "a name must also be a blob's: it has no backslash or control character, and no part"
              + " between slashes is empty or ends in a dot. "
              + BlobRecords.FOLDER
              + " is reserved");
    }
    return record
        .acquire()
        .thenCompose(
            outcome ->
                outcome.kind() == Outcome.Kind.GRANTED && !released
                    ? takeLease(outcome)
                    : completedFuture(released ? Outcome.gone() : outcome));
  }

  @Override
  public CompletionStage<Renewal> renew() {
    long leasedUntil = lease.validUntilNanos();
    return record
        .renew()
        .thenCombine(
            lease.renew(),
            (renewal, leased) ->
                leased && !renewal.isGone()
                    ? Renewal.validUntil(Math.min(renewal.validUntilNanos(), leasedUntil))
                    : Renewal.gone());
  }

  @Override
  public CompletionStage<Void> amend(LockMode mode, String description) {
    return record.amend(mode, description);
  }

  @Override
  public CompletionStage<Void> describeWaiting(String description) {
    return record.describeWaiting(description);
  }

  @Override
  public CompletionStage<?> whenWanted() {
    return record.whenWanted();
  }

  @Override
  public CompletionStage<Boolean> raiseTokenFloor(long floor) {
    return record.raiseTokenFloor(floor);
  }

  // The lease goes first, so that the next in line finds it free. If that fails, the record is
  // released all the same, and the failure makes the engine try again.
  @Override
  public CompletionStage<Release> release() {
    boolean repeated = released;
    released = true;
    if (!mayHaveLease) {
      return record.release();
    }
    CompletionStage<Boolean> freed = lease.release();
    return freed
        .handle((found, failure) -> true)
        .thenCompose(ended -> record.release())
        .thenCombine(freed, (release, found) -> found || repeated ? release : Release.NOT_FOUND);
  }

  private CompletionStage<Outcome> takeLease(Outcome grant) {
    mayHaveLease = true;
    long validUntil = Math.min(grant.validUntilNanos(), lease.validUntilNanos());
    return lease
        .acquire()
        .thenCompose(
            leased -> {
              if (leased) {
                return completedFuture(Outcome.granted(grant.token(), grant.span(), validUntil));
              }
              // Each further try also extends the record's grant, and so keeps the first place.
              return request.mayQueue()
                  ? completedFuture(Outcome.queued(pollInterval))
                  : record.release().thenApply(release -> Outcome.busy());
            });
  }

  private CompletionStage<Outcome> refusal(String reason) {
    return failedFuture(
        new StoreRefusedException(
            "Cannot lock " + Printable.quote(request.name()) + ". With blobLeases, " + reason,
            null));
  }
}
