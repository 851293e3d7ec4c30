package dev.latchkey.zookeeper;

import static org.assertj.core.api.Assertions.assertThat;

import dev.latchkey.LockClient;
import dev.latchkey.Locks;
import dev.latchkey.servers.EmbeddedZooKeeper;
import dev.latchkey.spi.LockStore;
import dev.latchkey.spi.StoreContext;
import dev.latchkey.spi.StoreSettings;
import dev.latchkey.spi.StoreUrl;
import dev.latchkey.tck.fault.FaultProxy;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.CompletionStage;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.framework.CuratorFrameworkFactory;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/** Gives each test an empty server, and closes what the test opened. */
abstract class OnOneServer {
  static final Duration PATIENCE = Duration.ofSeconds(30);

  private final Deque<AutoCloseable> opened = new ArrayDeque<>();
  EmbeddedZooKeeper server;
  String address;
  Operator operator;

  /** The store behind the client that {@link #connect} made last. */
  LockStore store;

  /** The context of the store that {@link #openStore} made last. */
  StoreContext context;

  @BeforeEach
  void startServer() {
    Awaitility.setDefaultTimeout(PATIENCE);
    server = closeLater(EmbeddedZooKeeper.start());
    address = "127.0.0.1:" + server.port();
    operator = closeLater(new Operator(address));
  }

  @AfterEach
  void closeAll() throws Exception {
    while (!opened.isEmpty()) {
      opened.pop().close();
    }
  }

  <T extends AutoCloseable> T closeLater(T resource) {
    opened.push(resource);
    return resource;
  }

  LockClient connect(String namespace) {
    StoreUrl url = StoreUrl.parse(server.url());
    return open(
        Locks.builder()
            .namespace(namespace)
            .store(context -> store = new ZooKeeperLockProvider().open(url, context)));
  }

  void openStore(String url, Duration lease) {
    openStore(given -> new ZooKeeperLockProvider().open(StoreUrl.parse(url), given), lease);
  }

  void openStore(StoreSettings settings, Duration lease) {
    open(
        Locks.builder()
            .lease(lease)
            .storeTimeout(PATIENCE)
            .store(
                given -> {
                  context = given;
                  store = settings.open(given);
                  return store;
                }));
  }

  void openBorrowedStore(FaultProxy proxy, Duration timeout) {
    var client = Operator.clientOf(proxy.url().replace("zookeeper://", ""));
    openStore(
        ZooKeeperSettings.of(borrow(client.sessionTimeoutMs((int) timeout.toMillis()))), timeout);
  }

  /** Stalls the store's client, for less than makes its driver reconnect. The caller heals. */
  void holdRequestsForOverHalf(Duration timeout, FaultProxy proxy) {
    proxy.holdRequests();
    long end = context.nanoTime() + timeout.toNanos() * 11 / 20;
    Awaitility.await().pollInterval(Duration.ofMillis(10)).until(() -> context.nanoTime() > end);
  }

  CuratorFramework borrow(CuratorFrameworkFactory.Builder client) {
    return closeLater(new Operator(client)).curator;
  }

  static <T> T join(CompletionStage<T> stage) {
    assertThat(stage).succeedsWithin(PATIENCE);
    return stage.toCompletableFuture().join();
  }

  LockClient open(Locks.Builder builder) {
    return closeLater(builder.closeGrace(Duration.ZERO).build());
  }
}
