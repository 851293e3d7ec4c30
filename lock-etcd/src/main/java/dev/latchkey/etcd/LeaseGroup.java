package dev.latchkey.etcd;

import dev.latchkey.internal.session.BulkRenewal;
import dev.latchkey.internal.support.Stages;
import dev.latchkey.spi.StoreContext;
import io.etcd.jetcd.op.Cmp;
import io.etcd.jetcd.op.Op;
import io.etcd.jetcd.options.LeaseOption;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;

/** Some of a client's requests, whose keys share a lease and end with it. */
final class LeaseGroup {
  /**
   * For a user other than root, newer servers check the right to every key of a lease at each put
   * on it. Moving a large lease after an election would then stall the cluster. Smaller groups cost
   * more keep-alives.
   */
  private static final int MAX_KEYS = 500;

  final GroupLease lease;
  final BulkRenewal bulkRenewal;

  /** A slot never passes to another group, so neither a sweep nor a move meets another's key. */
  final KeySlots slots = new KeySlots();

  private final EtcdSession session;

  /** The requests that have entered, and whose keys are not yet known to be deleted. */
  private final AtomicInteger size = new AtomicInteger();

  /** A write that failed can still arrive at any time, so once this is set it stays set. */
  private volatile boolean mayHaveStrays;

  /** The lease that the keys are on, or on their way to. */
  private final AtomicLong gatheredOn = new AtomicLong();

  LeaseGroup(EtcdSession session) {
    StoreContext context = session.context;
    this.session = session;
    this.lease =
        new GroupLease(
            session.commands,
            context,
            this::afterBeat,
            () -> context.schedule(Duration.ZERO, () -> session.dropLost(this)));
    this.bulkRenewal = new BulkRenewal(context, () -> lease.id().thenCompose(this::keysOn));
  }

  /** Called under the session's lock, so only {@link #leave} can run meanwhile. */
  boolean tryEnter() {
    if (size.get() >= MAX_KEYS || lease.hasEnded()) {
      return false;
    }
    size.incrementAndGet();
    return true;
  }

  void leave() {
    size.decrementAndGet();
  }

  boolean isEmpty() {
    return size.get() == 0;
  }

  /** Makes a request's key unless it exists, and then runs {@code get}. */
  CompletionStage<Transactions.Written> add(String key, byte[] value, Op get) {
    return lease
        .id()
        .thenCompose(
            id ->
                noteFailure(
                    session.transactions.write(
                        key,
                        new TxnStep(
                            List.of(Layout.createdAt(key, 0)),
                            List.of(Layout.put(key, value, id), get),
                            List.of(get)))));
  }

  /** Deletes a request's key if a condition holds, and gives whether it did. */
  CompletionStage<Boolean> remove(String key, Cmp condition) {
    return noteFailure(session.transactions.delete(key, condition));
  }

  private <T> CompletionStage<T> noteFailure(CompletionStage<T> write) {
    return lease.endingIfGone(
        write.whenComplete(
            (written, failure) -> {
              if (failure != null) {
                mayHaveStrays = true;
              }
            }));
  }

  private void afterBeat(long id) {
    if (session.dropIfSpare(this)) {
      lease.revoke();
    } else {
      sweep(id);
      gatherOn(id);
    }
  }

  /**
   * Moves all keys once the lease has been replaced. A holder's renewal would move its own, but
   * waiters do not renew. A key that is made on the old lease after this is moved by its request.
   */
  private void gatherOn(long id) {
    long before = gatheredOn.getAndSet(id);
    if (before == id) {
      return;
    }
    session
        .moveInTurn(
            () -> Stages.all(slots.wanted().stream().map(key -> session.rewrites.move(key, lease))))
        .whenComplete(
            (moved, failure) -> {
              if (failure != null) {
                gatheredOn.compareAndSet(id, before);
              }
            });
  }

  /** Deletes the keys that a failed release or a late acquire has left on the lease. */
  private void sweep(long id) {
    if (!mayHaveStrays) {
      return;
    }
    keysOn(id)
        .thenAccept(
            keys -> keys.stream().filter(key -> !slots.isWanted(key)).forEach(this::removeStray));
  }

  /** A request may take the key at any time, so this deletes only the entry that it has read. */
  private void removeStray(String key) {
    session
        .transactions
        .read(List.of(key))
        .thenAccept(
            found ->
                found.entries().stream()
                    .filter(entry -> !slots.isWanted(key))
                    .forEach(entry -> remove(key, Layout.createdAt(key, entry.position()))));
  }

  private CompletionStage<Set<String>> keysOn(long id) {
    return session
        .commands
        .hedgedOnLease(
            leases -> leases.timeToLive(id, LeaseOption.builder().withAttachedKeys().build()))
        .thenApply(
            attached ->
                attached.getKeys().stream()
                    .map(key -> session.layout.requestKey(Layout.keyOf(key)))
                    .collect(Collectors.toSet()));
  }
}
