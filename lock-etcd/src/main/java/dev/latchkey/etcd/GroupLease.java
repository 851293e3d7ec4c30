package dev.latchkey.etcd;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.latchkey.internal.support.SingleFlight;
import dev.latchkey.spi.StoreContext;
import io.etcd.jetcd.options.LeaseOption;
import java.time.Duration;
import java.util.OptionalLong;
import java.util.concurrent.CompletionStage;
import java.util.function.LongConsumer;

/**
 * The lease that a group's keys live on: granted on first use, kept alive, and replaced after each
 * election.
 *
 * <p>Keep-alives are not replicated: each leader has its own table of when leases end. A leader
 * that stalls, is replaced and then returns goes by its old table, and revokes leases that the new
 * leader has kept alive all along. So a keep-alive counts only in the term in which its lease was
 * granted. In a later term the group takes a new lease, which no earlier leader has in its table,
 * and a key is safe for longer only once it is on that one.
 */
final class GroupLease {
  /** etcd's default election timeout. The lease is asked for this much longer, and trusted less. */
  private static final Duration MARGIN = Duration.ofSeconds(1);

  private static final Duration RETRY = Duration.ofMillis(100);

  /** For a server's clock that runs faster than ours. */
  private static final int DRIFT_PERCENT = 1;

  /**
   * A confirmation of a lease.
   *
   * @param term a term that a majority was in before the lease was asked for. The grant's own reply
   *     may name a later term than that of the leader which made it.
   * @param wasInTime whether it came while the one before was valid. If not, it may be of a lease
   *     that was being revoked, which older servers confirm.
   */
  record Beat(long id, long term, long sentNanos, long validUntilNanos, boolean wasInTime) {}

  /** A reply about a lease, and when its request was sent. */
  private record Reply(long id, long ttlSeconds, long sentNanos) {
    Beat beat(long term, boolean wasInTime) {
      long trusted = SECONDS.toNanos(ttlSeconds) / 100 * (100 - DRIFT_PERCENT) - MARGIN.toNanos();
      return new Beat(id, term, sentNanos, sentNanos + trusted, wasInTime);
    }
  }

  private final EtcdCommands commands;
  private final StoreContext context;
  private final LongConsumer afterBeat;
  private final Runnable onEnd;
  private final SingleFlight<Beat> firstGrant = SingleFlight.untilItSucceeds();
  private final SingleFlight<Beat> beating = new SingleFlight<>();
  private final SingleFlight<Void> checking = new SingleFlight<>();
  private volatile Beat last = new Beat(0, 0, 0, 0, false);
  private volatile boolean ended;

  GroupLease(EtcdCommands commands, StoreContext context, LongConsumer afterBeat, Runnable onEnd) {
    this.commands = commands;
    this.context = context;
    this.afterBeat = afterBeat;
    this.onEnd = onEnd;
  }

  /** Gives the lease that keys are to be put on. */
  CompletionStage<Long> id() {
    return firstGrant.share(this::start).thenApply(first -> last.id);
  }

  /** Returns the lease that keys are to be put on, or 0 before the first is granted. */
  long present() {
    return last.id;
  }

  boolean hasEnded() {
    return ended;
  }

  /** Follows a call. If that fails because the lease is gone, this has ended by then. */
  <T> CompletionStage<T> endingIfGone(CompletionStage<T> call) {
    return call.exceptionallyCompose(
        failure ->
            EtcdErrors.isLeaseGone(failure)
                ? checking.share(this::endIfGone).thenCompose(checked -> failedFuture(failure))
                : failedFuture(failure));
  }

  /** Returns until when the keys on a lease are safe, if it has been confirmed lately. */
  OptionalLong recentValidity(long id) {
    Beat beat = last;
    return beat.id == id && beat.wasInTime && isYoungerThan(beat, 3)
        ? OptionalLong.of(beat.validUntilNanos)
        : OptionalLong.empty();
  }

  /** Gives a fresh confirmation, which all who ask about now share. It may be of a new lease. */
  CompletionStage<Beat> extend() {
    Beat beat = last;
    return isYoungerThan(beat, 16)
        ? completedFuture(beat)
        : beating.share(() -> id().thenCompose(this::keepAlive));
  }

  CompletionStage<Void> revoke() {
    ended = true;
    return firstGrant
        .share(() -> failedFuture(new IllegalStateException("There is no lease yet")))
        .thenCompose(first -> commands.revoke(last.id))
        .thenAccept(revoked -> {});
  }

  private boolean isYoungerThan(Beat beat, int partsOfLease) {
    return context.nanoTime() - beat.sentNanos < context.lease().toNanos() / partsOfLease;
  }

  private CompletionStage<Beat> start() {
    return commands
        .term()
        .thenCompose(this::grant)
        .thenApply(
            first -> {
              afterBeat.accept(first.id);
              context.schedule(context.lease().dividedBy(4), this::beat);
              return first;
            });
  }

  /** A lease that is replaced, or that a repeat of this call made, is left to run out. */
  private CompletionStage<Beat> grant(long term) {
    long seconds = context.lease().plus(MARGIN).plusNanos(999_999_999).toSeconds();
    return commands
        .hedgedOnLease(
            leases -> {
              long sentNanos = context.nanoTime();
              return leases
                  .grant(seconds)
                  .thenApply(granted -> new Reply(granted.getID(), granted.getTTL(), sentNanos));
            })
        .thenApply(granted -> record(granted.beat(term, true)));
  }

  private void beat() {
    if (ended) {
      return;
    }
    extend()
        .whenComplete(
            (beat, failure) -> {
              context.schedule(failure == null ? context.lease().dividedBy(4) : RETRY, this::beat);
              if (failure == null) {
                afterBeat.accept(beat.id);
              }
            });
  }

  /**
   * The write after the keep-alive shows that a majority is still in the lease's term. That also
   * rules out a leader that is cut off, which goes on confirming keep-alives.
   */
  private CompletionStage<Beat> keepAlive(long id) {
    CompletionStage<Reply> sent =
        commands.hedgedOnLease(
            leases -> {
              long sentNanos = context.nanoTime();
              return leases
                  .keepAliveOnce(id)
                  .thenApply(kept -> new Reply(id, kept.getTTL(), sentNanos));
            });
    return endingIfGone(sent)
        .thenCompose(kept -> commands.committedTerm().thenCompose(term -> confirm(kept, term)));
  }

  private CompletionStage<Beat> confirm(Reply kept, long term) {
    return term == last.term
        ? completedFuture(record(kept.beat(term, context.nanoTime() < last.validUntilNanos)))
        : grant(term);
  }

  private Beat record(Beat beat) {
    last = beat;
    return beat;
  }

  /**
   * "Lease not found" may be about a lease that has been replaced, or come from a deposed leader
   * that has not heard of the present one. So this asks again, and believes a member that is in the
   * majority's term.
   */
  private CompletionStage<Void> endIfGone() {
    long id = last.id;
    return commands
        .term()
        .thenCompose(
            term ->
                commands
                    .hedgedOnLease(leases -> leases.timeToLive(id, LeaseOption.DEFAULT))
                    .thenAccept(
                        found -> {
                          if (found.getGrantedTTL() == 0
                              && found.getHeader().getRaftTerm() >= term) {
                            ended = true;
                            onEnd.run();
                          }
                        }));
  }
}
