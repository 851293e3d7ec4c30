package dev.latchkey.tck.fault;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.UnaryOperator;

/** The proxy for one server: a port on loopback, and the connections made through it. */
@SuppressWarnings("AddressSelection") // HOST is a literal address, not a name.
final class EndpointProxy implements Link, AutoCloseable {
  static final String HOST = "127.0.0.1";
  private static final int BACKLOG = 256;
  private static final int CONNECT_TIMEOUT_MILLIS = 10_000;

  private final InetSocketAddress target;
  private final UnaryOperator<InputStream> replyFilter;
  private final ServerSocket listener;
  private final AtomicLong requestBytes = new AtomicLong();
  private final List<Tunnel> tunnels = new ArrayList<>();
  private final List<Tunnel> stranded = new ArrayList<>();
  private Passage requests = Passage.OPEN;
  private Passage replies = Passage.OPEN;
  private boolean refusing;

  EndpointProxy(InetSocketAddress target, UnaryOperator<InputStream> replyFilter) {
    this.target = target;
    this.replyFilter = replyFilter;
    try {
      listener = new ServerSocket();
      listener.bind(new InetSocketAddress(HOST, 0), BACKLOG);
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot open a proxy port on " + HOST, e);
    }
    Daemons.start("tck-proxy-listener", this::acceptAll);
  }

  String address() {
    return HOST + ":" + port();
  }

  int port() {
    return listener.getLocalPort();
  }

  boolean leadsTo(InetSocketAddress server) {
    return target.getHostString().equalsIgnoreCase(server.getHostString())
        && target.getPort() == server.getPort();
  }

  @Override
  public synchronized void cut() {
    refusing = true;
    tunnels.forEach(Tunnel::reset);
    tunnels.clear();
  }

  @Override
  public void silence() {
    set(Passage.HELD, Passage.HELD);
  }

  synchronized void silenceOpenConnections() {
    tunnels.forEach(tunnel -> tunnel.set(Passage.HELD, Passage.HELD));
  }

  @Override
  public void delay(Duration latency) {
    var slow = new Passage(Passage.Kind.PASS, latency);
    set(slow, slow);
  }

  @Override
  public void dropReplies() {
    set(Passage.OPEN, Passage.DROPPED);
  }

  @Override
  public void holdReplies() {
    set(Passage.OPEN, Passage.HELD);
  }

  @Override
  public void holdRequests() {
    set(Passage.HELD, Passage.OPEN);
  }

  @Override
  public synchronized Runnable strandRequests() {
    List<Runnable> deliveries = tunnels.stream().map(Tunnel::strand).toList();
    stranded.addAll(tunnels);
    tunnels.clear();
    heal();
    return () -> deliveries.forEach(Runnable::run);
  }

  @Override
  public void heal() {
    set(Passage.OPEN, Passage.OPEN);
  }

  @Override
  public synchronized int connectionCount() {
    return (int) tunnels.stream().filter(Tunnel::isOpen).count();
  }

  @Override
  public long requestBytes() {
    return requestBytes.get();
  }

  @Override
  public synchronized void close() {
    cut();
    stranded.forEach(Tunnel::reset);
    try {
      listener.close();
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot close the proxy at " + address(), e);
    }
  }

  private synchronized void set(Passage forRequests, Passage forReplies) {
    refusing = listener.isClosed();
    requests = forRequests;
    replies = forReplies;
    tunnels.forEach(tunnel -> tunnel.set(requests, replies));
  }

  private void acceptAll() {
    try {
      while (true) {
        Socket client = listener.accept();
        Daemons.start("tck-proxy", () -> connect(client));
      }
    } catch (IOException expected) {
      // The proxy was closed.
    }
  }

  private void connect(Socket client) {
    var server = new Socket();
    try {
      if (!isRefusing()) {
        client.setTcpNoDelay(true);
        server.setTcpNoDelay(true);
        var resolved = new InetSocketAddress(target.getHostString(), target.getPort());
        server.connect(resolved, CONNECT_TIMEOUT_MILLIS);
        if (admit(new Tunnel(client, server, requestBytes::addAndGet))) {
          return;
        }
      }
    } catch (IOException expected) {
      // The server is down, which the reset tells the client.
    }
    Tunnel.reset(client);
    Tunnel.reset(server);
  }

  private synchronized boolean isRefusing() {
    return refusing;
  }

  private synchronized boolean admit(Tunnel tunnel) {
    if (refusing) {
      return false;
    }
    tunnels.removeIf(old -> !old.isOpen());
    tunnels.add(tunnel);
    tunnel.set(requests, replies);
    tunnel.start(replyFilter);
    return true;
  }
}
