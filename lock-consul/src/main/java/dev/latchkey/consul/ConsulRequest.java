package dev.latchkey.consul;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.latchkey.LockMode;
import dev.latchkey.internal.session.QueueEntry;
import dev.latchkey.internal.session.QueueRead;
import dev.latchkey.internal.session.RequestDriver;
import dev.latchkey.internal.support.SingleFlight;
import dev.latchkey.spi.Renewal;
import dev.latchkey.spi.Request;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.CompletionStage;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A request as a key that its session has locked, placed in its queue by its create index. */
final class ConsulRequest implements RequestDriver {
  /** A try for the gate is repeated only if another request has just written to it. */
  private static final int GATE_TRIES = 8;

  private final Request request;
  private final String queue;
  private final String gateKey;
  private final ConsulDriver driver;
  private final ConsulSession session;
  private final Transactions transactions;
  private final Watches watches;
  private final SingleFlight<Boolean> removal = SingleFlight.untilItSucceeds();

  private volatile String key = "";
  private volatile @Nullable Stored entry;
  private volatile Optional<Stored> seenGate = Optional.empty();

  /** The gate as this request wrote it, if no other request relies on that. */
  private volatile @Nullable Stored ownGate;

  private volatile boolean hasTurn;

  /** Whether a write has failed, and so may yet arrive. */
  private volatile boolean isInDoubt;

  private volatile boolean isLeaving;

  ConsulRequest(Request request, ConsulDriver driver) {
    this.request = request;
    this.queue = driver.client.layout.queue(request.name());
    this.gateKey = Layout.gate(queue);
    this.driver = driver;
    this.session = driver.session;
    this.transactions = driver.client.transactions;
    this.watches = driver.watches;
  }

  @Override
  public String reserveKey() {
    key = driver.slots.reserve(queue, request.id());
    return key;
  }

  @Override
  public CompletionStage<JoinResult> join(boolean list) {
    return noteFailure(join(list, list && driver.gates.isLikelyFree(queue)));
  }

  private CompletionStage<JoinResult> join(boolean list, boolean withGate) {
    String value = Stored.value(request.mode(), request.id(), request.description());
    String listed = list ? queue + "/" : key;
    return session
        .write(
            queue,
            id -> {
              List<Op> ops =
                  new ArrayList<>(List.of(Op.requireAbsent(key), Op.lock(key, value, 0, id)));
              if (withGate) {
                ops.addAll(
                    Gates.replace(
                        queue,
                        Optional.empty(),
                        Stored.value(request.mode(), request.id(), ""),
                        id));
              }
              ops.add(Op.read(listed));
              return ops;
            })
        .thenCompose(
            written -> {
              if (written.succeeded()) {
                return joined(written, list, withGate);
              }
              return withGate
                  ? join(list, false)
                  : transactions
                      .read(List.of(listed))
                      .thenCompose(read -> joined(read, list, false));
            });
  }

  private CompletionStage<JoinResult> joined(Result read, boolean list, boolean withGate) {
    Stored own = read.get(key).orElseThrow(() -> new IllegalStateException("Consul made no key"));
    if (!own.occupant().id().equals(request.id())) {
      // An earlier request's key is back, as after a restore.
      return completedFuture(JoinResult.keyTakenBy(own.entry()));
    }
    entry = own;
    if (!list) {
      return completedFuture(new JoinResult(own.entry(), own.createdAt(), null));
    }
    boolean isAlone = read.requestsIn(queue).size() == 1;
    driver.gates.note(queue, !isAlone);
    hasTurn = withGate && isAlone;
    if (withGate && (isAlone || request.mode() == LockMode.EXCLUSIVE)) {
      ownGate = read.get(gateKey).orElse(null);
    }
    return queueRead(read, read.requestsIn(queue))
        .thenApply(listing -> new JoinResult(own.entry(), own.createdAt(), listing));
  }

  @Override
  public CompletionStage<QueueRead> readQueueThrough(long position) {
    return transactions
        .read(List.of(queue + "/"))
        .thenCompose(read -> queueRead(read, read.requestsIn(queue)));
  }

  @Override
  public CompletionStage<QueueRead> probe(QueueEntry own, List<QueueEntry> ahead) {
    List<String> keys =
        Stream.concat(ahead.stream().map(QueueEntry::key), Stream.of(key, gateKey)).toList();
    return transactions
        .read(keys)
        .thenCompose(
            read -> {
              seenGate = read.get(gateKey);
              List<Stored> found =
                  ahead.stream().flatMap(each -> find(read, each).stream()).toList();
              // This session's own requests report their removal themselves.
              follow(found.stream().findFirst().filter(nearest -> !session.owns(nearest)));
              return queueRead(read, Stream.concat(found.stream(), own(read).stream()).toList());
            });
  }

  @Override
  public CompletionStage<?> whenJoinedBehind(QueueEntry own) {
    return driver.arrivals.await(own, () -> isLeaving);
  }

  @Override
  public boolean hasTurn() {
    return hasTurn;
  }

  @Override
  public CompletionStage<Turn> takeTurn() {
    return noteFailure(takeTurn(requireNonNull(entry), seenGate, GATE_TRIES))
        .whenComplete((turn, failure) -> hasTurn = turn == Turn.TAKEN);
  }

  private CompletionStage<Turn> takeTurn(Stored own, Optional<Stored> gate, int tries) {
    if (gate.filter(Gates::isForeign).isPresent()) {
      follow(gate);
      return completedFuture(Turn.BLOCKED);
    }
    if (gate.filter(seen -> Gates.covers(seen, own)).isPresent()) {
      return completedFuture(Turn.TAKEN);
    }
    return driver
        .gates
        .take(own, gate)
        .thenCompose(
            taken -> {
              if (taken.succeeded()) {
                ownGate = own.mode() == LockMode.EXCLUSIVE ? taken.get(gateKey).orElse(null) : null;
                return completedFuture(Turn.TAKEN);
              }

              if (taken.failedWith("lock delay")) {
                return completedFuture(Turn.BLOCKED);
              }
              if (tries == 1) {
                throw new IllegalStateException("Consul said " + taken.errors());
              }
              // The gate has changed, or the request has: it is gone, or has a new description.
              return transactions
                  .read(List.of(key, gateKey))
                  .thenCompose(
                      read ->
                          own(read)
                              .map(now -> takeTurn(now, read.get(gateKey), tries - 1))
                              .orElse(completedFuture(Turn.GONE)));
            });
  }

  @Override
  public boolean hasSessionEnded() {
    return session.hasEnded();
  }

  @Override
  public OptionalLong recentValidity() {
    return session.recentValidity();
  }

  @Override
  public CompletionStage<Renewal> confirm(QueueEntry own) {
    return session
        .extend()
        .thenCombine(
            transactions.read(List.of(key, gateKey)),
            (validity, read) -> {
              Optional<Stored> gate = read.get(gateKey);
              if (own(read).isEmpty() || gate.filter(Gates::isForeign).isPresent()) {
                return Renewal.gone();
              }
              if (gate.filter(session::owns).isEmpty()) {
                // The reader whose session has the gate may have died, and would take it along.
                noteFailure(driver.gates.take(own(read).get(), gate));
              }
              return Renewal.validUntil(validity);
            });
  }

  @Override
  public CompletionStage<Renewal> confirmWithOthers(QueueEntry own) {
    return confirm(own);
  }

  @Override
  public CompletionStage<?> rewrite(QueueEntry own, LockMode mode, String description) {
    return rewrite(Optional.ofNullable(entry), mode, Stored.value(mode, request.id(), description));
  }

  private CompletionStage<Void> rewrite(Optional<Stored> seen, LockMode mode, String value) {
    if (seen.isEmpty() || (seen.get().mode() == LockMode.SHARED && mode == LockMode.EXCLUSIVE)) {
      return completedFuture(null);
    }
    return transactions
        .write(key, List.of(Op.replace(key, seen.get().modifiedAt(), value), Op.read(key)))
        .thenCompose(
            written -> {
              if (!written.succeeded()) {
                return transactions
                    .read(List.of(key))
                    .thenCompose(read -> rewrite(own(read), mode, value));
              }
              own(written).ifPresent(now -> entry = now);
              driver.waiters().changed(key);
              return completedFuture(null);
            });
  }

  @Override
  public CompletionStage<Boolean> remove() {
    if (key.isEmpty()) {
      return completedFuture(false);
    }
    isLeaving = true;
    follow(Optional.empty());
    return removal.share(
        () ->
            noteFailure(remove(ownGate))
                .whenComplete(
                    (found, failure) -> {
                      driver.slots.release(key, !isInDoubt);
                      if (isInDoubt) {
                        driver.sweeper.suspect(queue);
                      }
                    }));
  }

  private CompletionStage<Boolean> remove(@Nullable Stored gate) {
    Stored known = entry;
    // A key in doubt is never used again, so any deletion of it is safe however late it arrives.
    if (known == null) {
      isInDoubt = true;
    }
    Op deletion = known == null || isInDoubt ? Op.delete(key) : Op.deleteUnchanged(known);
    return transactions
        .write(
            key,
            List.of(
                Op.read(key), deletion, gate == null ? Op.read(gateKey) : Op.deleteUnchanged(gate)))
        .thenCompose(
            result -> {
              if (!result.succeeded()) {
                if (gate == null && isInDoubt) {
                  throw new IllegalStateException("Consul said " + result.errors());
                }
                if (result.failedAt(1)) {
                  isInDoubt = true;
                }
                return remove(null);
              }
              if (known != null) {
                driver.waiters().removed(known.entry());
              }
              if (gate == null && result.get(gateKey).filter(this::mayBeLeftOver).isPresent()) {
                driver.sweeper.sweep(queue);
              }
              return completedFuture(result.get(key).filter(session::owns).isPresent());
            });
  }

  private boolean mayBeLeftOver(Stored gate) {
    return gate.mode() == LockMode.SHARED || gate.occupant().id().equals(request.id());
  }

  private void follow(Optional<Stored> blocker) {
    Stored own = entry;
    if (own == null || !request.mayQueue()) {
      return;
    }
    blocker.ifPresent(
        followed ->
            watches.follow(
                own,
                followed,
                isRemoved -> {
                  if (isRemoved && !followed.key().equals(gateKey)) {
                    driver.waiters().removed(followed.entry());
                  } else {
                    request.wake();
                  }
                }));
    if (blocker.isEmpty() || isLeaving) {
      watches.unfollow(own);
    }
  }

  private CompletionStage<QueueRead> queueRead(Result read, List<Stored> requests) {
    return session
        .withoutExpired(requests)
        .thenApply(
            left ->
                new QueueRead(left.stream().map(Stored::entry).toList(), read.offset().value(), 0));
  }

  private Optional<Stored> own(Result read) {
    return find(read, requireNonNull(entry).entry()).filter(session::owns);
  }

  private static Optional<Stored> find(Result read, QueueEntry wanted) {
    return read.get(wanted.key()).filter(stored -> stored.createdAt() == wanted.position());
  }

  private <T> CompletionStage<T> noteFailure(CompletionStage<T> write) {
    return write.whenComplete(
        (result, failure) -> {
          if (failure != null) {
            isInDoubt = true;
          }
        });
  }
}
