package dev.latchkey.cli.internal.common;

import dev.latchkey.Locks;
import dev.latchkey.spi.StoreUrl;
import java.util.Optional;

/** The store that a command works on, and the one that it is bridged from, if any. */
public record Store(String url, Optional<String> bridgeFrom) {
  public static final String URL_VARIABLE = "LATCHKEY_URL";
  public static final String BRIDGE_VARIABLE = "LATCHKEY_BRIDGE_FROM";

  public Store {
    checkShared(url);
    bridgeFrom.ifPresent(Store::checkShared);
  }

  /** Returns the URL as the bundled drivers take it: MariaDB's serves MySQL too. */
  public static String forBundledDrivers(String url) {
    return url.strip().replaceFirst("(?i)^jdbc:mysql:", "jdbc:mariadb:");
  }

  public Locks.Builder client() {
    Locks.Builder builder = Locks.builder().url(forBundledDrivers(url));
    bridgeFrom.map(Store::forBundledDrivers).ifPresent(builder::bridgeFrom);
    return builder;
  }

  /** Returns the URLs without their credentials. */
  @Override
  public String toString() {
    return StoreUrl.parse(url)
        + bridgeFrom.map(old -> ", bridged from " + StoreUrl.parse(old)).orElse("");
  }

  private static void checkShared(String url) {
    if (StoreUrl.parse(url).scheme().equals("memory")) {
      throw new IllegalArgumentException(
          "A memory: store lives inside one JVM, so no other process would see its locks;"
              + " name a server, as in redis://localhost:6379");
    }
  }
}
