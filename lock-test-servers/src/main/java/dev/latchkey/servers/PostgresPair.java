package dev.latchkey.servers;

import java.net.InetSocketAddress;
import java.util.List;

/**
 * A PostgreSQL primary and its synchronous standby: a commit waits until the standby has it on
 * disk. The standby dials the primary through a relay, so that it can be cut off with no firewall.
 */
public final class PostgresPair extends ServerGroup<PostgresServer, PostgresPair> {
  /** For each node, the port and the relay through which the other one reaches it. */
  private final List<Port> relayPorts;

  private final List<Relay> relays;
  private volatile int primary;

  /** Reserves ports for two servers that are not yet started. */
  public PostgresPair() {
    super(2, PostgresServer::new);
    // A standby that was away must find the log that it missed, and ask for it soon.
    withEach(
        node -> node.withArguments("--wal_keep_size=256MB", "--wal_retrieve_retry_interval=100ms"));
    relayPorts = nodes().stream().map(PostgresServer::reservePort).toList();
    relays = List.of(relayTo(0), relayTo(1));
    assignRoles(0);
  }

  /** Returns a URL that lists both servers, and leads to whichever is the primary. */
  @Override
  public String url() {
    PostgresServer first = nodes().get(0);
    return first.url().replace(first.address(), first.address() + "," + nodes().get(1).address())
        + "&targetServerType=primary";
  }

  /** Returns the server that takes writes. */
  public PostgresServer primary() {
    return nodes().get(primary);
  }

  /** Returns the other server. While it is frozen or down, commits wait. */
  public PostgresServer standby() {
    return nodes().get(1 - primary);
  }

  /** Cuts the standby off from the primary, in silence, so commits wait. Clients reach both. */
  public void isolateStandby() {
    relays.forEach(Relay::hold);
  }

  /** Ends the isolation. What was held back arrives late, as after a real partition. */
  public void heal() {
    relays.forEach(Relay::resume);
  }

  /**
   * Kills the primary and promotes the standby, which then commits alone. {@link #start()} brings
   * the former primary back as a new synchronous standby.
   */
  public synchronized void failover() {
    primary().kill();
    primary().wipe();
    assignRoles(1 - primary);
    primary()
        .sql(
            "ALTER SYSTEM RESET synchronous_standby_names",
            "SELECT pg_reload_conf()",
            "SELECT pg_promote()");
    heal();
  }

  @Override
  public void close() {
    relays.forEach(Relay::close);
    super.close();
  }

  @Override
  void awaitHealthy() {
    primary().sql("ALTER SYSTEM SET synchronous_standby_names = '*'", "SELECT pg_reload_conf()");
    awaitOnPrimary("a synchronous standby", "sync_state = 'sync' AND state = 'streaming'");
    // Commits that were made without a standby are safe only once it has them too.
    String written = primary().sql("SELECT pg_current_wal_flush_lsn()");
    awaitOnPrimary("the standby to catch up", "flush_lsn >= '" + written + "'");
  }

  private void awaitOnPrimary(String event, String condition) {
    String query = "SELECT count(*) > 0 FROM pg_stat_replication WHERE " + condition;
    Wait.until(event + " in " + this, () -> primary().sql(query).equals("t"));
  }

  private void assignRoles(int newPrimary) {
    primary = newPrimary;
    primary().followNobody();
    standby().follow(primary(), relayPorts.get(primary).number());
  }

  @SuppressWarnings("AddressSelection") // The host is a literal address, not a name.
  private Relay relayTo(int node) {
    return new Relay(
        relayPorts.get(node).socketAddress(),
        new InetSocketAddress(Port.HOST, nodes().get(node).port()),
        Relay.Greeting.UNCHANGED);
  }
}
