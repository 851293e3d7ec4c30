package dev.latchkey.servers;

import java.io.DataInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.SocketChannel;
import java.util.ArrayList;
import java.util.List;

/** Three ZooKeeper servers. One that hears nothing from its peers for 3 s stops serving. */
public final class ZooKeeperEnsemble extends Ensemble<ZooKeeperServer, ZooKeeperEnsemble> {
  private static final int SYNC_LIMIT_TICKS = 15;
  private static final int INIT_LIMIT_TICKS = 50;

  private record Peer(int id, ZooKeeperServer server, Port quorum, Port election) {}

  /** Reserves ports for an ensemble that is not yet started. */
  public ZooKeeperEnsemble() {
    super(ZooKeeperServer::new);
    List<Peer> peers = new ArrayList<>();
    for (ZooKeeperServer node : nodes()) {
      peers.add(new Peer(peers.size() + 1, node, node.reservePort(), node.reservePort()));
    }
    for (Peer self : peers) {
      List<String> settings =
          new ArrayList<>(
              List.of("syncLimit=" + SYNC_LIMIT_TICKS, "initLimit=" + INIT_LIMIT_TICKS));
      for (Peer peer : peers) {
        Peer seen = peer.equals(self) ? self : throughRelays(self.server(), peer);
        settings.add(
            "server." + seen.id() + "=" + seen.quorum().address() + ":" + seen.election().number());
      }
      self.server().joinEnsemble(self.id(), settings);
    }
  }

  @Override
  public String url() {
    return url("zookeeper", nodes());
  }

  /**
   * Stops the leader as a rolling restart does, and waits for the next one. ZooKeeper has no other
   * way to hand over the lead. {@link #start()} brings the stopped server back.
   */
  public void stopLeader() {
    leader().terminate();
    awaitHealthy();
  }

  @Override
  boolean claimsToLead(ZooKeeperServer node) {
    return node.command("srvr").contains("Mode: leader");
  }

  private Peer throughRelays(ZooKeeperServer dialler, Peer peer) {
    Port quorum = dialler.reservePort();
    Port election = dialler.reservePort();
    addLink(
        dialler,
        peer.server(),
        new Relay(quorum.socketAddress(), peer.quorum().socketAddress(), Relay.Greeting.UNCHANGED));
    addLink(
        dialler,
        peer.server(),
        new Relay(
            election.socketAddress(),
            peer.election().socketAddress(),
            ZooKeeperEnsemble::withoutReturnAddress));
    return new Peer(peer.id(), peer.server(), quorum, election);
  }

  /**
   * An election connection opens with the dialler's real address, and a peer with a higher id calls
   * back there, past the relays. Given the older greeting, the id alone, it calls the address in
   * its own configuration.
   */
  private static ByteBuffer withoutReturnAddress(SocketChannel source) throws IOException {
    var greeting = new DataInputStream(Channels.newInputStream(source));
    greeting.skipNBytes(Long.BYTES); // The protocol version.
    long id = greeting.readLong();
    greeting.skipNBytes(greeting.readInt());
    return ByteBuffer.allocate(Long.BYTES).putLong(id).flip();
  }
}
