package dev.latchkey.etcd;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** A relay that forgets its open connections, as a firewall may, and goes on serving new ones. */
final class OneSilentConnection implements AutoCloseable {
  private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();

  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final List<Socket> sockets = new CopyOnWriteArrayList<>();
  private final Set<Socket> silent = ConcurrentHashMap.newKeySet();
  private final ServerSocket listener;

  OneSilentConnection(int serverPort) throws IOException {
    listener = new ServerSocket(0, 0, LOOPBACK);
    threads.execute(() -> relayTo(serverPort));
  }

  int port() {
    return listener.getLocalPort();
  }

  void silenceOpenConnections() {
    silent.addAll(sockets);
  }

  @Override
  public void close() throws IOException {
    listener.close();
    for (Socket socket : sockets) {
      socket.close();
    }
    threads.shutdown();
  }

  private void relayTo(int serverPort) {
    try {
      while (true) {
        Socket client = listener.accept();
        Socket server = new Socket(LOOPBACK, serverPort);
        sockets.addAll(List.of(client, server));
        threads.execute(() -> pump(client, server));
        threads.execute(() -> pump(server, client));
      }
    } catch (IOException expected) {
      // The relay was closed.
    }
  }

  private void pump(Socket from, Socket to) {
    byte[] buffer = new byte[8192];
    try {
      to.setTcpNoDelay(true);
      int length = from.getInputStream().read(buffer);
      while (length >= 0 && !silent.contains(from)) {
        to.getOutputStream().write(buffer, 0, length);
        length = from.getInputStream().read(buffer);
      }
    } catch (IOException expected) {
      // One end went away.
    }
  }
}
