package dev.latchkey.internal.memory;

import static java.util.Objects.requireNonNullElse;

import dev.latchkey.Guarantee;
import dev.latchkey.spi.ClaimStore;
import dev.latchkey.spi.LockStore;
import dev.latchkey.spi.NamePage;
import dev.latchkey.spi.Request;
import dev.latchkey.spi.Snapshot;
import dev.latchkey.spi.StoreContext;
import dev.latchkey.spi.StoredClaim;
import dev.latchkey.spi.Ticket;
import java.time.Duration;
import java.util.List;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/** One client's connection to a {@link MemoryServer}. */
final class MemoryLockStore implements LockStore {
  private static final int PAGE_SIZE = 500;

  private final MemoryServer server;
  private final StoreContext context;
  private final ClaimStore claims = new Claims();

  MemoryLockStore(MemoryServer server, StoreContext context) {
    this.server = server;
    this.context = context;
  }

  @Override
  public Ticket ticket(Request request) {
    return new MemoryTicket(server, context, request);
  }

  @Override
  public CompletionStage<Boolean> claim(String name, String id, Duration keep) {
    return claims.take(name, id, keep, "");
  }

  @Override
  public Optional<ClaimStore> claims() {
    return Optional.of(claims);
  }

  @Override
  public CompletionStage<Snapshot> inspect(String name, int maxWaiters) {
    return server.serve(now -> server.locks.inspect(key(name), maxWaiters, now));
  }

  @Override
  public CompletionStage<NamePage> list(String prefix, @Nullable String cursor) {
    return server.serve(now -> page(server.locks.keys(), prefix, cursor));
  }

  @Override
  public CompletionStage<Boolean> revoke(String name, String holderId) {
    return server.serve(
        now -> server.locks.evict(key(name), holder -> holder.request.id().equals(holderId)));
  }

  @Override
  public CompletionStage<Long> highestToken() {
    return server.serve(now -> server.locks.raiseTokens(0));
  }

  @Override
  public CompletionStage<Void> raiseTokenFloor(long floor) {
    return server.serve(now -> server.locks.raiseTokens(floor)).thenRun(() -> {});
  }

  @Override
  public Set<Guarantee> guarantees() {
    return Set.of(Guarantee.SURVIVES_CLOCK_JUMP, Guarantee.NO_EVICTION, Guarantee.WAKES_WAITERS);
  }

  @Override
  public void close() {}

  private String key(String name) {
    return MemoryServer.key(context.namespace(), name);
  }

  private NamePage page(NavigableSet<String> keys, String prefix, @Nullable String cursor) {
    List<String> names =
        keys.tailSet(key(requireNonNullElse(cursor, prefix)), cursor == null).stream()
            .takeWhile(key -> key.startsWith(key(prefix)))
            .limit(PAGE_SIZE)
            .map(MemoryServer::nameIn)
            .toList();
    return NamePage.of(names, names.size() < PAGE_SIZE ? null : names.get(PAGE_SIZE - 1));
  }

  private final class Claims implements ClaimStore {
    @Override
    public CompletionStage<Boolean> take(
        String name, String id, Duration keep, String description) {
      return server.serve(
          now -> server.claims.claim(key(name), id, description, now + keep.toNanos()));
    }

    @Override
    public CompletionStage<Optional<StoredClaim>> inspect(String name) {
      return server.serve(now -> server.claims.inspect(key(name), now));
    }

    @Override
    public CompletionStage<NamePage> list(String prefix, @Nullable String cursor) {
      return server.serve(now -> page(server.claims.keys(), prefix, cursor));
    }

    @Override
    public CompletionStage<Boolean> clear(String name, String id) {
      return server.serve(now -> server.claims.clear(key(name), id));
    }
  }
}
