package dev.latchkey.zookeeper;

import dev.latchkey.spi.LockProvider;
import dev.latchkey.spi.LockStore;
import dev.latchkey.spi.StoreContext;
import dev.latchkey.spi.StoreUrl;
import dev.latchkey.spi.TlsFiles;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Serves {@code zookeeper://host:port,host:port/chroot}. Found by the service loader. */
public final class ZooKeeperLockProvider implements LockProvider {
  /** For the service loader. */
  public ZooKeeperLockProvider() {}

  @Override
  public Set<String> schemes() {
    return Set.of("zookeeper");
  }

  @Override
  public Set<String> options(String scheme) {
    return Stream.concat(Stream.of("tls", "auth", "acl"), TlsFiles.OPTIONS.stream())
        .collect(Collectors.toUnmodifiableSet());
  }

  @Override
  public LockStore open(StoreUrl url, StoreContext context) {
    ZooKeeperDriver.checkVersions();
    Layout layout = new Layout("", url.path(), context.namespace(), OwnClient.acl(url));
    OwnClient client = new OwnClient(url, context);
    return ZooKeeperDriver.open(client.curator(), layout, context, Optional.of(client));
  }
}
