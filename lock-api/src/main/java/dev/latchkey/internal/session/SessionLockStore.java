package dev.latchkey.internal.session;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.latchkey.Guarantee;
import dev.latchkey.LockMode;
import dev.latchkey.internal.session.SessionDriver.QueueHead;
import dev.latchkey.internal.session.SessionDriver.StoredEntry;
import dev.latchkey.spi.ClaimStore;
import dev.latchkey.spi.LockStore;
import dev.latchkey.spi.NamePage;
import dev.latchkey.spi.Occupant;
import dev.latchkey.spi.Request;
import dev.latchkey.spi.Snapshot;
import dev.latchkey.spi.Ticket;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletionStage;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Makes a {@link LockStore} of a {@link SessionDriver}. */
public final class SessionLockStore implements LockStore {
  private final Supplier<? extends SessionDriver> current;
  private final Runnable close;

  /**
   * Creates the store.
   *
   * @param current gives the present session. A ticket or a call stays on the one that it began on.
   * @param close does {@link LockStore#close}
   */
  public SessionLockStore(Supplier<? extends SessionDriver> current, Runnable close) {
    this.current = current;
    this.close = close;
  }

  @Override
  public Ticket ticket(Request request) {
    return new SessionTicket(request, current.get());
  }

  @Override
  public CompletionStage<Boolean> claim(String name, String id, Duration keep) {
    return current.get().claim(name, id, keep);
  }

  @Override
  public Optional<ClaimStore> claims() {
    return current.get().claims();
  }

  @Override
  public CompletionStage<Snapshot> inspect(String name, int maxWaiters) {
    SessionDriver session = current.get();
    return session
        .readHead(name, maxWaiters)
        .thenCompose(
            head -> session.readOffset().thenApply(offset -> snapshot(head, offset, maxWaiters)));
  }

  @Override
  public CompletionStage<NamePage> list(String prefix, @Nullable String cursor) {
    return current.get().list(prefix, cursor);
  }

  @Override
  public CompletionStage<Boolean> revoke(String name, String holderId) {
    SessionDriver session = current.get();
    return session
        .readHead(name, 0)
        .thenCompose(
            head ->
                holders(head).stream()
                    .filter(entry -> entry.occupant().id().equals(holderId))
                    .findFirst()
                    .map(session::evict)
                    .orElse(completedFuture(false)));
  }

  @Override
  public CompletionStage<Long> highestToken() {
    SessionDriver session = current.get();
    return session
        .revision()
        .thenCompose(
            now ->
                session.readOffset().thenApply(read -> TokenOffset.lastToken(now, read.value())));
  }

  @Override
  public CompletionStage<Void> raiseTokenFloor(long floor) {
    SessionDriver session = current.get();
    return session.revision().thenCompose(now -> TokenOffset.raise(session, floor, now));
  }

  @Override
  public CompletionStage<Boolean> purge() {
    return current.get().purge();
  }

  @Override
  public CompletionStage<Optional<String>> serverVersion() {
    return current.get().serverVersion();
  }

  /** Revisions start again in an empty store, so tokens do not survive the loss of its data. */
  @Override
  public Set<Guarantee> guarantees() {
    return Set.of(
        Guarantee.SURVIVES_RESTART,
        Guarantee.SURVIVES_FAILOVER,
        Guarantee.SURVIVES_CLOCK_JUMP,
        Guarantee.NO_EVICTION,
        Guarantee.WAKES_WAITERS);
  }

  @Override
  public void close() {
    close.run();
  }

  private static List<StoredEntry> holders(QueueHead head) {
    long readers =
        head.entries().stream().takeWhile(e -> e.occupant().mode() == LockMode.SHARED).count();
    return head.entries().stream().limit(Math.max(1, readers)).toList();
  }

  private static Snapshot snapshot(QueueHead head, TokenOffset offset, int maxWaiters) {
    List<Occupant> holders = holders(head).stream().map(entry -> holder(entry, offset)).toList();
    List<Occupant> waiters =
        head.entries().stream()
            .skip(holders.size())
            .limit(maxWaiters)
            .map(StoredEntry::occupant)
            .toList();
    return Snapshot.of(holders, waiters, head.length() - holders.size());
  }

  /** If the offset has changed since the entry was made, only its owner knows which one it read. */
  private static Occupant holder(StoredEntry entry, TokenOffset offset) {
    return entry.occupant().isForeign() || offset.changedAt() > entry.createdAt()
        ? entry.occupant()
        : entry.occupant().withToken(TokenOffset.firstToken(entry.createdAt(), offset.value()));
  }
}
