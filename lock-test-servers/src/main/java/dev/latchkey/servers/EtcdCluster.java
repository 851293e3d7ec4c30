package dev.latchkey.servers;

import java.net.UnixDomainSocketAddress;
import java.util.Optional;

/** Three etcd members. A lost leader is replaced in one to two seconds. */
public final class EtcdCluster extends Ensemble<EtcdServer, EtcdCluster> {
  /** Reserves ports for a cluster that is not yet started. */
  public EtcdCluster() {
    super(EtcdServer::new);
    for (int id = 1; id <= SIZE; id++) {
      EtcdServer member = nodes().get(id - 1);
      member.joinCluster(id, SIZE);
      String socket = EtcdServer.peerSocket(id);
      for (EtcdServer dialler : nodes()) {
        if (!dialler.equals(member)) {
          addLink(
              dialler,
              member,
              new Relay(
                  UnixDomainSocketAddress.of(dialler.file(socket)),
                  UnixDomainSocketAddress.of(member.file(socket)),
                  Relay.Greeting.UNCHANGED));
        }
      }
    }
  }

  @Override
  public String url() {
    return url("etcd", nodes());
  }

  /** Demands this password of the user {@code root}, on every member. */
  public EtcdCluster withPassword(String password) {
    return withEach(member -> member.withPassword(password));
  }

  /**
   * Hands the lead to a follower, as {@code etcdctl move-leader} does, and waits until it leads.
   */
  public void moveLeader() {
    EtcdServer old = leader();
    EtcdServer next =
        awake().stream().filter(member -> !member.equals(old)).findAny().orElseThrow();
    // etcd abandons a move that takes longer than an election timeout, so it is asked again.
    Wait.until(
        "a leader other than " + old,
        () -> {
          if (leader().equals(old)) {
            old.moveLeaderTo(next);
          }
          return !leader().equals(old);
        });
  }

  /** The first member turns authentication on, and the others hear of it a moment later. */
  @Override
  void form() {
    for (EtcdServer member : nodes()) {
      Wait.forValue("a login at " + member, () -> Optional.of(member.logIn()));
    }
  }

  @Override
  boolean claimsToLead(EtcdServer node) {
    return node.isLeader();
  }
}
