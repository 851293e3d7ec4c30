package dev.latchkey.redis;

import dev.latchkey.Guarantee;
import dev.latchkey.spi.LockStore;
import dev.latchkey.spi.NamePage;
import dev.latchkey.spi.Request;
import dev.latchkey.spi.Snapshot;
import dev.latchkey.spi.Ticket;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;
import org.redisson.client.RedisClient;

/** The store on one master at a time for each name: a single server, Sentinel or Cluster. */
final class RedisStore implements LockStore {
  static final Duration REPAIR_INTERVAL = Duration.ofMillis(500);

  final Setup setup;
  final Router router;
  final RedissonReleases redissonReleases;
  final Map<String, RedisTicket> waiting = new ConcurrentHashMap<>();

  private final Masters masters;
  private final TokenCounters counters;
  private final Subscription wakeUps;
  private volatile Set<Guarantee> guarantees = Set.of();
  private volatile boolean closed;

  private RedisStore(Setup setup, Masters masters) {
    this.setup = setup;
    this.masters = masters;
    this.router = new Router(setup, masters);
    this.redissonReleases = new RedissonReleases(setup, router);
    this.counters = new TokenCounters(setup, router);
    // A Cluster passes a message to all its nodes, so any one of them will do.
    this.wakeUps = new Subscription(setup.context(), this::anyMaster, false);
  }

  /** Opens the store, and closes {@code masters} if it fails. */
  static RedisStore open(String what, Setup setup, Masters masters) {
    RedisStore store = new RedisStore(setup, masters);
    try {
      store.start(what);
      return store;
    } catch (RuntimeException e) {
      store.close();
      throw e;
    }
  }

  @Override
  public Ticket ticket(Request request) {
    return new RedisTicket(this, request);
  }

  @Override
  public CompletionStage<Boolean> claim(String name, String id, Duration keep) {
    return router
        .run(Operation.claim(setup.keys().claim(name), id, 0, keep))
        .thenApply(Reply::isOk);
  }

  @Override
  public CompletionStage<Snapshot> inspect(String name, int maxWaiters) {
    return router
        .run(Operation.inspect(setup.keys().lock(name), maxWaiters))
        .thenApply(Reply::toSnapshot);
  }

  /** A cursor is a master's position among them all, and where the scan of it stands. */
  @Override
  public CompletionStage<NamePage> list(String prefix, @Nullable String cursor) {
    String[] position = (cursor == null ? "0 " + KeyScan.START : cursor).split(" ", 2);
    int index = Integer.parseInt(position[0]);
    List<Link> links = new ArrayList<>(router.links());
    if (index >= links.size()) {
      return CompletableFuture.completedFuture(NamePage.of(List.of(), null));
    }
    links.sort(Comparator.comparing(link -> String.valueOf(link.client().getAddr())));
    return KeyScan.step(links.get(index), setup.keys().pattern(prefix), position[1])
        .thenApply(
            scan -> {
              int next = scan.isLast() ? index + 1 : index;
              return NamePage.of(
                  scan.names(setup.keys()),
                  next == links.size() ? null : next + " " + scan.cursor());
            });
  }

  @Override
  public CompletionStage<Boolean> revoke(String name, String holderId) {
    return router.run(Operation.revoke(setup.keys().lock(name), holderId)).thenApply(Reply::isOk);
  }

  @Override
  public CompletionStage<Long> highestToken() {
    return counters.highest();
  }

  @Override
  public CompletionStage<Void> raiseTokenFloor(long floor) {
    return counters.raise(floor);
  }

  @Override
  public CompletionStage<Boolean> purge() {
    return KeyScan.purge(router.links(), setup.keys());
  }

  @Override
  public Set<Guarantee> guarantees() {
    return counters.lead.limit(guarantees);
  }

  @Override
  public void close() {
    closed = true;
    wakeUps.close();
    redissonReleases.close();
    router.close();
    masters.close();
  }

  private void start(String what) {
    long deadlineNanos = Stages.openingDeadline(setup.context());
    List<ServerFacts> facts =
        Stages.awaitOpening(
            what,
            deadlineNanos,
            () -> Stages.forAll(router.links(), link -> link.use(ServerFacts::read)));
    facts.forEach(server -> server.checkIsMaster(what, setup.deployment()));
    keepRepaired();
    CompletionStage<Boolean> subscribed =
        wakeUps.add(Keys.wakeChannel(setup.context().clientId()), new Inbox(waiting, 0));
    if (ServerFacts.mayUseChannels(facts)) {
      Stages.awaitOpening(what, deadlineNanos, () -> subscribed);
    }
    Stages.awaitOpening(what, deadlineNanos, counters::watchLead);
    Set<Guarantee> found = ServerFacts.guaranteesOf(facts);
    // What a master has synced counts for nothing if it comes back as its replica's replica.
    if (masters.failsOver() || facts.stream().anyMatch(ServerFacts::hasReplicas)) {
      found.remove(Guarantee.SURVIVES_RESTART);
    }
    guarantees = Set.copyOf(found);
  }

  private RedisClient anyMaster() {
    return masters.of(ThreadLocalRandom.current().nextInt(Slots.COUNT)).get();
  }

  private void keepRepaired() {
    if (!closed) {
      setup.context().schedule(REPAIR_INTERVAL, this::keepRepaired);
      wakeUps.repair();
      redissonReleases.repair();
      router.prune();
    }
  }
}
