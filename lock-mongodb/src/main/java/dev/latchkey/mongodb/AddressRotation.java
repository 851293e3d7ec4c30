package dev.latchkey.mongodb;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import com.mongodb.MongoSocketException;
import com.mongodb.ServerAddress;
import com.mongodb.event.ServerHeartbeatFailedEvent;
import com.mongodb.event.ServerMonitorListener;
import com.mongodb.spi.dns.InetAddressResolver;
import com.mongodb.spi.dns.InetAddressResolverProvider;
import dev.latchkey.spi.Failures;
import dev.latchkey.spi.StoreContext;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.ServiceLoader;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Orders the addresses of a name that stands for several servers. The driver would return for ever
 * to a first address that refuses it, or that accepts and stays silent.
 */
final class AddressRotation implements InetAddressResolver, ServerMonitorListener {
  private record Turn(int count, long madeAt) {}

  private final StoreContext context;

  /** The one that the driver would have used in this one's place. */
  private final InetAddressResolver resolver =
      ServiceLoader.load(InetAddressResolverProvider.class)
          .findFirst()
          .map(InetAddressResolverProvider::create)
          .orElse(host -> List.of(InetAddress.getAllByName(host)));

  /** Has only the names with several addresses. */
  private final Map<String, Turn> turns = new ConcurrentHashMap<>();

  AddressRotation(StoreContext context) {
    this.context = context;
  }

  @Override
  public List<InetAddress> lookupByName(String host) throws UnknownHostException {
    List<InetAddress> addresses = new ArrayList<>(resolver.lookupByName(host));
    if (addresses.size() > 1) {
      Turn turn = turns.computeIfAbsent(host, first -> new Turn(0, context.nanoTime()));
      Collections.rotate(addresses, turn.count());
    }
    return addresses;
  }

  @Override
  public void serverHeartbeatFailed(ServerHeartbeatFailedEvent event) {
    moveOn(event.getConnectionId().getServerId().getAddress(), event.getElapsedTime(NANOSECONDS));
  }

  /** The driver's heartbeats take 10 s to notice a silence, which a hold may not have. */
  void callFailed(Throwable failure) {
    Failures.find(failure, MongoSocketException.class)
        .ifPresent(broken -> moveOn(broken.getServerAddress(), context.storeTimeout().toNanos()));
  }

  boolean hasChoice() {
    return !turns.isEmpty();
  }

  /**
   * What may have begun before the last turn says nothing of the present address. A failed call
   * makes the driver cancel its heartbeat, and that second failure would lead back to the first.
   */
  private void moveOn(ServerAddress server, long ageNanos) {
    long now = context.nanoTime();
    turns.computeIfPresent(
        server.getHost(),
        (host, last) ->
            last.count() > 0 && now - last.madeAt() < ageNanos
                ? last
                : new Turn(last.count() + 1, now));
  }
}
