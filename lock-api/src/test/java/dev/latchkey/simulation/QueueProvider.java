package dev.latchkey.simulation;

import dev.latchkey.Guarantee;
import dev.latchkey.LockMode;
import dev.latchkey.spi.LockStore;
import dev.latchkey.spi.NamePage;
import dev.latchkey.spi.Occupant;
import dev.latchkey.spi.Outcome;
import dev.latchkey.spi.Release;
import dev.latchkey.spi.Renewal;
import dev.latchkey.spi.Request;
import dev.latchkey.spi.Snapshot;
import dev.latchkey.spi.StoreContext;
import dev.latchkey.spi.Ticket;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletionStage;

/** The provider for a {@link QueueServer}, written straight against the SPI. */
final class QueueProvider implements LockStore {
  private final QueueServer server;
  private final StoreContext context;
  private final Link link;
  private final long lease;

  QueueProvider(QueueServer server, StoreContext context, Link link) {
    this.server = server;
    this.context = context;
    this.link = link;
    this.lease = context.lease().toNanos();
  }

  @Override
  public Ticket ticket(Request request) {
    return new QueueTicket(request);
  }

  @Override
  public CompletionStage<Boolean> claim(String name, String id, Duration keep) {
    return link.call(() -> server.claims.claim(name, id, keep));
  }

  @Override
  public CompletionStage<Snapshot> inspect(String name, int maxWaiters) {
    return link.call(
        () -> {
          List<Occupant> holders = new ArrayList<>();
          List<Occupant> waiters = new ArrayList<>();
          for (QueueServer.Entry entry : server.live(name)) {
            (entry.token == 0 ? waiters : holders)
                .add(Occupant.of(entry.request.id(), entry.request.mode(), entry.description));
          }
          List<Occupant> first = waiters.subList(0, Math.min(maxWaiters, waiters.size()));
          return server.perhapsStale(name, Snapshot.of(holders, first, waiters.size()));
        });
  }

  @Override
  public CompletionStage<NamePage> list(String prefix, String cursor) {
    throw new UnsupportedOperationException("No worker lists locks");
  }

  @Override
  public CompletionStage<Boolean> revoke(String name, String holderId) {
    return link.call(() -> server.revoke(name, holderId));
  }

  @Override
  public CompletionStage<Long> highestToken() {
    return link.call(() -> server.raiseTokens(0));
  }

  @Override
  public CompletionStage<Void> raiseTokenFloor(long floor) {
    return link.call(() -> server.raiseTokens(floor)).thenRun(() -> {});
  }

  @Override
  public Set<Guarantee> guarantees() {
    return Set.of(Guarantee.WAKES_WAITERS);
  }

  @Override
  public void close() {}

  private long validUntil() {
    return context.nanoTime() + lease - lease / 100;
  }

  private record Standing(QueueServer.Entry entry, long token) {}

  private final class QueueTicket implements Ticket {
    private final Request request;

    /** The entry that the server first reported. Any other is a late acquire's. */
    private QueueServer.Entry entry;

    QueueTicket(Request request) {
      this.request = request;
    }

    @Override
    public CompletionStage<Outcome> acquire() {
      long validUntil = validUntil();
      boolean mayJoin = entry == null;
      return link.call(
              () -> {
                QueueServer.Entry found = server.acquire(request, link, mayJoin);
                return new Standing(found, found == null ? 0 : found.token);
              })
          .thenApply(standing -> outcome(standing, validUntil));
    }

    @Override
    public CompletionStage<Renewal> renew() {
      long validUntil = validUntil();
      return link.call(() -> server.renew(entry) ? Renewal.validUntil(validUntil) : Renewal.gone());
    }

    // No worker downgrades.
    @Override
    public CompletionStage<Void> amend(LockMode mode, String description) {
      return link.call(
          () -> {
            entry.description = description;
            return null;
          });
    }

    @Override
    public CompletionStage<Void> describeWaiting(String description) {
      return amend(request.mode(), description);
    }

    @Override
    public CompletionStage<Boolean> raiseTokenFloor(long floor) {
      return link.call(
          () -> {
            server.raiseTokens(floor);
            return server.find(request) == entry;
          });
    }

    @Override
    public CompletionStage<Release> release() {
      return link.call(() -> server.release(request) ? Release.RELEASED : Release.NOT_FOUND);
    }

    private Outcome outcome(Standing standing, long validUntil) {
      if (entry == null) {
        entry = standing.entry;
      }
      if (entry == null) {
        return Outcome.busy();
      }
      if (entry != standing.entry) {
        return Outcome.gone();
      }
      return standing.token == 0
          ? Outcome.queued(Duration.ofNanos(lease / 3))
          : Outcome.granted(standing.token, server.span, validUntil);
    }
  }
}
