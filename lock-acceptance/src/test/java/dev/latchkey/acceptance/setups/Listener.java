package dev.latchkey.acceptance.setups;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** A server's port at another loopback address, which leads to the server or says nothing. */
final class Listener implements AutoCloseable {
  private final ServerSocket socket;
  private final ExecutorService threads = Executors.newCachedThreadPool();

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

  private static long copy(Socket from, Socket to) throws IOException {
    try (from;
        to) {
      to.setTcpNoDelay(true);
      return from.getInputStream().transferTo(to.getOutputStream());
    }
  }
}
