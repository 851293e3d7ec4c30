package dev.latchkey.etcd;

import dev.latchkey.spi.LockProvider;
import dev.latchkey.spi.LockStore;
import dev.latchkey.spi.StoreContext;
import dev.latchkey.spi.StoreUrl;
import dev.latchkey.spi.TlsFiles;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Serves {@code etcd://host:port,host:port/prefix}. Found by the service loader. */
public final class EtcdLockProvider implements LockProvider {
  /** For the service loader. */
  public EtcdLockProvider() {}

  @Override
  public Set<String> schemes() {
    return Set.of("etcd");
  }

  @Override
  public Set<String> options(String scheme) {
    return Stream.concat(Stream.of("tls"), TlsFiles.OPTIONS.stream())
        .collect(Collectors.toUnmodifiableSet());
  }

  @Override
  public LockStore open(StoreUrl url, StoreContext context) {
    Layout layout = new Layout(url.path(), context.namespace());
    OwnClient own = new OwnClient(url, context);
    return EtcdDriver.open(url.toString(), own.client(), layout, context, Optional.of(own));
  }
}
