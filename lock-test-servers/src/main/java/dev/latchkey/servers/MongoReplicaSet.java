package dev.latchkey.servers;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.util.ArrayList;
import java.util.List;

/**
 * Three MongoDB members. A lost primary is replaced in about three seconds.
 *
 * <p>A member has one address for its peers and for the clients that discover it, so all of them
 * come through one relay. A peer is known by its first message, so isolation does not work with
 * TLS. A member's own {@code url()} leads straight to it.
 */
public final class MongoReplicaSet extends Ensemble<MongoServer, MongoReplicaSet> {
  private static final int GREETING_BYTES = 4096;

  private final List<String> members = new ArrayList<>();

  /** Reserves ports for a replica set that is not yet started. */
  public MongoReplicaSet() {
    super(MongoServer::new);
    for (MongoServer member : nodes()) {
      member.joinSet();
      Port advertised = member.reservePort();
      members.add("{_id: %d, host: '%s'}".formatted(members.size(), advertised.address()));
      Relay relay =
          new Relay(
              advertised.socketAddress(),
              new InetSocketAddress(advertised.socketAddress().getAddress(), member.port()),
              MongoReplicaSet::firstMessage);
      nodes().forEach(dialler -> addLink(dialler, member, relay));
    }
  }

  @Override
  public String url() {
    return url("mongodb", nodes()) + "/" + MongoServer.DATABASE;
  }

  /** Demands this password of the user {@code latchkey}, on every member. */
  public MongoReplicaSet withPassword(String password) {
    return withEach(member -> member.withPassword(password));
  }

  /** Has the primary step down, as {@code rs.stepDown()} does, and waits until another leads. */
  public void stepDown() {
    MongoServer old = leader();
    Wait.until(
        "a primary other than " + old,
        () -> {
          if (leader().equals(old)) {
            old.send("admin", "{replSetStepDown: 3, secondaryCatchUpPeriodSecs: 2}");
          }
          return !leader().equals(old);
        });
  }

  @Override
  void form() {
    String settings =
        "{electionTimeoutMillis: 2500, heartbeatIntervalMillis: 500, catchUpTimeoutMillis: 1000}";
    Io.run(() -> nodes().get(0).initiate("members: " + members + ", settings: " + settings));
    // Until they have copied its data, the others can neither be elected nor confirm a write.
    for (MongoServer member : nodes()) {
      Wait.until(member + " to join", member::hasData);
    }
    Wait.until(
        "the user",
        () -> {
          leader().addUser();
          return true;
        });
  }

  @Override
  boolean claimsToLead(MongoServer node) {
    return Io.get(node::isPrimary);
  }

  @Override
  void hold(SingleServer<?> to, Relay relay) {
    relay.hold(
        greeting ->
            nodes().stream()
                .filter(from -> !from.equals(to) && (isIsolated(from) || isIsolated(to)))
                .anyMatch(from -> comesFrom(from, greeting)));
  }

  private static ByteBuffer firstMessage(SocketChannel source) throws IOException {
    ByteBuffer first = ByteBuffer.allocate(GREETING_BYTES);
    source.read(first);
    return first.flip();
  }

  /** A member's greeting has the field {@code hostInfo}, a string that ends in its own port. */
  private static boolean comesFrom(MongoServer member, ByteBuffer greeting) {
    String text = ISO_8859_1.decode(greeting.duplicate()).toString();
    return text.contains("hostInfo\0") && text.contains(":" + member.port() + "\0");
  }
}
