package dev.latchkey.acceptance.setups;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicLong;

/** A server's port at another loopback address, which leads to the server or says nothing. */
final class Listener implements AutoCloseable {
  private final ServerSocket socket;
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final AtomicLong bytes = new AtomicLong();
  private volatile boolean frozen;

  private Listener(String address, int port) throws IOException {
    socket = new ServerSocket(port, 200, InetAddress.getByName(address));
  }

  /** The kernel completes connections that nobody accepts, as it does for a frozen server. */
  static Listener silent(String address, int port) throws IOException {
    return new Listener(address, port);
  }

  static Listener forwarding(String address, int port) throws IOException {
    var listener = new Listener(address, port);
    listener.threads.submit(listener::forward);
    return listener;
  }

  /** Returns how much has passed, in both directions. */
  long bytes() {
    return bytes.get();
  }

  /** Passes nothing more, on old connections or on new ones. */
  void freeze() {
    frozen = true;
  }

  @Override
  public void close() throws IOException {
    socket.close();
    threads.shutdown();
  }

  private Void forward() throws IOException {
    while (true) {
      Socket client = socket.accept();
      Socket server = new Socket("127.0.0.1", socket.getLocalPort());
      threads.submit(() -> copy(client, server));
      threads.submit(() -> copy(server, client));
    }
  }

  private Void copy(Socket from, Socket to) throws IOException {
    try (from;
        to) {
      to.setTcpNoDelay(true);
      byte[] buffer = new byte[8192];
      for (int read; (read = from.getInputStream().read(buffer)) > 0; ) {
        if (!frozen) {
          bytes.addAndGet(read);
          to.getOutputStream().write(buffer, 0, read);
        }
      }
      return null;
    }
  }
}
