package dev.latchkey.jdbc;

import static dev.latchkey.jdbc.ConnectTest.assertRefused;
import static dev.latchkey.jdbc.Workloads.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.latchkey.Locks;
import dev.latchkey.jdbc.internal.dialect.PromptSockets;
import dev.latchkey.jdbc.internal.dialect.Sql;
import dev.latchkey.jdbc.internal.pool.UrlDataSource;
import dev.latchkey.servers.PostgresServer;
import dev.latchkey.spi.StoreUrl;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.sql.Connection;
import java.sql.SQLException;
import org.junit.jupiter.api.Test;
import org.postgresql.PGConnection;
import org.postgresql.PGNotification;

class PromptSocketsTest {
  @Test
  void cutsShortOnlyAPeekThatWouldFindNothing() throws IOException {
    try (ServerSocket server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
        Socket socket = new PromptSockets().createSocket()) {
      socket.connect(server.getLocalSocketAddress());
      InputStream input = socket.getInputStream();
      byte[] one = new byte[1];

      socket.setSoTimeout(1);
      assertThatThrownBy(() -> input.read(one)).hasMessage("Nothing has arrived");
      socket.setSoTimeout(2);
      assertThatThrownBy(() -> input.read(one))
          .isInstanceOf(SocketTimeoutException.class)
          .hasMessageNotContaining("Nothing has arrived");

      try (Socket peer = server.accept()) {
        peer.getOutputStream().write(new byte[] {7, 8});
        socket.setSoTimeout(0);
        assertThat(input.readNBytes(1)).containsExactly(7);
        socket.setSoTimeout(1);
        assertThat(input.readNBytes(1)).containsExactly(8);
      }
    }
  }

  @Test
  void aTlsConnectionOutlivesItsPeeks() throws SQLException {
    try (PostgresServer server = new PostgresServer().withTls().start()) {
      UrlDataSource source = new UrlDataSource(StoreUrl.parse(server.url()), PATIENCE);
      try (Connection listening = source.getConnection();
          Connection notifying = source.getConnection()) {
        Sql.execute(listening, "LISTEN turns");
        for (int turn = 0; turn < 3; turn++) {
          Sql.execute(notifying, "NOTIFY turns, '" + turn + "'");

          assertThat(listening.unwrap(PGConnection.class).getNotifications(30_000))
              .extracting(PGNotification::getParameter)
              .containsExactly(Integer.toString(turn));
        }
      }
    }
  }

  @Test
  void givesWayToTheFactoryThatAUrlNames() {
    String url = Product.POSTGRESQL.shared().url() + "&socketFactory=com.example.Missing";

    assertRefused(Locks.builder().url(url), "com.example.Missing");
  }
}
