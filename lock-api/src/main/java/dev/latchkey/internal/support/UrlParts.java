package dev.latchkey.internal.support;

import dev.latchkey.spi.StoreUrl;
import dev.latchkey.spi.TlsFiles;
import java.net.InetSocketAddress;
import java.util.List;

/** The parts of a URL that providers read in the same way. */
public final class UrlParts {
  private UrlParts() {}

  /** Returns each server as {@code host:port}. */
  public static List<String> addresses(StoreUrl url, int defaultPort) {
    return url.endpoints(defaultPort).stream().map(UrlParts::address).toList();
  }

  /** Returns a server as {@code host:port}. */
  public static String address(InetSocketAddress server) {
    String host = server.getHostString();
    return (host.contains(":") ? "[" + host + "]" : host) + ":" + server.getPort();
  }

  /** Returns whether an option with two values has the one that is not its default. */
  public static boolean chooses(StoreUrl url, String option, String byDefault, String other) {
    String typed = url.option(option).orElse(byDefault);
    if (!typed.equalsIgnoreCase(byDefault) && !typed.equalsIgnoreCase(other)) {
      throw new IllegalArgumentException(
          "Bad option " + option + ": write " + byDefault + " or " + other);
    }
    return typed.equalsIgnoreCase(other);
  }

  /** Returns whether {@code tls=true} or a certificate file asks for TLS. */
  public static boolean usesTls(StoreUrl url, TlsFiles files) {
    boolean asked = url.flag("tls").orElse(false);
    if (!asked && files.isPresent() && url.option("tls").isPresent()) {
      throw new IllegalArgumentException(
          "The option tls=false contradicts tlsCa, tlsCert and tlsKey");
    }
    return asked || files.isPresent();
  }

  /** Returns whether there are a user and a password, and refuses one without the other. */
  public static boolean hasCredentials(StoreUrl url) {
    if (url.user().isPresent() != url.password().isPresent()) {
      throw new IllegalArgumentException(
          "Give both a user and a password, as in " + url.scheme() + "://user:password@host");
    }
    return url.user().isPresent();
  }
}
