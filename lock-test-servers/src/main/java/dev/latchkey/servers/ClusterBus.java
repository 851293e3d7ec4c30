package dev.latchkey.servers;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.Objects.requireNonNull;

import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The ports on which a Cluster's nodes talk to each other. With relays, each node announces the
 * port of a relay instead, which can hold back one sender's connections.
 */
final class ClusterBus implements AutoCloseable {
  /** Where each message has its sender's id. */
  private static final int SENDER_OFFSET = 40;

  private static final int ID_LENGTH = 40;

  private final Map<RedisServer, Port> own = new HashMap<>();
  private final Map<RedisServer, Port> announced = new HashMap<>();
  private final Map<RedisServer, Relay> relays = new HashMap<>();

  ClusterBus(List<RedisServer> nodes) {
    nodes.forEach(node -> own.put(node, node.reservePort()));
    announced.putAll(own);
  }

  void addRelays() {
    if (relays.isEmpty()) {
      own.keySet().forEach(RedisServer::requireNeverStarted);
      own.forEach(
          (node, port) -> {
            Port front = node.reservePort();
            announced.put(node, front);
            relays.put(
                node, new Relay(front.socketAddress(), port.socketAddress(), ClusterBus::header));
          });
    }
  }

  List<String> settings(RedisServer node) {
    String listen = "cluster-port " + portIn(own, node);
    return relays.isEmpty()
        ? List.of(listen)
        : List.of(listen, "cluster-announce-bus-port " + portOf(node));
  }

  /** Returns the port at which the others reach a node. */
  int portOf(RedisServer node) {
    return portIn(announced, node);
  }

  void cutOff(RedisServer victim) {
    if (relays.isEmpty() || victim.usesTls()) {
      throw new IllegalStateException("To cut a node off, use withPartitions() and no TLS");
    }
    ByteBuffer id = US_ASCII.encode(victim.text("CLUSTER", "MYID"));
    relays.forEach(
        (node, relay) ->
            relay.hold(
                header ->
                    node.equals(victim) || header.slice(SENDER_OFFSET, ID_LENGTH).equals(id)));
  }

  void heal() {
    relays.values().forEach(Relay::resume);
  }

  @Override
  public void close() {
    relays.values().forEach(Relay::close);
  }

  private static int portIn(Map<RedisServer, Port> ports, RedisServer node) {
    return requireNonNull(ports.get(node)).number();
  }

  private static ByteBuffer header(SocketChannel source) throws IOException {
    ByteBuffer header = ByteBuffer.allocate(SENDER_OFFSET + ID_LENGTH);
    while (header.hasRemaining()) {
      if (source.read(header) < 0) {
        throw new EOFException();
      }
    }
    return header.flip();
  }
}
