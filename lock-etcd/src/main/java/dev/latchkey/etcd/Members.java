package dev.latchkey.etcd;

import dev.latchkey.LockUnavailableException;
import dev.latchkey.internal.support.HostLookup;
import dev.latchkey.internal.support.SingleFlight;
import dev.latchkey.internal.support.Stages;
import dev.latchkey.internal.support.StoreLifecycle;
import dev.latchkey.internal.support.UrlParts;
import dev.latchkey.spi.StoreContext;
import java.net.Inet4Address;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.ProxySelector;
import java.net.URI;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ThreadLocalRandom;

/** The addresses of a URL's servers, in turn. One name may stand for several members. */
final class Members {
  private final List<InetSocketAddress> typed;
  private final SingleFlight<Void> lookUp = new SingleFlight<>();
  private volatile List<InetSocketAddress> addresses;
  private int turn = ThreadLocalRandom.current().nextInt(1 << 16);

  /** Waits briefly for the first look-up. */
  Members(List<InetSocketAddress> typed, StoreContext context) {
    this.typed = typed;
    this.addresses = typed;
    CompletableFuture<Void> first = refresh().toCompletableFuture();
    StoreLifecycle.awaitBriefly(first, context);
    if (first.isDone()
        && !isBehindProxy(typed.get(0))
        && addresses.stream().allMatch(InetSocketAddress::isUnresolved)) {
      throw new LockUnavailableException(
          "Cannot connect to etcd: unknown host " + typed.get(0).getHostString(), null);
    }
    // Many networks drop IPv6 in silence, and the first connection has no time to find that out.
    List<InetSocketAddress> known = addresses;
    for (int i = 0;
        i < known.size()
            && !(known.get((turn + 1) % known.size()).getAddress() instanceof Inet4Address);
        i++) {
      turn++;
    }
  }

  /** Only gRPC's own resolver obeys the JVM's proxy settings. */
  static boolean isBehindProxy(InetSocketAddress address) {
    URI server = URI.create("https://" + UrlParts.address(address));
    return server.getHost() != null
        && ProxySelector.getDefault() != null
        && ProxySelector.getDefault().select(server).get(0).type() == Proxy.Type.HTTP;
  }

  int count() {
    return addresses.size();
  }

  /** Returns the next address, and looks the names up anew. */
  synchronized InetSocketAddress next() {
    refresh();
    List<InetSocketAddress> known = addresses;
    return known.get(Math.floorMod(++turn, known.size()));
  }

  private CompletionStage<Void> refresh() {
    return lookUp.share(
        () ->
            Stages.all(typed.stream().map(Members::resolve))
                .thenApply(found -> found.stream().flatMap(List::stream).toList())
                .thenAccept(found -> addresses = found.isEmpty() ? addresses : found));
  }

  // Sorted, or a name server that rotates its answers could give the same member at every turn.
  private static CompletionStage<List<InetSocketAddress>> resolve(InetSocketAddress server) {
    return HostLookup.all(server.getHostString(), server.getPort())
        .thenApply(all -> all.stream().sorted(Comparator.comparing(Object::toString)).toList())
        .exceptionally(unknown -> isBehindProxy(server) ? List.of(server) : List.of());
  }
}
