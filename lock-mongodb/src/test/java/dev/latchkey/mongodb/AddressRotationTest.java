package dev.latchkey.mongodb;

import static org.assertj.core.api.Assertions.assertThat;

import com.mongodb.MongoSocketException;
import com.mongodb.ServerAddress;
import com.mongodb.connection.ClusterId;
import com.mongodb.connection.ConnectionId;
import com.mongodb.connection.ServerId;
import com.mongodb.event.ServerHeartbeatFailedEvent;
import dev.latchkey.Locks;
import dev.latchkey.spi.StoreUrl;
import java.net.UnknownHostException;
import java.time.Duration;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class AddressRotationTest extends OnOneMember {
  private static final ServerAddress PAIR = new ServerAddress("pair.latchkey.test");
  private static final MongoSocketException SILENCE = new MongoSocketException("silent", PAIR);

  private AddressRotation rotation;

  @BeforeEach
  void startAtTheFirstAddress() throws UnknownHostException {
    connect(
        Locks.builder()
            .store(
                context -> {
                  rotation = new AddressRotation(context);
                  return new MongoLockProvider().open(StoreUrl.parse(url()), context);
                }));
    assertThat(address()).isEqualTo("127.0.0.1");
  }

  @Test
  void aHeartbeatFromBeforeAFailedCallDoesNotLeadBack() throws UnknownHostException {
    rotation.callFailed(SILENCE);
    failHeartbeatAfter(Duration.ofHours(1));

    assertThat(address()).isEqualTo("127.0.0.2");
  }

  @Test
  void eachNewHeartbeatThatFailsMovesOn() throws UnknownHostException {
    // The first one began before it looked the name up.
    failHeartbeatAfter(Duration.ofHours(1));
    assertThat(address()).isEqualTo("127.0.0.2");

    failHeartbeatAfter(Duration.ZERO);
    assertThat(address()).isEqualTo("127.0.0.1");
  }

  private void failHeartbeatAfter(Duration elapsed) {
    ConnectionId monitor = new ConnectionId(new ServerId(new ClusterId(), PAIR));
    rotation.serverHeartbeatFailed(
        new ServerHeartbeatFailedEvent(monitor, elapsed.toNanos(), true, SILENCE));
  }

  private String address() throws UnknownHostException {
    return rotation.lookupByName(PAIR.getHost()).get(0).getHostAddress();
  }
}
