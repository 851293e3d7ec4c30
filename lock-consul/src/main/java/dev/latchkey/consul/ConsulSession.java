package dev.latchkey.consul;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.latchkey.internal.support.RepeatingTask;
import dev.latchkey.internal.support.SingleFlight;
import dev.latchkey.internal.support.Stages;
import dev.latchkey.spi.Failures;
import dev.latchkey.spi.StoreRefusedException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;

/**
 * The session that a client's requests are locked by: made on first use, and kept alive.
 *
 * <p>No hold rests on the session's TTL. Only the leader times that, a deposed one still confirms
 * renewals, and one that stalled may end a healthy session minutes later. What makes a hold safe is
 * the <i>lock delay</i>. When the session ends, for whatever reason, its keys stay in their queues,
 * and for one lease Consul lets nobody lock them. A key is removed only by locking it first. So a
 * committed write that finds the session alive shows that its keys will stay for a lease from when
 * that write was sent.
 */
final class ConsulSession {
  /** Consul cuts a longer lock delay down to this, and says nothing. */
  static final Duration LONGEST_LEASE = Duration.ofSeconds(60);

  private static final Duration RETRY = Duration.ofMillis(100);

  /** For a server's clock that runs faster than ours. */
  private static final int DRIFT_PERCENT = 1;

  private final ConsulClient client;
  private final Duration lease;
  private final Runnable onEnd;
  private final SingleFlight<String> creation = SingleFlight.untilItSucceeds();
  private final SingleFlight<Long> heartbeat = new SingleFlight<>();
  private volatile String id = "";
  private volatile long confirmedAt = Long.MIN_VALUE / 2;
  private volatile boolean ended;

  ConsulSession(ConsulClient client, Runnable onEnd) {
    this.client = client;
    this.lease = client.context.lease();
    this.onEnd = onEnd;
  }

  CompletionStage<String> id() {
    return creation.share(this::create);
  }

  boolean hasEnded() {
    return ended;
  }

  boolean owns(Stored stored) {
    return stored.isLocked() && stored.session().equals(id);
  }

  /** Does {@link Transactions#write} with operations that name this session. */
  CompletionStage<Result> write(String group, Function<String, List<Op>> ops) {
    return id().thenCompose(known -> client.transactions.write(group, ops.apply(known)))
        .thenApply(this::endIfInvalid);
  }

  /** Returns until when the session's keys are safe, if it has been confirmed lately. */
  OptionalLong recentValidity() {
    return isYoungerThan(3) ? OptionalLong.of(validity()) : OptionalLong.empty();
  }

  /** Gives until when the session's keys are safe, by a confirmation that all who ask now share. */
  CompletionStage<Long> extend() {
    return isYoungerThan(16) ? completedFuture(validity()) : heartbeat.share(this::beat);
  }

  /** Commits a write that needs the session and leaves nothing, and gives its index. */
  CompletionStage<Long> commit() {
    String key = client.layout.heartbeat();
    return id().thenCompose(
            known ->
                client.transactions.writeNow(List.of(Op.lock(key, "", 0, known), Op.delete(key))))
        .thenApply(
            result ->
                endIfInvalid(result)
                    .get(key)
                    .orElseThrow(() -> new IllegalStateException("Consul said " + result.errors()))
                    .modifiedAt());
  }

  /** Returns a queue's requests as read, less those of ended sessions that could now be removed. */
  CompletionStage<List<Stored>> withoutExpired(List<Stored> requests) {
    if (requests.stream().allMatch(Stored::isLocked)) {
      return completedFuture(requests);
    }
    return Stages.all(requests.stream().map(this::unlessExpired))
        .thenApply(left -> left.stream().flatMap(Optional::stream).toList());
  }

  CompletionStage<?> close() {
    ended = true;
    return id.isEmpty() ? completedFuture(null) : client.sessions.destroy(id);
  }

  private CompletionStage<Optional<Stored>> unlessExpired(Stored request) {
    if (request.isLocked()) {
      return completedFuture(Optional.of(request));
    }
    String key = request.key();
    return write(
            key,
            known ->
                List.of(Op.requireUnchanged(request), Op.lock(key, "", 0, known), Op.delete(key)))
        .<Optional<Stored>>thenApply(
            result ->
                result.succeeded() || result.failedAt(0) ? Optional.empty() : Optional.of(request))
        .exceptionallyCompose(
            // An operator who can have no session still sees the queue, with what is left in it.
            failure ->
                client.context.isAdminOnly()
                        && Failures.unwrap(failure) instanceof StoreRefusedException
                    ? completedFuture(Optional.of(request))
                    : CompletableFuture.failedFuture(failure));
  }

  private CompletionStage<String> create() {
    long sentAt = client.context.nanoTime();
    return client
        .sessions
        .createForRequests(lease)
        .thenApply(
            created -> {
              id = created;
              confirmedAt = sentAt;
              keepAlive();
              return created;
            });
  }

  private void keepAlive() {
    Duration pause = lease.dividedBy(4);
    RepeatingTask.start(
        client.context,
        pause,
        () -> !ended,
        () -> extend().handle((validity, failure) -> failure == null ? pause : RETRY));
  }

  private CompletionStage<Long> beat() {
    long sentAt = client.context.nanoTime();
    return id().thenCompose(client.sessions::renew)
        .thenCombine(
            commit(),
            (renewed, index) -> {
              confirmedAt = sentAt;
              return validity();
            });
  }

  private Result endIfInvalid(Result result) {
    if (!result.succeeded() && result.failedWith("invalid session \"" + id)) {
      ended = true;
      onEnd.run();
      throw new IllegalStateException("The session with Consul has ended");
    }
    return result;
  }

  private long validity() {
    return confirmedAt + lease.toNanos() / 100 * (100 - DRIFT_PERCENT);
  }

  private boolean isYoungerThan(int partsOfLease) {
    return client.context.nanoTime() - confirmedAt < lease.toNanos() / partsOfLease;
  }
}
