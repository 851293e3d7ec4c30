package dev.latchkey.redis.internal.single;

import dev.latchkey.Guarantee;
import dev.latchkey.internal.support.Stages;
import dev.latchkey.redis.internal.script.Deployment;
import dev.latchkey.redis.internal.script.KeyScan;
import dev.latchkey.redis.internal.script.Keys;
import dev.latchkey.redis.internal.script.MasterLink;
import dev.latchkey.redis.internal.script.Operation;
import dev.latchkey.redis.internal.script.ServerFacts;
import dev.latchkey.redis.internal.script.StoreSetup;
import dev.latchkey.redis.internal.script.WakeUpListener;
import dev.latchkey.redis.internal.topology.Masters;
import dev.latchkey.redis.internal.transport.Opening;
import dev.latchkey.redis.internal.transport.Reply;
import dev.latchkey.redis.internal.transport.Slots;
import dev.latchkey.redis.internal.transport.Subscription;
import dev.latchkey.spi.ClaimStore;
import dev.latchkey.spi.LockStore;
import dev.latchkey.spi.NamePage;
import dev.latchkey.spi.Request;
import dev.latchkey.spi.Snapshot;
import dev.latchkey.spi.Ticket;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.redisson.client.RedisException;

/** The store on one master at a time for each name: a single server, Sentinel or Cluster. */
public final class RedisStore implements LockStore {
  final StoreSetup setup;
  final Router router;
  final RedissonReleases redissonReleases;
  final Map<String, RedisTicket> waiting = new ConcurrentHashMap<>();
  final RecentNames released;

  /** The requests, by id, that may be in the store and have not been released. */
  final Map<String, RedisTicket> inUse = new ConcurrentHashMap<>();

  private final RedisClaims claims = new RedisClaims(this);
  private final Masters masters;
  private final TokenCounters counters;
  private final WakeUps wakeUps;
  private volatile Set<Guarantee> guarantees = Set.of();
  private volatile boolean closed;

  private RedisStore(StoreSetup setup, Masters masters) {
    this.setup = setup;
    this.masters = masters;
    this.router = new Router(setup, masters, this::recover);
    this.released = new RecentNames(setup.context());
    this.redissonReleases = new RedissonReleases(setup, router);
    this.counters = new TokenCounters(setup, router);
    this.wakeUps = new WakeUps(setup.context(), masters, new WakeUpListener(waiting, 0));
  }

  /** Opens the store, and closes {@code masters} if it fails. */
  public static RedisStore open(String what, StoreSetup setup, Masters masters) {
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
  public String shardOf(String name) {
    return setup.deployment() == Deployment.CLUSTER ? masters.shardOf(slotOf(name)) : "";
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
    return router
        .run(Operation.inspect(setup.keys().lock(name), maxWaiters))
        .thenApply(Reply::toSnapshot);
  }

  @Override
  public CompletionStage<NamePage> list(String prefix, @Nullable String cursor) {
    return list(setup.keys(), prefix, cursor);
  }

  @Override
  public CompletionStage<Boolean> revoke(String name, String holderId) {
    return router.run(Operation.revoke(setup.keys().lock(name), holderId)).thenApply(Reply::isOk);
  }

  @Override
  public CompletionStage<OptionalLong> fenceToken(String resource) {
    return router
        .command("GET", Keys.fence(resource))
        .thenApply(
            token ->
                token instanceof String digits
                    ? OptionalLong.of(Long.parseLong(digits))
                    : OptionalLong.empty());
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
  public CompletionStage<Optional<String>> serverVersion() {
    return readFacts().thenApply(ServerFacts::versionOf);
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
    long deadlineNanos = Opening.deadline(setup.context());
    masters.onChange(router::update);
    List<ServerFacts> facts = Opening.await(what, deadlineNanos, this::readFacts);
    facts.forEach(server -> server.checkIsMaster(what, setup.deployment()));
    CompletionStage<Boolean> subscribed = wakeUps.listenAnywhere();
    setup.context().schedule(Duration.ZERO, this::keepRepaired);
    if (ServerFacts.mayUseChannels(facts)) {
      Opening.await(what, deadlineNanos, () -> subscribed);
    }
    Opening.await(what, deadlineNanos, counters::watchLead);
    Set<Guarantee> found = ServerFacts.guaranteesOf(facts);
    // What a master has synced counts for nothing if it comes back as its replica's replica.
    if (masters.failsOver() || facts.stream().anyMatch(ServerFacts::hasReplicas)) {
      found.remove(Guarantee.SURVIVES_RESTART);
    }
    guarantees = Set.copyOf(found);
  }

  /** Reads again if the masters have changed meanwhile, as they do when one is down. */
  private CompletionStage<List<ServerFacts>> readFacts() {
    List<MasterLink> links = router.links();
    return Stages.all(links.stream().map(link -> link.use(ServerFacts::read)))
        .exceptionallyCompose(
            failure ->
                closed || links.equals(router.links())
                    ? CompletableFuture.failedFuture(failure)
                    : readFacts());
  }

  /**
   * A cursor tells which servers were the masters, one's position among them, and where the scan of
   * it stands. A scan cannot go on at another server, so the listing starts again after a failover.
   */
  CompletionStage<NamePage> list(Keys keys, String prefix, @Nullable String cursor) {
    List<MasterLink> links = router.links();
    if (links.isEmpty()) {
      return CompletableFuture.failedFuture(new RedisException("Every master is down"));
    }
    String servers = links.hashCode() + " ";
    String start = servers + "0 " + KeyScan.START;
    String[] position =
        (cursor != null && cursor.startsWith(servers) ? cursor : start).split(" ", 3);
    int index = Integer.parseInt(position[1]);
    return KeyScan.step(links.get(index), keys.pattern(prefix), position[2])
        .thenApply(
            scan -> {
              int next = scan.isLast() ? index + 1 : index;
              return NamePage.of(
                  scan.names(keys),
                  next == links.size() ? null : servers + next + " " + scan.cursor());
            });
  }

  /** Has the news of a name come straight from its master. */
  void expectNews(String name) {
    wakeUps.listenOn(masters.of(slotOf(name)));
  }

  /** Returns whether a name's calls go to this master. */
  boolean isAt(MasterLink master, String name) {
    try {
      return router.linkOf(slotOf(name)).equals(master);
    } catch (RedisException noMaster) {
      return false;
    }
  }

  /**
   * A new master may lack any of the latest writes. So holders and waiters check their requests at
   * once, and requests that were released are removed again.
   */
  private void recover(MasterLink master) {
    wakeUps.reconnect(master.endpoint());
    inUse.values().stream()
        .filter(ticket -> isAt(master, ticket.name()))
        .forEach(ticket -> ticket.onNews(0, null));
    new FailoverCleanup(this, master).run();
  }

  private int slotOf(String name) {
    return Slots.of(setup.keys().main(name));
  }

  private void keepRepaired() {
    if (!closed) {
      setup.context().schedule(Subscription.REPAIR_INTERVAL, this::keepRepaired);
      wakeUps.repair();
      redissonReleases.repair();
      router.update();
      released.forgetExpired();
      if (!(released.isEmpty() && inUse.isEmpty())) {
        // Only a new connection shows that a master was restarted, and an idle client opens none.
        router.links().forEach(link -> link.use(CompletableFuture::completedFuture));
      }
    }
  }
}
