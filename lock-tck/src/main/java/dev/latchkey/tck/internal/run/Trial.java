package dev.latchkey.tck.internal.run;

import dev.latchkey.DistributedLock;
import dev.latchkey.LockClient;
import dev.latchkey.LockHandle;
import dev.latchkey.LockInfo;
import dev.latchkey.Locks;
import dev.latchkey.LossReason;
import dev.latchkey.Participant;
import dev.latchkey.tck.Partition;
import dev.latchkey.tck.StoreFixture;
import dev.latchkey.tck.fault.FaultProxy;
import dev.latchkey.tck.fault.Link;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;

/** The clients, names and faults of one check. What it opens or acquires is cleaned up after it. */
public final class Trial extends Expectations {
  /** The store timeout of clients that meet faults, which is what such a fault costs them. */
  public static final Duration SHORT_TIMEOUT = Duration.ofSeconds(2);

  private final String id;
  private final PhaseState stage;
  private final RunSettings setup;
  private final Random random;
  private final Queue<CompletableFuture<LockHandle>> requests = new ConcurrentLinkedQueue<>();
  private final List<LockClient> clients = new CopyOnWriteArrayList<>();
  private final List<FaultProxy> proxies = new CopyOnWriteArrayList<>();

  /** What each of several threads does. */
  public interface Worker {
    void run(int index) throws Exception;
  }

  private Trial(String id, PhaseState stage) {
    super(stage.setup.patience(), stage.stalls);
    this.id = id;
    this.stage = stage;
    setup = stage.setup;
    random = new Random(setup.seed() ^ id.hashCode());
  }

  public static void perform(Check check, PhaseState stage) throws Exception {
    var trial = new Trial(check.id(), stage);
    try {
      check.body().run(trial);
    } finally {
      stage.leave();
      trial.cleanUp();
    }
  }

  public RunSettings setup() {
    return setup;
  }

  public StoreFixture fixture() {
    return setup.fixture();
  }

  /** Returns the short lease. */
  public Duration lease() {
    return fixture().lease();
  }

  /** Returns how long a silent client's entries may last under the short lease. */
  public Duration expiry() {
    return lease().plus(fixture().slack());
  }

  /** Returns a name that no other check uses. */
  public String name() {
    return name("lock");
  }

  public String name(String suffix) {
    return id + "-" + suffix;
  }

  public List<String> names(String stem, int count) {
    return IntStream.range(0, count).mapToObj(i -> name(stem + i)).toList();
  }

  /** Returns 10 microseconds to 40 ms, with each order of magnitude as likely as the others. */
  public Duration randomInstant() {
    return Duration.ofNanos((long) (10_000 * Math.pow(4_000, random.nextDouble())));
  }

  public LockClient a() {
    return client(0);
  }

  public LockClient b() {
    return client(1);
  }

  public LockClient c() {
    return client(2);
  }

  /** Returns A, B or C, in turn. They have the long lease, and other checks use them too. */
  public LockClient client(int index) {
    return stage.client("client-" + (char) ('a' + index % 3), RunSettings.LONG_LEASE);
  }

  /** Returns a client with the short lease, which other checks use too. */
  public LockClient brief() {
    return stage.client("client-brief", lease());
  }

  public Locks.Builder builder() {
    return setup.builder(fixture().url());
  }

  /** Opens a client for this check alone. */
  public LockClient open(Locks.Builder builder) {
    LockClient client = builder.build();
    clients.add(client);
    return client;
  }

  /** Opens a client that is about to meet a fault. */
  public LockClient open(String url, Duration lease) {
    return open(setup.builder(url).lease(lease).storeTimeout(SHORT_TIMEOUT));
  }

  /** Opens a client behind a proxy, and uses it once, so that its connections and scripts exist. */
  public LockClient openBehind(FaultProxy proxy, Duration lease) throws Exception {
    LockClient client = open(proxy.url(), lease);
    hold(client.lock(name())).close();
    return client;
  }

  public FaultProxy proxy() {
    var proxy = FaultProxy.inFrontOf(fixture().url());
    proxies.add(proxy);
    return proxy;
  }

  public RemoteClient child() {
    return stage.child();
  }

  public Partition partition() {
    return stage.partition();
  }

  /** Returns once the phase's fault has begun. */
  public void strike() {
    stage.step();
  }

  /** Returns once the phase's fault has been repaired. */
  public void repair() {
    stage.step();
  }

  /** Starts to acquire. The hold belongs to its handle, not to this thread. */
  public CompletableFuture<LockHandle> ask(DistributedLock lock) {
    return ask(lock, patience());
  }

  public CompletableFuture<LockHandle> ask(DistributedLock lock, Duration wait) {
    CompletableFuture<LockHandle> request = lock.acquireAsync(wait);
    requests.add(request);
    return request;
  }

  public LockHandle hold(DistributedLock lock) throws Exception {
    return await(ask(lock), "a grant");
  }

  public List<LockHandle> holdAll(LockClient client, List<String> names) throws Exception {
    List<LockHandle> holds = new ArrayList<>();
    for (var request : names.stream().map(name -> ask(client.lock(name))).toList()) {
      holds.add(await(request, "a grant"));
    }
    return holds;
  }

  /** Acquires, releases, and returns the token. */
  public long pass(DistributedLock lock) throws Exception {
    try (LockHandle held = hold(lock)) {
      return held.fencingToken();
    }
  }

  /** Asks for a lock of {@link #name()}, and returns once the store has so many waiters for it. */
  public CompletableFuture<LockHandle> enqueue(DistributedLock lock, int place) {
    CompletableFuture<LockHandle> request = ask(lock, patience().multipliedBy(3));
    awaitWaiters(name(), place);
    return request;
  }

  public void awaitWaiters(String name, int count) {
    awaitWaiters(c(), name, count);
  }

  public void awaitWaiters(LockClient observer, String name, int count) {
    eventually(
        "the queue has " + count + " waiting",
        () -> answer(() -> observer.admin().inspect(name)).waiterCount() == count);
  }

  public LockInfo inspect(String name) {
    return answer(() -> c().admin().inspect(name));
  }

  public void revoke(String name) {
    List<Participant> holders = inspect(name).holders();
    expectEqual(1, holders.size(), "The number of holders");
    expect(c().admin().revoke(name, holders.get(0).id()), "Revoking the holder gave false");
  }

  public void awaitVacant(String name, String after) {
    eventually("nothing is held or queued " + after, () -> isVacant(name));
  }

  public boolean isVacant(String name) {
    LockInfo info = inspect(name);
    return info.holders().isEmpty() && info.waiterCount() == 0;
  }

  public void expectBusy(DistributedLock lock, String otherwise) {
    expect(!answer(() -> isFree(lock)), otherwise);
  }

  public void expectFree(DistributedLock lock, String otherwise) {
    expect(isFree(lock), otherwise);
  }

  public void expectLost(LockHandle held, LossReason reason) throws Exception {
    expectEqual(reason, await(held.whenLost(), "the loss to be reported"), "The loss's reason");
    expect(!held.isHeld(), "isHeld() was true after the loss had been reported");
  }

  /** Runs workers on threads of their own, all at once. */
  public void inParallel(int count, Worker worker) {
    Threads.joinAll(
        IntStream.range(0, count).mapToObj(i -> Threads.run(id, () -> worker.run(i))).toList());
  }

  private static boolean isFree(DistributedLock lock) {
    Optional<LockHandle> held = lock.tryAcquire(Duration.ZERO);
    held.ifPresent(LockHandle::close);
    return held.isPresent();
  }

  private void cleanUp() {
    proxies.forEach(Link::heal);
    for (CompletableFuture<LockHandle> request : requests) {
      request.cancel(false);
      request.thenAccept(LockHandle::releaseAsync);
    }
    try {
      Threads.closeAll(clients);
    } finally {
      proxies.forEach(FaultProxy::close);
    }
  }
}
