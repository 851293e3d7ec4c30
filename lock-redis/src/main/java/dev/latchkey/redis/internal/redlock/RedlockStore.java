package dev.latchkey.redis.internal.redlock;

import dev.latchkey.Guarantee;
import dev.latchkey.redis.internal.script.Deployment;
import dev.latchkey.redis.internal.script.KeyScan;
import dev.latchkey.redis.internal.script.Keys;
import dev.latchkey.redis.internal.script.Operation;
import dev.latchkey.redis.internal.script.ServerFacts;
import dev.latchkey.redis.internal.script.StoreSetup;
import dev.latchkey.redis.internal.script.WakeUpListener;
import dev.latchkey.redis.internal.transport.DirectClients;
import dev.latchkey.redis.internal.transport.Opening;
import dev.latchkey.redis.internal.transport.Reply;
import dev.latchkey.redis.internal.transport.ServerAccess;
import dev.latchkey.redis.internal.transport.Subscription;
import dev.latchkey.spi.ClaimStore;
import dev.latchkey.spi.LockStore;
import dev.latchkey.spi.NamePage;
import dev.latchkey.spi.Request;
import dev.latchkey.spi.Snapshot;
import dev.latchkey.spi.StoreContext;
import dev.latchkey.spi.StoreUrl;
import dev.latchkey.spi.Ticket;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** The store on a majority of independent servers. */
public final class RedlockStore implements LockStore {
  private static final int FEWEST_NODES = 3;

  private final DirectClients clients;
  private final Quorum quorum;
  private final Keys keys;
  private final RedlockClaims claims;
  private final RedlockViews views;
  private final Map<String, RedlockTicket> open = new ConcurrentHashMap<>();
  private volatile Set<Guarantee> guarantees = Set.of();
  private volatile boolean closed;

  private RedlockStore(StoreContext context, ServerAccess access, List<String> addresses) {
    StoreSetup setup = new StoreSetup(context, Deployment.REDLOCK, false, 0);
    this.keys = setup.keys();
    this.clients = new DirectClients(context, access);
    this.quorum = new Quorum(setup, addresses, clients);
    this.views = new RedlockViews(quorum);
    this.claims = new RedlockClaims(quorum, views);
  }

  public static RedlockStore open(StoreUrl url, StoreContext context) {
    ServerAccess access = new ServerAccess(url, url.path());
    List<String> addresses = access.addresses(ServerAccess.PORT);
    if (addresses.size() < FEWEST_NODES) {
      throw new IllegalArgumentException(
          "Redlock needs at least three independent servers; for one, use redis://");
    }
    if (new HashSet<>(addresses).size() < addresses.size()) {
      throw new IllegalArgumentException(RedlockNode.LISTED_TWICE);
    }
    RedlockStore store = new RedlockStore(context, access, addresses);
    try {
      store.start(url.toString());
      return store;
    } catch (RuntimeException e) {
      store.close();
      throw e;
    }
  }

  @Override
  public Ticket ticket(Request request) {
    return new RedlockTicket(quorum, request, open);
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
    return views.inspect(name, maxWaiters);
  }

  @Override
  public CompletionStage<NamePage> list(String prefix, @Nullable String cursor) {
    return views.list(keys, prefix, cursor);
  }

  @Override
  public CompletionStage<Boolean> revoke(String name, String holderId) {
    // A waiter may hold a minority of the nodes, and is no holder for that.
    return inspect(name, 0)
        .thenCompose(
            found ->
                found.holders().stream().anyMatch(holder -> holder.id().equals(holderId))
                    ? quorum
                        .askAll(Operation.revoke(keys.lock(name), holderId))
                        .thenApply(tally -> tally.count(Reply::isOk) > 0)
                    : CompletableFuture.completedFuture(false));
  }

  @Override
  public CompletionStage<Long> highestToken() {
    return quorum
        .askMajority(
            quorum.responsive(),
            node ->
                node.link
                    .command("HVALS", keys.tokens(0))
                    .thenApply(Reply::largest)
                    .thenCombine(node.link.clockMicros(), Math::max))
        .thenApply(tally -> Collections.max(tally.answers().values()));
  }

  @Override
  public CompletionStage<Void> raiseTokenFloor(long floor) {
    return quorum
        .askMajority(
            quorum.responsive(), node -> node.run(Operation.raiseFloor(keys.tokens(0), floor)))
        .thenAccept(raised -> {});
  }

  @Override
  public CompletionStage<Boolean> purge() {
    return KeyScan.purge(quorum.nodes.stream().map(node -> node.link).toList(), keys);
  }

  @Override
  public CompletionStage<Optional<String>> serverVersion() {
    return CompletableFuture.completedFuture(
        ServerFacts.versionOf(
            quorum.nodes.stream().flatMap(node -> node.facts().stream()).toList()));
  }

  @Override
  public Set<Guarantee> guarantees() {
    return quorum.tokenLead.limit(guarantees);
  }

  @Override
  public void close() {
    closed = true;
    quorum.nodes.forEach(RedlockNode::close);
    clients.close();
  }

  private void start(String what) {
    long deadlineNanos = Opening.deadline(quorum.setup.context());
    String channel = Keys.wakeChannel(quorum.setup.context().clientId());
    Map<RedlockNode, CompletionStage<Boolean>> subscribed = new HashMap<>();
    for (RedlockNode node : quorum.nodes) {
      subscribed.put(node, node.wakeUps.add(channel, new WakeUpListener(open, node.index)));
    }
    List<ServerFacts> facts;
    try {
      Opening.await(what, deadlineNanos, quorum.admission::survey);
    } finally {
      // A server of the wrong kind is the user's mistake, whether or not the others are a majority.
      facts = quorum.nodes.stream().flatMap(node -> node.facts().stream()).toList();
      facts.forEach(server -> server.checkIsMaster(what, Deployment.REDLOCK));
      facts.forEach(this::checkListedOnce);
    }
    keepRepaired();
    if (ServerFacts.mayUseChannels(facts)) {
      Opening.await(what, deadlineNanos, () -> quorum.askMajority(quorum.nodes, subscribed::get));
    }
    Set<Guarantee> found = ServerFacts.guaranteesOf(facts);
    found.add(Guarantee.SURVIVES_FAILOVER);
    guarantees = Set.copyOf(found);
  }

  private void checkListedOnce(ServerFacts server) {
    if (quorum.isListedTwice(server)) {
      throw new IllegalArgumentException(RedlockNode.LISTED_TWICE);
    }
  }

  private void keepRepaired() {
    if (!closed) {
      quorum.setup.context().schedule(Subscription.REPAIR_INTERVAL, this::keepRepaired);
      quorum.nodes.forEach(node -> node.wakeUps.repair());
      quorum.admission.surveyIfDue();
    }
  }
}
