package dev.latchkey.tck;

/** Something that a check needs from a {@link StoreFixture}. Later versions may add more. */
public enum Capability {
  /** Network faults between one client and the store. */
  PROXY("put a proxy in front of the store"),
  /** Clients in other JVMs, to be killed and frozen. */
  CHILD_JVM("run a client in another JVM"),
  /** A child JVM whose wall clock is wrong, which needs libfaketime on the machine. */
  WRONG_CLOCK("set a client's wall clock without libfaketime"),
  /** A Java version that has virtual threads. */
  VIRTUAL_THREADS("start virtual threads"),
  /** A hold deleted with the store's own tools. */
  DELETION("delete a hold behind its holder's back"),
  /** A count of what the store keeps. */
  ENTRY_COUNT("count the store's entries"),
  /** A store that answers nobody. */
  OUTAGE("make the whole store stop answering"),
  /** A crash, and a restart with the data. */
  RESTART("restart the store"),
  /** A crash, and a restart without the data. */
  DATA_LOSS("restart the store without its data"),
  /** The death of the leading node. */
  LEADER_LOSS("kill a leading node"),
  /** A node cut off from the majority. */
  PARTITION("cut a node off from its peers"),
  /** One of several independent nodes restarting without its data. */
  EMPTY_NODE("restart one of several independent nodes empty"),
  /** A leading node that stalls for longer than a lease, and then carries on. */
  LEADER_STALL("stall a leading node"),
  /** An orderly change of the leading node, as an operator makes before maintenance. */
  PLANNED_FAILOVER("make a planned failover");

  private final String action;

  Capability(String action) {
    this.action = action;
  }

  String defaultExcuse() {
    return "the fixture cannot " + action;
  }
}
