package dev.latchkey.simulation;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.latchkey.LockMode;
import dev.latchkey.internal.session.BulkRenewal;
import dev.latchkey.internal.session.QueueEntry;
import dev.latchkey.internal.session.QueueRead;
import dev.latchkey.internal.session.RequestDriver;
import dev.latchkey.internal.session.RequestDriver.JoinResult;
import dev.latchkey.internal.session.SessionDriver;
import dev.latchkey.internal.session.SessionWaiters;
import dev.latchkey.internal.session.TokenOffset;
import dev.latchkey.spi.NamePage;
import dev.latchkey.spi.Occupant;
import dev.latchkey.spi.Renewal;
import dev.latchkey.spi.Request;
import dev.latchkey.spi.StoreContext;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.CompletionStage;

/** The session kit's driver for a {@link SessionServer}. */
final class SessionCommands implements SessionDriver {
  private final SessionServer server;
  private final SessionConnection.Session session;
  private final SessionServer.Session atServer;
  private final BulkRenewal bulkRenewal;

  SessionCommands(SessionServer server, SessionConnection.Session session, StoreContext context) {
    this.server = server;
    this.session = session;
    this.atServer = session.atServer;
    this.bulkRenewal =
        new BulkRenewal(context, () -> session.call(() -> new HashSet<>(atServer.nodes.keySet())));
  }

  @Override
  public SessionWaiters waiters() {
    return atServer.waiters;
  }

  @Override
  public RequestDriver request(Request request) {
    return new RequestCommands(request);
  }

  @Override
  public CompletionStage<QueueHead> readHead(String name, int waiters) {
    return session.call(
        () ->
            new QueueHead(
                server.queue(name).stream().map(SessionCommands::inFull).toList(),
                server.queue(name).size()));
  }

  @Override
  public CompletionStage<Boolean> evict(StoredEntry entry) {
    return session.call(() -> server.evict(entry.key()));
  }

  @Override
  public CompletionStage<Long> revision() {
    return session.call(() -> server.revision);
  }

  @Override
  public CompletionStage<TokenOffset> readOffset() {
    return session.call(() -> server.offset);
  }

  @Override
  public CompletionStage<Boolean> replaceOffset(TokenOffset expected, byte[] value) {
    return session.call(() -> server.replaceOffset(expected, value));
  }

  @Override
  public CompletionStage<Boolean> claim(String name, String id, Duration keep) {
    return session.call(() -> server.claims.claim(name, id, keep));
  }

  @Override
  public CompletionStage<NamePage> list(String prefix, String cursor) {
    throw new UnsupportedOperationException("No worker lists locks");
  }

  @Override
  public CompletionStage<Boolean> purge() {
    return completedFuture(false);
  }

  private static StoredEntry inFull(SessionServer.Node node) {
    QueueEntry entry = node.entry();
    String description =
        node.owner().rewritten.getOrDefault(entry.key(), node.request().description());
    return new StoredEntry(
        entry.key(), entry.position(), Occupant.of(node.request().id(), entry.mode(), description));
  }

  /** Keeps only the request's entry and the one before it, so that short queues are cut too. */
  private static RequestDriver.JoinResult endOf(RequestDriver.JoinResult joined) {
    QueueRead whole = joined.listing();
    int place = whole.entries().indexOf(joined.entry());
    if (place < 2) {
      return joined;
    }
    QueueRead end =
        new QueueRead(
            whole.entries().subList(place - 1, place + 1), whole.offset(), whole.revision());
    return new RequestDriver.JoinResult(joined.entry(), joined.createdAt(), end).asPartial();
  }

  private final class RequestCommands implements RequestDriver {
    private final Request request;
    private final String key;

    RequestCommands(Request request) {
      this.request = request;
      this.key = request.name() + "/" + request.id();
    }

    @Override
    public String reserveKey() {
      return key;
    }

    @Override
    public CompletionStage<JoinResult> join(boolean list) {
      return session.call(() -> server.join(atServer, key, request, list));
    }

    @Override
    public CompletionStage<JoinResult> joinAlone() {
      return join(true).thenApply(joined -> server.reportsAllChanges ? endOf(joined) : joined);
    }

    @Override
    public CompletionStage<QueueRead> readQueueThrough(long position) {
      return session.call(
          () ->
              server.read(
                  request.name(),
                  node -> !server.reportsAllChanges || node.entry().position() <= position));
    }

    @Override
    public CompletionStage<QueueRead> probe(QueueEntry own, List<QueueEntry> ahead) {
      return session.call(
          () ->
              server.read(
                  request.name(),
                  node -> {
                    int place = ahead.indexOf(node.entry());
                    if (place == 0 && request.mayQueue()) {
                      node.watchers().add(atServer);
                    }
                    return place >= 0 || node.entry().equals(own);
                  }));
    }

    @Override
    public boolean hasSessionEnded() {
      return session.hasEnded;
    }

    @Override
    public OptionalLong recentValidity() {
      return session.recentValidity();
    }

    @Override
    public CompletionStage<Renewal> confirm(QueueEntry own) {
      return session.confirm(() -> atServer.nodes.containsKey(key));
    }

    @Override
    public CompletionStage<Renewal> confirmWithOthers(QueueEntry own) {
      return bulkRenewal.renew(key, () -> confirm(own));
    }

    // No worker downgrades.
    @Override
    public CompletionStage<?> rewrite(QueueEntry own, LockMode mode, String description) {
      return session.call(() -> server.rewrite(atServer, key, description));
    }

    @Override
    public CompletionStage<Boolean> remove() {
      return session
          .call(() -> server.remove(atServer, key))
          .whenComplete(
              (found, failure) -> {
                if (failure != null) {
                  session.abandoned.add(key);
                }
              });
    }
  }
}
