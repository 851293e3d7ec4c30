package dev.latchkey.jdbc;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.util.HexFormat;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;

/** A proxy on loopback that silences single connections for good, while new ones work. */
final class SilencingProxy implements AutoCloseable {
  private static final String RENEWAL = Command.Kind.CHECK.word;

  /** MySQL's driver sends bytes so. */
  private static final String RENEWAL_IN_HEX =
      HexFormat.of().formatHex(RENEWAL.getBytes(ISO_8859_1));

  private final Database target;
  private final int targetPort;
  private final ServerSocket listener = new ServerSocket(0, 0, InetAddress.getLoopbackAddress());
  private final Set<Socket> clients = ConcurrentHashMap.newKeySet();
  private final Set<Socket> silenced = ConcurrentHashMap.newKeySet();
  private final AtomicBoolean awaitsRenewal = new AtomicBoolean();

  SilencingProxy(Database target) throws IOException {
    this.target = target;
    this.targetPort = URI.create(target.url().substring("jdbc:".length())).getPort();
    new Thread(this::accept).start();
  }

  /** Returns the database as it is reached through the proxy. */
  Database database() {
    String url = target.url().replace(":" + targetPort + "/", ":" + listener.getLocalPort() + "/");
    return new Database(target.product(), url);
  }

  void silenceOpenConnections() {
    silenced.addAll(clients);
  }

  /** Silences the connection that next carries a renewal, before the server sees it. */
  void silenceNextRenewal() {
    awaitsRenewal.set(true);
  }

  int silencedCount() {
    return silenced.size();
  }

  /** Resets the silenced connections, so that nothing waits for them. */
  void resetSilenced() throws IOException {
    for (Socket client : silenced) {
      client.close();
    }
  }

  @Override
  public void close() throws IOException {
    listener.close();
    silenceOpenConnections();
    resetSilenced();
  }

  private void accept() {
    try {
      while (true) {
        Socket client = listener.accept();
        Socket server = new Socket(InetAddress.getLoopbackAddress(), targetPort);
        clients.add(client);
        new Thread(() -> forward(client, server, client)).start();
        new Thread(() -> forward(server, client, client)).start();
      }
    } catch (IOException expected) {
      // The proxy was closed.
    }
  }

  private void forward(Socket from, Socket to, Socket client) {
    byte[] buffer = new byte[1 << 16];
    try (from;
        to) {
      to.setTcpNoDelay(true);
      for (int length; (length = from.getInputStream().read(buffer)) >= 0; ) {
        if (from.equals(client) && isRenewal(buffer, length) && awaitsRenewal.getAndSet(false)) {
          silenced.add(client);
        }
        if (!silenced.contains(client)) {
          to.getOutputStream().write(buffer, 0, length);
        }
      }
    } catch (IOException expected) {
      // One end went away, and closing tells the other.
    }
  }

  private static boolean isRenewal(byte[] buffer, int length) {
    String text = new String(buffer, 0, length, ISO_8859_1).toLowerCase(Locale.ROOT);
    return text.contains(RENEWAL) || text.contains(RENEWAL_IN_HEX);
  }
}
