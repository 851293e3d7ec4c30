package dev.latchkey.internal.support;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.stream.Stream;

/**
 * Looks hosts up as the JDK does, without blocking. Drivers have resolvers of their own that know
 * fewer names, and most use only a name's first address, though each may be another server.
 */
public final class HostLookup {
  private HostLookup() {}

  /** Gives every address of a server. Each keeps the host's name, for TLS. */
  public static CompletionStage<List<InetSocketAddress>> all(String host, int port) {
    CompletableFuture<List<InetSocketAddress>> found = new CompletableFuture<>();
    Runnable lookUp =
        () -> {
          try {
            found.complete(
                Stream.of(InetAddress.getAllByName(host))
                    .distinct()
                    .map(address -> new InetSocketAddress(address, port))
                    .toList());
          } catch (UnknownHostException | RuntimeException e) {
            found.completeExceptionally(e);
          }
        };
    if (host.matches("\\d{1,3}(\\.\\d{1,3}){3}|.*:.*")) {
      lookUp.run();
    } else {
      Thread thread = new Thread(lookUp, "latchkey-host-lookup");
      thread.setDaemon(true);
      thread.start();
    }
    return found;
  }
}
