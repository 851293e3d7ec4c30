package dev.latchkey.redis.internal.topology;

import java.util.BitSet;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/**
 * One line of CLUSTER NODES.
 *
 * @param ip empty if the reporting node does not know it
 * @param hostName empty if it announces none
 * @param epoch the configuration epoch, which rises when the node takes slots over
 * @param slots the slots that it serves, without those that it is still importing
 */
record ClusterNode(
    String id,
    String ip,
    String hostName,
    String port,
    List<String> flags,
    long epoch,
    BitSet slots) {
  private static final Pattern LINE =
      Pattern.compile(
          "(\\p{XDigit}{40}) ([^\\s@,]*):(\\d+)(?:@\\d+)?,?([^\\s,]*)\\S*"
              + " (\\S+) \\S+ \\S+ \\S+ (\\d+)(.*)");
  private static final Pattern RANGE = Pattern.compile(" (\\d+)(?:-(\\d+))?");

  static List<ClusterNode> parse(Object reply) {
    return LINE.matcher(reply.toString()).results().map(ClusterNode::of).toList();
  }

  /** Returns its host name if it announces one, or else its address. */
  String host() {
    return hostName.isEmpty() ? ip : hostName;
  }

  boolean isReporter() {
    return flags.contains("myself");
  }

  /** Returns whether a majority of the masters have agreed that it is down. */
  boolean hasFailed() {
    return flags.contains("fail");
  }

  private static ClusterNode of(MatchResult line) {
    BitSet slots = new BitSet();
    for (MatchResult range : RANGE.matcher(line.group(7)).results().toList()) {
      int first = Integer.parseInt(range.group(1));
      slots.set(first, (range.group(2) == null ? first : Integer.parseInt(range.group(2))) + 1);
    }
    return new ClusterNode(
        line.group(1),
        line.group(2),
        line.group(4),
        line.group(3),
        List.of(line.group(5).split(",")),
        Long.parseLong(line.group(6)),
        slots);
  }
}
