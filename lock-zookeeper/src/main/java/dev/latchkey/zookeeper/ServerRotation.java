package dev.latchkey.zookeeper;

import dev.latchkey.spi.StoreContext;
import java.io.IOException;
import java.lang.ref.WeakReference;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.locks.LockSupport;
import org.apache.zookeeper.ZooKeeper;
import org.apache.zookeeper.client.ConnectStringParser;
import org.apache.zookeeper.client.HostProvider;
import org.apache.zookeeper.client.StaticHostProvider;

/**
 * The servers that a session tries in turn, and the pace at which it does.
 *
 * <p>This is the one class that relies on how ZooKeeper's driver works inside: what it does with a
 * {@link HostProvider}'s answers, and that it sleeps before connecting. It fits the drivers 3.8 and
 * 3.9.
 */
final class ServerRotation implements HostProvider {
  private static final int MIN_TRIES = 3;

  /** A hold has about three tenths of the timeout left when its server is given up as silent. */
  private static final int TRIES_WITH_SESSION = 10;

  /** Leaves time for a handshake that is slower than the earlier ones. */
  private static final Duration SHORTEST_TRY = Duration.ofSeconds(1);

  /** Under this timeout, the driver's two pauses of up to a second could cost a hold. */
  private static final Duration SHORT_TIMEOUT = Duration.ofSeconds(15);

  private static final Duration SHORT_PAUSE = Duration.ofMillis(100);

  private final HostProvider servers;
  private final int count;
  private final Runnable beforeConnecting;
  private final int entries;
  private int lookUps;
  private final int firstTurn = ThreadLocalRandom.current().nextInt(1 << 16);
  private final StoreContext context;

  /** Weak, since a map of weak handles has this object as a value. */
  private volatile WeakReference<ZooKeeper> session = new WeakReference<>(null);

  private volatile long quickestConnectNanos = Long.MAX_VALUE;
  private volatile boolean tried;
  private volatile boolean hasConnected;
  private volatile boolean isRetry;
  private volatile long triedNanos;
  private volatile long connectedNanos;

  /** Takes the connect string, how many addresses it has, and a step before each connection. */
  ServerRotation(String addresses, int count, Runnable beforeConnecting, StoreContext context) {
    this.servers =
        new StaticHostProvider(
            new ConnectStringParser(addresses).getServerAddresses(), this::nextAddressOf);
    this.entries = servers.size();
    this.count = count;
    this.beforeConnecting = beforeConnecting;
    this.context = context;
  }

  /** Has a session that uses this class move to its next server. May block. */
  static void dropConnection(ZooKeeper handle) {
    try {
      handle.updateServerList("");
      // Its thread sees that only when it next has something to send.
      handle.exists("/", false, (code, path, unused, stat) -> {}, null);
    } catch (IOException ignored) {
      // The connection is broken already.
    }
  }

  /** Names the session that uses this object, whose server may grant less than the lease. */
  void serve(ZooKeeper handle) {
    session = new WeakReference<>(handle);
  }

  /** Returns a time before the last accepted connection was begun. */
  long connectedNanos() {
    return connectedNanos;
  }

  /**
   * Overstates the number, which the driver uses only to give each try its share of the session
   * timeout. A silent server could otherwise use up a hold's time, or the whole connect timeout.
   * The driver asks before its first try, and again as each connection is accepted.
   */
  @Override
  public int size() {
    if (tried) {
      quickestConnectNanos = Math.min(quickestConnectNanos, context.nanoTime() - triedNanos);
      // The driver never lengthens a try, so one that is too short for the link fails for good.
      long oneTryNanos = Math.max(SHORTEST_TRY.toNanos(), 2 * quickestConnectNanos);
      int tries = (int) Math.min(TRIES_WITH_SESSION, timeout().toNanos() / oneTryNanos);
      return Math.max(count, Math.max(tries, MIN_TRIES));
    }
    Duration oneTry = context.connectTimeout().dividedBy(MIN_TRIES);
    return count == 1 ? 1 : Math.max(count, (int) context.lease().dividedBy(oneTry));
  }

  @Override
  public InetSocketAddress next(long spinDelayMillis) {
    boolean hurries = hasConnected && timeout().compareTo(SHORT_TIMEOUT) < 0;
    if (hurries && isRetry) {
      LockSupport.parkNanos(SHORT_PAUSE.toNanos());
    }
    InetSocketAddress server = servers.next(hurries ? 0 : spinDelayMillis);
    beforeConnecting.run();
    tried = true;
    isRetry = true;
    triedNanos = context.nanoTime();
    if (hurries) {
      // This is the driver's thread, and its next step is a random sleep that no setting shortens.
      // An interrupt ends that sleep: the driver logs it and connects.
      Thread.currentThread().interrupt();
    }
    return server;
  }

  @Override
  public void onConnected() {
    connectedNanos = triedNanos;
    hasConnected = true;
    isRetry = false;
    servers.onConnected();
  }

  /**
   * The list never changes. Only {@link #dropConnection} calls this, and true drops the connection.
   */
  @Override
  public boolean updateServerList(Collection<InetSocketAddress> all, InetSocketAddress current) {
    return true;
  }

  private Duration timeout() {
    ZooKeeper handle = session.get();
    int granted = handle == null ? 0 : handle.getSessionTimeout();
    return granted > 0 ? Duration.ofMillis(granted) : context.lease();
  }

  /** The driver would pick one of a name's addresses at random, so perhaps the silent one again. */
  private InetAddress[] nextAddressOf(String name) throws UnknownHostException {
    InetAddress[] all = InetAddress.getAllByName(name);
    Arrays.sort(all, Comparator.comparing(InetAddress::getHostAddress));
    // The driver goes through its entries in turn, and two may have one name.
    int turn = firstTurn + lookUps++ / entries;
    return new InetAddress[] {all[Math.floorMod(turn, all.length)]};
  }
}
