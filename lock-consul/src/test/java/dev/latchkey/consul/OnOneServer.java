package dev.latchkey.consul;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.awaitility.Awaitility.await;

import dev.latchkey.DistributedLock;
import dev.latchkey.LockClient;
import dev.latchkey.LockHandle;
import dev.latchkey.Locks;
import dev.latchkey.servers.ConsulServer;
import dev.latchkey.spi.StoreContext;
import dev.latchkey.spi.StoreUrl;
import dev.latchkey.spi.TlsFiles;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.AfterEach;

/** Gives all tests one server, which ends with the JVM, and each test a namespace. */
abstract class OnOneServer {
  static final Duration PATIENCE = Duration.ofSeconds(30);
  static final Duration SHORT_LEASE = Duration.ofSeconds(3);
  static final ConsulServer SERVER = new ConsulServer().withPassword("management-s3cret").start();
  static final Operator OPERATOR = new Operator(SERVER);

  private static final AtomicInteger TESTS = new AtomicInteger();

  final String namespace = "test" + TESTS.incrementAndGet();
  private final List<LockClient> clients = new ArrayList<>();

  @AfterEach
  void closeClients() {
    clients.forEach(LockClient::close);
  }

  static ConditionFactory eventually() {
    return await().atMost(PATIENCE).pollDelay(Duration.ZERO).pollInterval(Duration.ofMillis(50));
  }

  static <T> T join(CompletionStage<T> stage) {
    return stage.toCompletableFuture().orTimeout(PATIENCE.toSeconds(), SECONDS).join();
  }

  static LockHandle hold(DistributedLock lock) {
    return join(lock.acquireAsync(PATIENCE));
  }

  static boolean isFree(DistributedLock lock) {
    Optional<LockHandle> held = lock.tryAcquire(Duration.ZERO);
    held.ifPresent(LockHandle::close);
    return held.isPresent();
  }

  LockClient connect() {
    return open(Locks.builder().url(SERVER.url()));
  }

  LockClient connect(String url, Duration lease) {
    return open(Locks.builder().url(url).lease(lease));
  }

  LockClient open(Locks.Builder builder) {
    LockClient client = builder.namespace(namespace).closeGrace(Duration.ZERO).build();
    clients.add(client);
    return client;
  }

  /** Returns the parts of a client, for a test to call. The caller closes its agents. */
  ConsulClient bareClient() {
    AtomicReference<StoreContext> context = new AtomicReference<>();
    StoreUrl url = StoreUrl.parse(SERVER.url());
    open(
        Locks.builder()
            .store(
                given -> {
                  context.set(given);
                  return new ConsulLockProvider().open(url, given);
                }));
    return new ConsulClient(url, false, context.get(), () -> Http.own(TlsFiles.of(url)));
  }

  /** Returns a key in this test's namespace. */
  String key(String rest) {
    return namespace + "/" + rest;
  }

  /** Returns the key of a name's first holder. */
  String keyOfHolder(LockClient client, String name) {
    String id = client.admin().inspect(name).holders().get(0).id();
    return OPERATOR.keys(key(name + "/")).stream()
        .filter(key -> !key.endsWith("/.lock") && OPERATOR.value(key).contains(id))
        .findAny()
        .orElseThrow();
  }
}
