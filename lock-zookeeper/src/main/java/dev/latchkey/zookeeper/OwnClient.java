package dev.latchkey.zookeeper;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.latchkey.internal.support.HostLookup;
import dev.latchkey.internal.support.Stages;
import dev.latchkey.internal.support.StoreLifecycle;
import dev.latchkey.internal.support.UrlParts;
import dev.latchkey.spi.Failures;
import dev.latchkey.spi.StoreContext;
import dev.latchkey.spi.StoreUrl;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.WeakHashMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.LongSupplier;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.framework.CuratorFrameworkFactory;
import org.apache.zookeeper.ZooDefs;
import org.apache.zookeeper.ZooKeeper;
import org.apache.zookeeper.client.ZKClientConfig;
import org.apache.zookeeper.data.ACL;

/** The Curator client that a URL describes, and what it needs on the side. */
final class OwnClient {
  private static final int DEFAULT_PORT = 2181;

  /** At the driver's 1 MB, a listing of some 20,000 nodes would break the connection. */
  private static final int MAX_REPLY_BYTES = 256 << 20;

  private final StoreContext context;
  private final List<InetSocketAddress> typed;

  /** Not the client's id, which the two stores of a bridge share. */
  private final String loginId = UUID.randomUUID().toString();

  private final ZKClientConfig config = new ZKClientConfig();
  private final ClientTls tls;
  private final CuratorFramework curator;
  private final Map<ZooKeeper, ServerRotation> serversBySession =
      Collections.synchronizedMap(new WeakHashMap<>());
  private volatile Runnable beforeConnecting = () -> {};

  OwnClient(StoreUrl url, StoreContext context) {
    this.context = context;
    this.typed = url.endpoints(DEFAULT_PORT);
    int addressCount = addressCount(typed, context);
    this.tls = new ClientTls(url);
    config.setProperty(ZKClientConfig.JUTE_MAXBUFFER, Integer.toString(MAX_REPLY_BYTES));
    CuratorFrameworkFactory.Builder builder =
        CuratorFrameworkFactory.builder()
            .connectString(String.join(",", UrlParts.addresses(url, DEFAULT_PORT)))
            .sessionTimeoutMs((int) context.lease().toMillis())
            .connectionTimeoutMs((int) context.lease().toMillis())
            .retryPolicy((count, elapsed, sleeper) -> false)
            // The members' own idea of their addresses is wrong behind a proxy or NAT.
            .ensembleTracker(false)
            .zookeeperFactory(
                (addresses, timeout, watcher, readOnly) -> {
                  tls.applyTo(config);
                  ServerRotation servers =
                      new ServerRotation(addresses, addressCount, beforeConnecting, context);
                  ZooKeeper handle =
                      new ZooKeeper(addresses, timeout, watcher, false, servers, config);
                  servers.serve(handle);
                  serversBySession.put(handle, servers);
                  return handle;
                });
    addCredentials(url, builder);
    this.curator = builder.build();
    curator.start();
  }

  static List<ACL> acl(StoreUrl url) {
    return UrlParts.chooses(url, "acl", "open", "creator")
        ? ZooDefs.Ids.CREATOR_ALL_ACL
        : ZooDefs.Ids.OPEN_ACL_UNSAFE;
  }

  CuratorFramework curator() {
    return curator;
  }

  CompletionStage<Optional<String>> serverVersion() {
    return ServerVersion.ask(typed, config, context.storeTimeout());
  }

  /** Gives a time before the last accepted connection of one of this client's sessions began. */
  LongSupplier connectedNanos(ZooKeeper session) {
    return requireNonNull(serversBySession.get(session))::connectedNanos;
  }

  /**
   * Says why no connection was made, which the driver only logs. Blocks for a second at most for
   * each server.
   */
  String diagnose() {
    Set<String> causes = new LinkedHashSet<>();
    for (InetSocketAddress server : typed) {
      try (Socket socket = new Socket()) {
        socket.connect(new InetSocketAddress(server.getHostString(), server.getPort()), 1000);
        return "a server accepts connections but gives no session: it may lack a quorum"
            + (tls.isEnabled()
                ? ", or TLS may fail (check the port, tlsCa, tlsCert and the host name)"
                : "");
      } catch (IOException e) {
        causes.add(Failures.describe(e));
      }
    }
    return String.join(", ", causes);
  }

  /** The driver waits for the server to confirm the session's end, unless it is interrupted. */
  void close() {
    Thread closer = new Thread(curator::close, "latchkey-zookeeper-close");
    closer.setDaemon(true);
    closer.start();
    try {
      if (curator.getZookeeperClient().isConnected()) {
        closer.join(context.storeTimeout().toMillis());
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } finally {
      closer.interrupt();
      tls.close();
      SaslLogins.remove(loginId);
    }
  }

  /** One name may stand for several servers. A name that is slow to look up counts as one. */
  private static int addressCount(List<InetSocketAddress> typed, StoreContext context) {
    CompletableFuture<Integer> count =
        Stages.all(
                typed.stream()
                    .map(
                        server ->
                            HostLookup.all(server.getHostString(), server.getPort())
                                .handle((all, unknown) -> all == null ? 1 : all.size())))
            .thenApply(counts -> counts.stream().reduce(0, Integer::sum))
            .toCompletableFuture();
    StoreLifecycle.awaitBriefly(count, context);
    return count.getNow(typed.size());
  }

  private void addCredentials(StoreUrl url, CuratorFrameworkFactory.Builder builder) {
    boolean digest = UrlParts.chooses(url, "auth", "sasl", "digest");
    if (!UrlParts.hasCredentials(url)) {
      return;
    }
    String user = url.user().orElseThrow();
    String password = url.password().orElseThrow();
    if (digest) {
      builder.authorization("digest", (user + ":" + password).getBytes(UTF_8));
      return;
    }
    SaslCredentials credentials = new SaslCredentials(url, context.storeTimeout());
    beforeConnecting = credentials::refresh;
    config.setProperty(ZKClientConfig.ENABLE_CLIENT_SASL_KEY, "true");
    config.setProperty(ZKClientConfig.LOGIN_CONTEXT_NAME_KEY, SaslLogins.add(loginId, credentials));
    // The driver's default forbids DIGEST-MD5, its one SASL mechanism with passwords.
    config.setProperty("zookeeper.fips-mode", "false");
  }
}
