package dev.latchkey.simulation;

import dev.latchkey.LockHandle;
import dev.latchkey.simulation.NestingThread.Call;
import dev.latchkey.simulation.NestingThread.Held;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Works out the deadlocks of one instant from the threads themselves, by brute force. */
final class TrueDeadlocks {
  private final List<Call> calls;

  /** For each call and each name that it could take, the calls whose threads are in the way. */
  private final List<List<BitSet>> blockers = new ArrayList<>();

  /** Only for calm runs, in which a reader that waits among readers must be behind a writer. */
  TrueDeadlocks(List<Call> calls) {
    this.calls = calls;
    for (Call call : calls) {
      blockers.add(awaitedBy(call).stream().map(this::holdersOf).toList());
    }
  }

  static List<String> awaitedBy(Call call) {
    List<String> names = call.wanted.names().stream().distinct().sorted().toList();
    if (call.wanted.kind() != Wanted.Kind.ALL_OF) {
      return names;
    }
    return names.stream().filter(name -> !call.thread.taken().contains(name)).limit(1).toList();
  }

  static List<String> heldBy(Call call) {
    return Stream.concat(
            call.outer.stream()
                .map(Held::handle)
                .filter(LockHandle::isHeld)
                .flatMap(handle -> handle.names().stream()),
            call.thread.stillHeld().stream())
        .toList();
  }

  Set<List<Call>> find() {
    Set<List<Call>> found = new LinkedHashSet<>();
    for (int call = 0; call < calls.size(); call++) {
      BitSet members = new BitSet();
      members.set(0, calls.size());
      for (BitSet before = null; !members.equals(before); ) {
        before = (BitSet) members.clone();
        for (int other : before.stream().toArray()) {
          boolean isStuck = blockers.get(other).stream().allMatch(before::intersects);
          members.set(other, isStuck && leads(call, other, before) && leads(other, call, before));
        }
      }
      if (members.get(call)) {
        found.add(members.stream().mapToObj(calls::get).toList());
      }
    }
    return found;
  }

  private BitSet holdersOf(String name) {
    BitSet holders = new BitSet();
    for (int i = 0; i < calls.size(); i++) {
      holders.set(i, heldBy(calls.get(i)).contains(name));
    }
    return holders;
  }

  private boolean leads(int from, int to, BitSet among) {
    BitSet reached = new BitSet();
    blockers.get(from).forEach(reached::or);
    reached.and(among);
    for (int count = 0; count < reached.cardinality(); ) {
      count = reached.cardinality();
      for (int next : reached.stream().toArray()) {
        blockers.get(next).forEach(reached::or);
      }
      reached.and(among);
    }
    return reached.get(to);
  }
}
