package dev.latchkey.etcd;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import dev.latchkey.internal.session.ClaimTimers;
import dev.latchkey.internal.session.QueueEntry;
import dev.latchkey.spi.ClaimStore;
import dev.latchkey.spi.NamePage;
import dev.latchkey.spi.PathNames;
import dev.latchkey.spi.StoreContext;
import dev.latchkey.spi.StoredClaim;
import io.etcd.jetcd.KeyValue;
import io.etcd.jetcd.kv.TxnResponse;
import io.etcd.jetcd.options.LeaseOption;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Claims, each a key on a lease of its own, so that etcd removes it. Most losers never ask for one.
 *
 * <p>A new leader starts every lease again in full, and etcd keeps no time from which a client
 * could tell how old a claim is. So each client times the claims that it has won or lost to, and
 * revokes one that an election has made outlast its period.
 */
final class Claims implements ClaimStore {
  private static final String START = "latchkey/1 claim ";

  private static final Duration FIRST_PAUSE = Duration.ofMillis(50);

  private final EtcdCommands commands;
  private final Layout layout;
  private final StoreContext context;
  private final ClaimTimers timers;

  /** By request id, the try that has yet to end, or to deal with the lease of its failed put. */
  private final Map<String, CompletableFuture<Void>> unsettled = new ConcurrentHashMap<>();

  Claims(EtcdCommands commands, Layout layout, StoreContext context) {
    this.layout = layout;
    this.commands = commands;
    this.context = context;
    this.timers = new ClaimTimers(context);
  }

  /**
   * The tries of one request run one after another. Otherwise a put could time out and arrive late,
   * the second try find its key and report a win, and the first then revoke that key's lease.
   */
  @Override
  public CompletionStage<Boolean> take(String name, String id, Duration keep, String description) {
    CompletableFuture<Void> settled = new CompletableFuture<>();
    CompletableFuture<Void> earlier = unsettled.putIfAbsent(id, settled);
    if (earlier != null) {
      return context.bounded(earlier).thenCompose(done -> take(name, id, keep, description));
    }
    String value = START + id + (description.isEmpty() ? "" : " " + description);
    Attempt attempt = new Attempt(layout.claim(name), Layout.bytes(value).getBytes(), keep);
    return attempt
        .run()
        .whenComplete(
            (won, failure) ->
                attempt.cleanUp.thenRun(
                    () -> {
                      unsettled.remove(id);
                      settled.complete(null);
                    }));
  }

  @Override
  public CompletionStage<Optional<StoredClaim>> inspect(String name) {
    return find(name)
        .thenCompose(found -> found.map(this::withTimes).orElse(completedFuture(Optional.empty())));
  }

  @Override
  public CompletionStage<NamePage> list(String prefix, @Nullable String cursor) {
    return commands
        .read(Layout.getPage(layout.claims(), prefix, cursor))
        .thenApply(
            found -> {
              List<String> keys = found.getKvs().stream().map(Layout::keyOf).toList();
              return NamePage.of(
                  keys.stream()
                      .map(QueueEntry::lastSegmentOf)
                      .flatMap(segment -> PathNames.decode(segment).stream())
                      .filter(name -> name.startsWith(prefix))
                      .toList(),
                  found.isMore() ? keys.get(keys.size() - 1) + "\0" : null);
            });
  }

  @Override
  public CompletionStage<Boolean> clear(String name, String id) {
    return find(name)
        .thenCompose(
            found ->
                found
                    .filter(claim -> parse(claim).id().equals(id))
                    .map(this::remove)
                    .orElse(completedFuture(false)));
  }

  /** Ends a claim's lease, which would otherwise outlast its key for the rest of the period. */
  CompletionStage<Boolean> endLease(KeyValue claim) {
    timers.stop(Layout.keyOf(claim), claim.getLease());
    return commands
        .onLease(leases -> leases.revoke(claim.getLease()))
        .handle((revoked, expiredMeanwhile) -> revoked != null);
  }

  private CompletionStage<Boolean> remove(KeyValue claim) {
    String key = Layout.keyOf(claim);
    return commands
        .onlyIf(Layout.delete(key), Layout.createdAt(key, claim.getCreateRevision()))
        .thenCompose(
            deleted -> deleted ? endLease(claim).thenApply(ended -> true) : completedFuture(false));
  }

  private CompletionStage<Optional<KeyValue>> find(String name) {
    return commands
        .read(Layout.get(layout.claim(name)))
        .thenApply(found -> found.getKvs().stream().findAny());
  }

  /** A lease that has gone since the key was read gives no times. */
  private CompletionStage<Optional<StoredClaim>> withTimes(KeyValue claim) {
    return commands
        .onLease(leases -> leases.timeToLive(claim.getLease(), LeaseOption.DEFAULT))
        .thenApply(
            lease ->
                Optional.of(
                    lease.getTTL() < 0
                        ? parse(claim)
                        : parse(claim)
                            .withTimeLeft(Duration.ofSeconds(lease.getTTL()))
                            .withPeriod(Duration.ofSeconds(lease.getGrantedTTL()))));
  }

  private static StoredClaim parse(KeyValue claim) {
    String[] parts = claim.getValue().toString(UTF_8).replaceFirst("^" + START, "").split(" ", 2);
    return StoredClaim.of(parts[0], parts.length > 1 ? parts[1] : "");
  }

  /** Times a claim that was found, by what etcd says is left: whole seconds, rounded down. */
  private void timeFound(String key, long lease, long term) {
    if (lease != 0 && timers.lacksTimer(key, lease)) {
      commands
          .onLease(leases -> leases.timeToLive(lease, LeaseOption.DEFAULT))
          .thenAccept(
              found ->
                  endAfter(Math.min(found.getTTL(), found.getGrantedTTL()) + 1, key, lease, term));
    }
  }

  /** With no election since, etcd ends the lease. */
  private void endAfter(long seconds, String key, long lease, long term) {
    timers.start(
        key,
        lease,
        Duration.ofSeconds(Math.max(0, seconds)),
        () ->
            untilAnswered(commands::term)
                .thenCompose(now -> now == term ? completedFuture(null) : revoke(lease)));
  }

  private CompletionStage<Void> revoke(long lease) {
    return untilAnswered(
        () ->
            commands
                .onLease(leases -> leases.revoke(lease))
                .thenAccept(revoked -> {})
                .exceptionallyCompose(
                    failure ->
                        EtcdErrors.isLeaseGone(failure)
                            ? completedFuture(null)
                            : failedFuture(failure)));
  }

  /** Repeats a call until it succeeds or the client is closed. */
  private <T> CompletionStage<T> untilAnswered(Supplier<CompletionStage<T>> call) {
    CompletableFuture<T> answer = new CompletableFuture<>();
    repeat(call, answer, FIRST_PAUSE);
    return answer;
  }

  private <T> void repeat(
      Supplier<CompletionStage<T>> call, CompletableFuture<T> answer, Duration pause) {
    call.get()
        .whenComplete(
            (reply, failure) -> {
              if (failure == null) {
                answer.complete(reply);
              } else {
                Duration next =
                    pause.compareTo(context.lease()) < 0 ? pause.multipliedBy(2) : pause;
                context.schedule(pause, () -> repeat(call, answer, next));
              }
            });
  }

  /** One try at a claim. */
  private final class Attempt {
    private final String key;
    private final byte[] value;
    private final long seconds;

    /** Ends once the lease of a failed put is known to be in use, or is revoked. */
    private volatile CompletionStage<?> cleanUp = completedFuture(null);

    Attempt(String key, byte[] value, Duration keep) {
      this.key = key;
      this.value = value;
      this.seconds = keep.plusNanos(999_999_999).toSeconds();
    }

    CompletionStage<Boolean> run() {
      return read()
          .thenCompose(
              reply -> {
                long term = reply.getHeader().getRaftTerm();
                List<KeyValue> found = keysIn(reply);
                if (found.isEmpty()) {
                  return commands
                      .onLease(leases -> leases.grant(seconds))
                      .thenCompose(lease -> put(lease.getID(), lease.getTTL(), term));
                }
                timeFound(key, found.get(0).getLease(), term);
                return completedFuture(Arrays.equals(found.get(0).getValue().getBytes(), value));
              });
    }

    private CompletionStage<Boolean> put(long lease, long ttlSeconds, long term) {
      return commands
          .onlyIf(Layout.put(key, value, lease), Layout.createdAt(key, 0))
          .whenComplete(
              (won, failure) -> {
                if (failure != null) {
                  cleanUp = revokeUnlessInUse(lease);
                } else if (!won) {
                  revoke(lease);
                } else {
                  endAfter(ttlSeconds, key, lease, term);
                }
              })
          .thenCompose(won -> won ? completedFuture(true) : run());
    }

    /** A put that has arrived stands, since rivals may have lost to it. */
    private CompletionStage<?> revokeUnlessInUse(long lease) {
      return untilAnswered(this::read)
          .thenCompose(
              reply ->
                  keysIn(reply).stream().anyMatch(stored -> stored.getLease() == lease)
                      ? completedFuture(null)
                      : revoke(lease));
    }

    private CompletionStage<TxnResponse> read() {
      return commands.readAll(List.of(Layout.get(key)));
    }

    private static List<KeyValue> keysIn(TxnResponse reply) {
      return reply.getGetResponses().get(0).getKvs();
    }
  }
}
