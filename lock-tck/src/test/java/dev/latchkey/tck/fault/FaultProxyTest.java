package dev.latchkey.tck.fault;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.net.URI;
import java.time.Duration;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(60)
class FaultProxyTest {
  @AutoClose private ServerSocket listener;
  @AutoClose private FaultProxy proxy;
  @AutoClose private Socket client;
  @AutoClose private Socket server;

  @BeforeEach
  void connect() throws IOException {
    listener = new ServerSocket(0, 10, InetAddress.getByName("127.0.0.1"));
    proxy = FaultProxy.inFrontOf("test://127.0.0.1:" + listener.getLocalPort());
    client = dial();
    server = listener.accept();
    send(client, "hello");
    expect(server, "hello");
  }

  @Test
  void aCutResetsOldAndNewConnectionsUntilItHeals() throws IOException {
    proxy.cut();
    assertThatThrownBy(() -> client.getInputStream().read()).isInstanceOf(SocketException.class);
    assertThatThrownBy(
            () -> {
              try (Socket refused = dial()) {
                refused.getInputStream().read();
              }
            })
        .isInstanceOf(SocketException.class);
    assertThat(proxy.connectionCount()).isZero();

    proxy.heal();
    try (Socket again = dial();
        Socket accepted = listener.accept()) {
      send(again, "back");
      expect(accepted, "back");
    }
  }

  @Test
  void silenceHoldsBytesAndClosesUntilItHeals() throws IOException {
    proxy.silence();
    send(server, "reply");
    send(client, "request");
    client.shutdownOutput();
    expectNothing(server);
    expectNothing(client);

    proxy.heal();
    expect(server, "request");
    expect(client, "reply");
    assertThat(server.getInputStream().read()).isEqualTo(-1);
  }

  @Test
  void aDelayHoldsEachMessage() throws IOException {
    proxy.delay(Duration.ofMillis(100));
    long start = System.nanoTime();
    send(client, "request");
    expect(server, "request");
    assertThat(Duration.ofNanos(System.nanoTime() - start)).isGreaterThan(Duration.ofMillis(99));
  }

  @Test
  void heldRepliesArriveOnHealing() throws IOException {
    proxy.holdReplies();
    send(client, "request");
    expect(server, "request");
    send(server, "reply");
    expectNothing(client);

    proxy.heal();
    expect(client, "reply");
  }

  @Test
  void droppedRepliesNeverArrive() throws IOException {
    proxy.dropReplies();
    send(client, "request");
    expect(server, "request");
    // More than the sockets' buffers hold, so the proxy has read some by the time this returns.
    server.getOutputStream().write(new byte[32 << 20]);

    proxy.heal();
    assertThatThrownBy(() -> client.getInputStream().read()).isInstanceOf(SocketException.class);
  }

  @Test
  void aStrandedRequestArrivesAfterALaterOne() throws IOException {
    proxy.holdRequests();
    send(client, "first");
    await().until(() -> proxy.requestBytes() == "hellofirst".length());
    Runnable deliver = proxy.strandRequests();

    try (Socket again = dial();
        Socket accepted = listener.accept()) {
      send(again, "second");
      expect(accepted, "second");
    }
    expectNothing(server);
    deliver.run();
    expect(server, "first");
  }

  @Test
  void aClosedConnectionIsNoLongerCounted() throws IOException {
    client.close();
    assertThat(server.getInputStream().read()).isEqualTo(-1);
    server.close();
    await().until(() -> proxy.connectionCount() == 0);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "redlock://u:p%40ss@127.0.0.1:1, localhost ,[::1]:3/?lease=1s | redlock://u:p%40ss@P,P,P/?lease=1s",
        "' ZooKeeper://localhost/app '| ZooKeeper://P/app",
        "jdbc:postgresql://localhost/db?password=a@b//c | jdbc:postgresql://P/db?password=a@b//c"
      })
  void replacesTheServersOfAUrlAndNothingElse(String url, String expected) {
    try (var other = FaultProxy.inFrontOf(url)) {
      assertThat(other.url().replaceAll("127\\.0\\.0\\.1:\\d{4,5}", "P")).isEqualTo(expected);
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "memory:x",
        "redis-cluster://:secret@localhost:1?tls=true",
        "other://:secret@localhost"
      })
  void refusesAUrlThatItCannotServe(String url) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> FaultProxy.inFrontOf(url))
        .withMessageStartingWith("No proxy")
        .withMessageNotContaining("secret");
  }

  private Socket dial() throws IOException {
    URI address = URI.create(proxy.url());
    return new Socket(address.getHost(), address.getPort());
  }

  private static void send(Socket socket, String text) throws IOException {
    socket.getOutputStream().write(text.getBytes(UTF_8));
  }

  private static void expect(Socket socket, String text) throws IOException {
    socket.setSoTimeout(30_000);
    assertThat(socket.getInputStream().readNBytes(text.length())).asString(UTF_8).isEqualTo(text);
  }

  private static void expectNothing(Socket socket) throws IOException {
    socket.setSoTimeout(100);
    assertThatThrownBy(() -> socket.getInputStream().read())
        .isInstanceOf(SocketTimeoutException.class);
  }
}
