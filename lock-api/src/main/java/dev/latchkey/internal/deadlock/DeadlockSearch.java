package dev.latchkey.internal.deadlock;

import dev.latchkey.Deadlock;
import dev.latchkey.LockAdmin;
import dev.latchkey.LockInfo;
import java.util.List;
import java.util.stream.Stream;

/** Finds all deadlocks of a namespace by inspection alone, from a client that is in none. */
public final class DeadlockSearch {
  private DeadlockSearch() {}

  /** Returns the deadlocks for which all members have vouched. Blocks. */
  public static List<Deadlock> in(LockAdmin admin) {
    List<Cycle> listed = vouchedFor(admin.list(""));
    // The listing may have read a lock before the members vouched, or long ago.
    Stream<LockInfo> readAgain =
        listed.stream()
            .flatMap(cycle -> cycle.members().stream())
            .flatMap(member -> member.waitsFor().stream())
            .distinct()
            .map(admin::inspect);
    return vouchedFor(readAgain).stream()
        .filter(listed::contains)
        .map(Deadlock.class::cast)
        .toList();
  }

  private static List<Cycle> vouchedFor(Stream<LockInfo> locks) {
    WaitGraph graph = new WaitGraph();
    locks.forEach(graph::addIfNoted);
    return graph.cycles().stream().filter(Cycle::isVouchedFor).toList();
  }
}
