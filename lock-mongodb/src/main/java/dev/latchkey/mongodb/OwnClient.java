package dev.latchkey.mongodb;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.mongodb.ConnectionString;
import com.mongodb.MongoClientSettings;
import com.mongodb.MongoConfigurationException;
import com.mongodb.MongoException;
import com.mongodb.client.MongoClient;
import com.mongodb.client.MongoClients;
import com.mongodb.connection.ServerDescription;
import com.mongodb.event.ClusterDescriptionChangedEvent;
import com.mongodb.event.ClusterListener;
import dev.latchkey.LockUnavailableException;
import dev.latchkey.spi.Blocking;
import dev.latchkey.spi.Failures;
import dev.latchkey.spi.StoreContext;
import dev.latchkey.spi.StoreUrl;
import dev.latchkey.spi.TlsFiles;
import java.net.URLEncoder;
import java.security.GeneralSecurityException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;

/** The client that is made from a URL. It has one password for life, so a new one replaces it. */
final class OwnClient implements ClientSource, ClusterListener {
  /** Leaves a cold JVM time for a TLS handshake, however short the store timeout is. */
  private static final long LEAST_CONNECT_MILLIS = 2_000;

  private final StoreContext context;
  private final TlsFiles tls;
  private final AddressRotation addresses;
  private final CompletableFuture<Boolean> contact = new CompletableFuture<>();
  private volatile StoreUrl url;
  private volatile MongoClient client;
  private boolean closed;

  OwnClient(StoreUrl url, StoreContext context) {
    this.context = context;
    this.tls = TlsFiles.of(url);
    this.addresses = new AddressRotation(context);
    this.url = url;
    this.client = MongoClients.create(settings(url));
  }

  @Override
  public MongoClient client() {
    return client;
  }

  @Override
  public CompletionStage<Boolean> firstContact() {
    return contact;
  }

  // The driver itself would go on trying a closed port or a wrong certificate until the timeout.
  @Override
  public void clusterDescriptionChanged(ClusterDescriptionChangedEvent event) {
    List<ServerDescription> servers = event.getNewDescription().getServerDescriptions();
    if (servers.isEmpty()
        || addresses.hasChoice()
        || servers.stream().anyMatch(ServerDescription::isOk)) {
      contact.complete(true);
    } else if (servers.stream().allMatch(server -> server.getException() != null)) {
      contact.completeExceptionally(
          Errors.translate(requireNonNull(servers.get(0).getException())));
    }
  }

  @Override
  public boolean recover(MongoClient used, MongoException failure) throws Exception {
    if (Errors.isDenial(failure)) {
      StoreUrl fresh = Blocking.get(url.withFreshCredentials(), context.storeTimeout());
      if (!login(fresh).equals(login(url))) {
        replace(used, fresh);
      }
      return !client.equals(used);
    }
    addresses.callFailed(failure);
    // A replica set that is built anew counts its elections from 1. The driver remembers a higher
    // count, and would turn each new primary down for ever.
    if (used.getClusterDescription().getServerDescriptions().stream()
        .anyMatch(server -> String.valueOf(server.getException()).contains("electionId"))) {
      replace(used, url);
    }
    return false;
  }

  @Override
  public void close() {
    synchronized (this) {
      closed = true;
    }
    client.close();
  }

  private void replace(MongoClient used, StoreUrl next) {
    MongoClientSettings settings = settings(next);
    synchronized (this) {
      if (closed || !client.equals(used)) {
        return;
      }
      // In this order, a caller that finds the new credentials also finds the new client.
      client = MongoClients.create(settings);
      url = next;
    }
    used.close();
  }

  private MongoClientSettings settings(StoreUrl from) {
    long timeout = context.storeTimeout().toMillis();
    long connectTimeout = Math.max(LEAST_CONNECT_MILLIS, timeout);
    // If a firewall forgets all connections, the idle ones must be gone before the holds are.
    long idleTime = Math.max(timeout, context.lease().toMillis() / 2);
    MongoClientSettings.Builder settings =
        MongoClientSettings.builder()
            .applicationName("Latchkey")
            .inetAddressResolver(addresses)
            .applyToServerSettings(server -> server.addServerMonitorListener(addresses))
            .applyToClusterSettings(cluster -> cluster.addClusterListener(this))
            .applyToSocketSettings(socket -> socket.connectTimeout(connectTimeout, MILLISECONDS))
            .applyToConnectionPoolSettings(
                pool -> pool.maxConnectionIdleTime(idleTime, MILLISECONDS))
            .applyConnectionString(connectionString(from))
            // Calls have their own timeout. These two bound the driver's farewell in close().
            .applyToSocketSettings(socket -> socket.readTimeout(timeout, MILLISECONDS))
            .applyToClusterSettings(all -> all.serverSelectionTimeout(timeout, MILLISECONDS))
            .retryReads(false)
            .retryWrites(false);
    if (tls.isPresent()) {
      settings.applyToSslSettings(ssl -> ssl.enabled(true).context(sslContext()));
    }
    return settings.build();
  }

  private static ConnectionString connectionString(StoreUrl url) {
    // The driver takes no spaces around the parts, and no slash after the database.
    String typed = url.driverUrl(MongoLockProvider.OPTIONS).replaceAll(" *([,/?&=]) *", "$1");
    try {
      return new ConnectionString(
          typed.replaceFirst("//([^?]*?)/*(\\?|$)", "//" + login(url) + "$1$2"));
    } catch (MongoConfigurationException e) {
      // For mongodb+srv, the driver has just asked DNS.
      throw new LockUnavailableException(
          "Could not connect to " + url + ": " + Failures.describe(e), e);
    }
  }

  private static String login(StoreUrl url) {
    if (url.user().isEmpty() && url.password().isPresent()) {
      throw new IllegalArgumentException(
          "MongoDB needs a user with the password, as in mongodb://USER@HOST/DATABASE");
    }
    String password = url.password().map(secret -> ":" + encode(secret)).orElse("");
    return url.user().map(user -> encode(user) + password + "@").orElse("");
  }

  private static String encode(String text) {
    return URLEncoder.encode(text, UTF_8).replace("+", "%20");
  }

  private SSLContext sslContext() {
    try {
      SSLContext ssl = SSLContext.getInstance("TLS");
      ssl.init(
          tls.keyManagers().map(KeyManagerFactory::getKeyManagers).orElse(null),
          tls.trustManagers().map(TrustManagerFactory::getTrustManagers).orElse(null),
          null);
      return ssl;
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("Every Java platform has TLS", e);
    }
  }
}
