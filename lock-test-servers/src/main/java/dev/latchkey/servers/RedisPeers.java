package dev.latchkey.servers;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.UUID;

/**
 * The logins that the servers of a Redis deployment use with each other. Each server has its own,
 * so a partition is a matter of taking rights away, and clients still reach every address.
 */
final class RedisPeers {
  private final List<RedisServer> servers;
  private final String password = UUID.randomUUID().toString();
  private volatile Set<RedisServer> minority = Set.of();

  RedisPeers(List<RedisServer> servers) {
    this.servers = servers;
  }

  static String userOf(RedisServer server) {
    return "peer-" + server.port();
  }

  String password() {
    return password;
  }

  /** Returns the lines that let a server admit its peers, and log in to its master. */
  List<String> settings(RedisServer server) {
    List<String> lines = new ArrayList<>();
    servers.forEach(
        peer -> lines.add("user " + userOf(peer) + " on >" + password + " ~* &* +@all"));
    lines.add("masteruser " + userOf(server));
    lines.add("masterauth " + password);
    return lines;
  }

  /** Returns the servers that can answer and are not cut off. */
  List<RedisServer> inMajority(List<RedisServer> some) {
    return some.stream().filter(server -> isAwake(server) && !minority.contains(server)).toList();
  }

  void cutOff(Collection<RedisServer> some) {
    if (!minority.isEmpty()) {
      throw new IllegalStateException(minority + " are cut off already");
    }
    minority = Set.copyOf(some);
    setRightsAcross("-@all");
  }

  void heal() {
    setRightsAcross("+@all");
    minority = Set.of();
  }

  private void setRightsAcross(String rights) {
    for (RedisServer server : servers.stream().filter(RedisPeers::isAwake).toList()) {
      for (RedisServer peer : servers) {
        if (minority.contains(peer) != minority.contains(server)) {
          server.command("ACL", "SETUSER", userOf(peer), rights);
          server.command("CLIENT", "KILL", "USER", userOf(peer));
        }
      }
      // A failover saves the rights of the moment, which a restart would bring back.
      server.saveSettings();
    }
  }

  private static boolean isAwake(RedisServer server) {
    return server.isRunning() && !server.isFrozen();
  }
}
