package dev.latchkey.jdbc.internal.dialect;

import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.Socket;
import java.net.SocketTimeoutException;
import javax.net.SocketFactory;

/**
 * Sockets for PostgreSQL's driver. Before it hands over a notification, the driver looks for a
 * second one with a read that times out after 1 ms, which would delay every hand-off of a lock. On
 * these sockets that read times out at once.
 */
public final class PromptSockets extends SocketFactory {
  private static final int PEEK_MILLIS = 1;

  /** Called by the driver. */
  public PromptSockets() {}

  @Override
  public Socket createSocket() {
    return new Socket() {
      @Override
      public InputStream getInputStream() throws IOException {
        return new FilterInputStream(super.getInputStream()) {
          @Override
          public int read(byte[] buffer, int offset, int length) throws IOException {
            if (length > 0 && getSoTimeout() == PEEK_MILLIS && in.available() == 0) {
              throw new SocketTimeoutException("Nothing has arrived");
            }
            return in.read(buffer, offset, length);
          }
        };
      }
    };
  }

  @Override
  public Socket createSocket(String host, int port) {
    throw unconnectedOnly();
  }

  @Override
  public Socket createSocket(String host, int port, InetAddress localHost, int localPort) {
    throw unconnectedOnly();
  }

  @Override
  public Socket createSocket(InetAddress host, int port) {
    throw unconnectedOnly();
  }

  @Override
  public Socket createSocket(InetAddress host, int port, InetAddress localHost, int localPort) {
    throw unconnectedOnly();
  }

  private static UnsupportedOperationException unconnectedOnly() {
    return new UnsupportedOperationException("The driver connects its sockets itself");
  }
}
