package dev.latchkey.redis.internal.transport;

import dev.latchkey.spi.StoreUrl;
import dev.latchkey.spi.TlsFiles;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CompletionStage;

/** How to log in to the servers of a URL. */
public final class ServerAccess {
  public static final int PORT = 6379;

  private final StoreUrl url;
  private final TlsFiles files;
  private final boolean tls;
  private final int database;

  public ServerAccess(StoreUrl url, String database) {
    this.url = url;
    this.files = TlsFiles.of(url);
    boolean implied = url.scheme().equals("rediss") || files.isPresent();
    this.tls = url.flag("tls").orElse(implied);
    if (implied && !tls) {
      throw new IllegalArgumentException("The option tls=false contradicts the rest of the URL");
    }
    if (!database.matches("\\d{0,9}")) {
      throw new IllegalArgumentException(
          "A Redis database is a number, as in redis://localhost:6379/2");
    }
    this.database = database.isEmpty() ? 0 : Integer.parseInt(database);
  }

  /** Returns the servers as Redisson writes them. */
  public List<String> addresses(int defaultPort) {
    return url.endpoints(defaultPort).stream()
        .map(
            endpoint -> {
              String host = endpoint.getHostString().toLowerCase(Locale.ROOT);
              return (tls ? "rediss://" : "redis://")
                  + (host.contains(":") ? "[" + host + "]" : host)
                  + ":"
                  + endpoint.getPort();
            })
        .toList();
  }

  CompletionStage<StoreUrl> login() {
    return url.withFreshCredentials();
  }

  public int database() {
    return database;
  }

  TlsFiles files() {
    return files;
  }
}
