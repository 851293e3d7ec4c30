package dev.latchkey.tck;

/** A way to cut one node of a store off from its peers, while its clients still reach it. */
public final class Partition {
  private final String nodeUrl;
  private final String majorityUrl;
  private final Disruption disruption;

  private Partition(String nodeUrl, String majorityUrl, Disruption disruption) {
    this.nodeUrl = nodeUrl;
    this.majorityUrl = majorityUrl;
    this.disruption = disruption;
  }

  /** Describes a partition by the URL of the one node, that of the others, and its cause. */
  public static Partition of(String nodeUrl, String majorityUrl, Disruption disruption) {
    return new Partition(nodeUrl, majorityUrl, disruption);
  }

  /** Returns the URL of the node that is struck. */
  public String nodeUrl() {
    return nodeUrl;
  }

  /** Returns the URL of the other nodes. */
  public String majorityUrl() {
    return majorityUrl;
  }

  /** Returns the fault itself. */
  public Disruption disruption() {
    return disruption;
  }
}
