package dev.latchkey.consul;

import dev.latchkey.spi.LockProvider;
import dev.latchkey.spi.LockStore;
import dev.latchkey.spi.StoreContext;
import dev.latchkey.spi.StoreUrl;
import dev.latchkey.spi.TlsFiles;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Serves {@code consul://host:port,host:port/prefix}. Found by the service loader. */
public final class ConsulLockProvider implements LockProvider {
  /** For the service loader. */
  public ConsulLockProvider() {}

  @Override
  public Set<String> schemes() {
    return Set.of("consul");
  }

  @Override
  public Set<String> options(String scheme) {
    return Stream.concat(Stream.of("tls", "node"), TlsFiles.OPTIONS.stream())
        .collect(Collectors.toUnmodifiableSet());
  }

  @Override
  public LockStore open(StoreUrl url, StoreContext context) {
    TlsFiles files = TlsFiles.of(url);
    boolean tls = url.flag("tls").orElse(files.isPresent());
    if (!tls && files.isPresent()) {
      throw new IllegalArgumentException("The option tls is off, but the URL names TLS files");
    }
    return ConsulClient.open(url, tls, context, () -> Http.own(files));
  }
}
