package dev.latchkey.consul;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.latchkey.internal.session.RequestDriver;
import dev.latchkey.internal.session.SessionDriver;
import dev.latchkey.internal.session.SessionDriver.QueueHead;
import dev.latchkey.internal.session.SessionDriver.StoredEntry;
import dev.latchkey.internal.session.SessionWaiters;
import dev.latchkey.internal.session.TokenOffset;
import dev.latchkey.spi.ClaimStore;
import dev.latchkey.spi.NamePage;
import dev.latchkey.spi.Request;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The session kit's commands on one Consul session. */
final class ConsulDriver implements SessionDriver {
  final ConsulClient client;
  final ConsulSession session;
  final Slots slots = new Slots();
  final Gates gates;
  final Watches watches;
  final Arrivals arrivals;
  final Sweeper sweeper;
  private final SessionWaiters waiters = new SessionWaiters();

  ConsulDriver(ConsulClient client) {
    this.client = client;
    this.session = new ConsulSession(client, this::sessionEnded);
    this.watches = new Watches(client.agents, client.transactions, client.context);
    this.arrivals = new Arrivals(client.agents);
    this.gates = new Gates(session);
    this.sweeper = new Sweeper(client, session, slots);
  }

  @Override
  public SessionWaiters waiters() {
    return waiters;
  }

  @Override
  public RequestDriver request(Request request) {
    return new ConsulRequest(request, this);
  }

  @Override
  public CompletionStage<QueueHead> readHead(String name, int waiters) {
    String queue = client.layout.queue(name);
    return client
        .transactions
        .read(List.of(queue + "/"))
        .thenCompose(
            read ->
                session
                    .withoutExpired(read.requestsIn(queue))
                    .thenApply(
                        requests -> {
                          List<StoredEntry> entries =
                              Stream.concat(
                                      read
                                          .get(Layout.gate(queue))
                                          .filter(Gates::isForeign)
                                          .stream(),
                                      requests.stream())
                                  .map(
                                      each ->
                                          new StoredEntry(
                                              each.key(), each.createdAt(), each.occupant()))
                                  .toList();
                          return new QueueHead(entries, entries.size());
                        }));
  }

  @Override
  public CompletionStage<Boolean> evict(StoredEntry entry) {
    String key = entry.key();
    return client
        .transactions
        .read(List.of(key))
        .thenCompose(
            read -> {
              Optional<Stored> same =
                  read.get(key).filter(now -> now.occupant().id().equals(entry.occupant().id()));
              if (same.isEmpty()) {
                return completedFuture(false);
              }
              return client
                  .transactions
                  .write(key, List.of(Op.requireUnchanged(same.get()), Op.delete(key)))
                  .thenCompose(result -> result.succeeded() ? completedFuture(true) : evict(entry));
            });
  }

  @Override
  public CompletionStage<Long> revision() {
    return session.commit();
  }

  @Override
  public CompletionStage<TokenOffset> readOffset() {
    return client.transactions.read(List.of(client.layout.tokenOffset())).thenApply(Result::offset);
  }

  @Override
  public CompletionStage<Boolean> replaceOffset(TokenOffset expected, byte[] value) {
    String key = client.layout.tokenOffset();
    return client
        .transactions
        .write(key, List.of(Op.replace(key, expected.version(), new String(value, UTF_8))))
        .thenApply(Result::succeeded);
  }

  @Override
  public CompletionStage<Boolean> claim(String name, String id, Duration keep) {
    return client.claims.take(name, id, keep, "");
  }

  @Override
  public Optional<ClaimStore> claims() {
    return Optional.of(client.claims);
  }

  @Override
  public CompletionStage<NamePage> list(String prefix, @Nullable String cursor) {
    return Listings.names(client.agents, client.layout.root(), prefix);
  }

  @Override
  public CompletionStage<Boolean> purge() {
    if (client.context.namespace().isEmpty()) {
      return completedFuture(false);
    }
    String root = client.layout.root();
    return client
        .claims
        .endAll(client.layout.claims())
        .thenCompose(ended -> client.transactions.write(root, List.of(Op.deleteAll(root))))
        .thenApply(Result::succeeded);
  }

  @Override
  public CompletionStage<Optional<String>> serverVersion() {
    return AgentVersion.read(client.agents).thenApply(Optional::of);
  }

  /** A gate that is still on the session when that ends would stay shut for the lock delay. */
  CompletionStage<?> close() {
    return sweeper.idle().thenCompose(idle -> session.close());
  }

  private void sessionEnded() {
    watches.clear();
    waiters.sessionEnded();
  }
}
