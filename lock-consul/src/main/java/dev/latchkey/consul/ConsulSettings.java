package dev.latchkey.consul;

import static java.util.Objects.requireNonNull;

import dev.latchkey.Credentials;
import dev.latchkey.spi.LockStore;
import dev.latchkey.spi.StoreContext;
import dev.latchkey.spi.StoreSettings;
import dev.latchkey.spi.StoreUrl;
import java.net.http.HttpClient;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Settings for {@code Locks.builder().store(...)}. Immutable. */
public final class ConsulSettings implements StoreSettings {
  private final HttpClient client;
  private final StoreUrl url;
  private final @Nullable Supplier<String> token;

  private ConsulSettings(HttpClient client, StoreUrl url, @Nullable Supplier<String> token) {
    this.client = client;
    this.url = url;
    this.token = token;
  }

  /**
   * Keeps locks through the application's own HTTP client, with its TLS context and its proxy.
   *
   * @param client a client that Latchkey never closes
   * @param url a {@code consul://} URL, with no options but {@code tls}, {@code node} and {@code
   *     create}
   * @throws IllegalArgumentException if it is any other
   */
  public static ConsulSettings of(HttpClient client, String url) {
    StoreUrl parsed = StoreUrl.parse(url);
    if (!parsed.scheme().equals("consul")) {
      throw new IllegalArgumentException("Write Consul's URL as consul://host:port");
    }
    for (String option : parsed.optionNames()) {
      if (Stream.of("tls", "node", "create").noneMatch(option::equalsIgnoreCase)) {
        throw new IllegalArgumentException(
            "ConsulSettings takes the options tls, node and create, not "
                + option
                + ". Set the others on the builder or the HttpClient");
      }
    }
    return new ConsulSettings(requireNonNull(client, "client"), parsed, null);
  }

  /**
   * Returns a copy that takes its ACL token from a supplier: when the client is built, and again
   * whenever Consul refuses the token. The supplier may block.
   */
  public ConsulSettings withToken(Supplier<String> token) {
    return new ConsulSettings(client, url, requireNonNull(token, "token"));
  }

  @Override
  public LockStore open(StoreContext context) {
    Supplier<String> tokens = token;
    return ConsulClient.open(
        tokens == null ? url : url.withCredentialsFrom(() -> new Credentials(null, tokens.get())),
        url.flag("tls").orElse(false),
        context,
        () -> Http.borrowing(client));
  }
}
