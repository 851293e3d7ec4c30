package dev.latchkey.servers;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;

/**
 * Three Consul servers. A lost leader is replaced in one to three seconds.
 *
 * <p>All peers dial a server at one address, so its relay tells them apart by where they dial from:
 * 127.0.0.11 to 127.0.0.13, which Linux has by default. Isolation cuts Raft and forwarded calls,
 * but not gossip.
 */
public final class ConsulCluster extends Ensemble<ConsulServer, ConsulCluster> {
  /** Reserves ports for a cluster that is not yet started. */
  public ConsulCluster() {
    super(ConsulServer::new);
    for (int index = 0; index < SIZE; index++) {
      ConsulServer member = nodes().get(index);
      member.joinCluster("127.0.0.1" + (index + 1), nodes());
      Relay relay =
          new Relay(member.advertisedAddress(), member.peerAddress(), ConsulCluster::noteDialler);
      nodes().forEach(dialler -> addLink(dialler, member, relay));
    }
  }

  @Override
  public String url() {
    return url("consul", nodes());
  }

  /** Turns ACLs on, with this management token. */
  public ConsulCluster withPassword(String password) {
    return withEach(member -> member.withPassword(password));
  }

  @Override
  void hold(SingleServer<?> to, Relay relay) {
    relay.hold(
        note ->
            isIsolated(to)
                || nodes().stream().anyMatch(from -> isIsolated(from) && hasDialled(from, note)));
  }

  @Override
  boolean claimsToLead(ConsulServer node) {
    return node.isLeader();
  }

  /** The buffer has nothing remaining, so the relay sends none of it. */
  private static ByteBuffer noteDialler(SocketChannel source) throws IOException {
    byte[] address = ((InetSocketAddress) source.getRemoteAddress()).getAddress().getAddress();
    return ByteBuffer.wrap(address).position(address.length);
  }

  private static boolean hasDialled(ConsulServer member, ByteBuffer note) {
    return ByteBuffer.wrap(member.peerAddress().getAddress().getAddress())
        .equals(note.duplicate().rewind());
  }
}
