package dev.latchkey.azure;

import dev.latchkey.spi.Durations;
import dev.latchkey.spi.LockProvider;
import dev.latchkey.spi.LockStore;
import dev.latchkey.spi.StoreContext;
import dev.latchkey.spi.StoreUrl;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/** Serves {@code azure-blob://ACCOUNT/CONTAINER}. Found by the service loader. */
public final class AzureBlobLockProvider implements LockProvider {
  /** Stands for a port that was not typed. */
  private static final int NO_PORT = 1;

  /** For the service loader. */
  public AzureBlobLockProvider() {}

  @Override
  public Set<String> schemes() {
    return Set.of("azure-blob");
  }

  @Override
  public Set<String> options(String scheme) {
    return Set.of("endpoint", "clockMargin", "pollInterval", "blobLeases");
  }

  @Override
  public LockStore open(StoreUrl url, StoreContext context) {
    String account = account(url);
    String address = endpoint(url, account) + "/" + container(url);
    AzureBlobSettings settings =
        new AzureBlobSettings(address, opening -> new UrlConnection(url, account, address, opening))
            .withCreate(url.flag("create").orElse(true))
            .withBlobLeases(url.flag("blobLeases").orElse(false));
    settings =
        url.option("clockMargin", Durations::parse).map(settings::withClockMargin).orElse(settings);
    return url.option("pollInterval", Durations::parse)
        .map(settings::withPollInterval)
        .orElse(settings)
        .open(context);
  }

  private static String account(StoreUrl url) {
    List<InetSocketAddress> hosts = url.endpoints(NO_PORT);
    String name = hosts.get(0).getHostString().toLowerCase(Locale.ROOT);
    if (hosts.size() > 1 || hosts.get(0).getPort() != NO_PORT || !name.matches("[a-z0-9]{3,24}")) {
      throw new IllegalArgumentException(
          "Write the URL as azure-blob://ACCOUNT/CONTAINER. ACCOUNT is the storage account's name,"
              + " of 3 to 24 letters and digits; a host or a port goes in the option endpoint");
    }
    return name;
  }

  private static String container(StoreUrl url) {
    String name = url.path().toLowerCase(Locale.ROOT);
    if (!name.matches("(?=.{3,63}$)[a-z0-9]+(-[a-z0-9]+)*")) {
      throw new IllegalArgumentException(
          "Write the URL as azure-blob://ACCOUNT/CONTAINER. A container's name has 3 to 63 letters"
              + " and digits, with single hyphens between them");
    }
    return name;
  }

  // The value is never quoted, since people paste whole SAS URLs.
  private static String endpoint(StoreUrl url, String account) {
    String endpoint =
        url.option("endpoint").orElse("https://" + account + ".blob.core.windows.net");
    if (!endpoint.matches("(?i)https?://([a-z0-9.-]+|\\[[0-9a-f:.]+])(:\\d{1,5})?(/[\\w./-]*)?")) {
      throw new IllegalArgumentException(
          "Bad option endpoint: write the Blob service's address, as https://HOST[:PORT][/PATH]."
              + " A SAS goes in the password. Java's HTTP client takes no host with an underscore");
    }
    return endpoint.replaceAll("(?<!/)/+$", "");
  }
}
