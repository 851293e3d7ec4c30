package dev.latchkey.internal.deadlock;

import static java.util.Objects.requireNonNull;

import dev.latchkey.LockInfo;
import dev.latchkey.LockMode;
import dev.latchkey.Participant;
import dev.latchkey.internal.admin.StoredParticipant;
import dev.latchkey.internal.client.WaitNote;
import dev.latchkey.internal.deadlock.Wait.Held;
import dev.latchkey.internal.deadlock.Wait.Obstacle;
import dev.latchkey.spi.Occupant;
import dev.latchkey.spi.Snapshot;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;

/** The locks that one search has read, and the waits that their holders have noted. */
final class WaitGraph {
  /** How far down a queue a reader is looked for. */
  private static final int MAX_WAITERS = 1_000;

  /** The holders of a name that wait, and the first {@code depth} requests in its queue. */
  private record Lock(List<Held> holds, List<Participant> waiters, int depth) {}

  private final Map<String, Lock> locks = new HashMap<>();
  private final SortedMap<String, Wait> waits = new TreeMap<>();

  /** Adds the answer to an inspection that asked for {@code depth} waiters. */
  void add(String name, Snapshot found, int depth) {
    add(name, read(found.holders()), read(found.waiters()), depth);
  }

  /** Adds a lock, unless none of its holders waits. */
  void addIfNoted(LockInfo lock) {
    if (lock.holders().stream().anyMatch(holder -> !holder.waitsFor().isEmpty())) {
      add(lock.name(), lock.holders(), lock.waiters(), MAX_WAITERS);
    }
  }

  boolean hasRead(String name, int depth) {
    Lock lock = locks.get(name);
    return lock != null && lock.depth >= depth;
  }

  /**
   * Follows some waits as far as the locks read so far allow. Returns the names on the way, read or
   * not, each with the number of waiters to read.
   */
  Map<String, Integer> namesReachedFrom(Collection<WaitNote> starts) {
    Map<String, Integer> reached = new LinkedHashMap<>();
    Set<String> followed = new HashSet<>();
    Deque<WaitNote> toFollow = new ArrayDeque<>(starts);
    while (!toFollow.isEmpty()) {
      WaitNote note = toFollow.remove();
      if (!followed.add(note.id())) {
        continue;
      }
      List<String> names = note.wanted().names();
      int blocked = (int) names.stream().takeWhile(name -> !holdsOf(name).isEmpty()).count();
      // One name whose holder runs is a way out, so a large semaphore mostly costs one read.
      boolean hasWayOut = blocked < names.size() && hasRead(names.get(blocked), 0);
      int needed = Math.min(names.size(), blocked + 1 + (hasWayOut ? 0 : blocked));
      for (String name : names.subList(0, needed)) {
        List<Held> holds = holdsOf(name);
        if (blocked == names.size()) {
          holds.forEach(held -> toFollow.add(held.by().note));
        }
        reached.merge(name, couldShare(note, holds) ? MAX_WAITERS : 0, Math::max);
      }
    }
    return reached;
  }

  /** Returns the deadlocks that the notes suggest, confirmed or not. */
  List<Cycle> cycles() {
    Map<Wait, List<Obstacle>> obstacles = new LinkedHashMap<>();
    for (Wait wait : waits.values()) {
      obstacles.put(
          wait,
          wait.note.wanted().names().stream().map(name -> obstacle(wait.note, name)).toList());
    }
    return new Components(obstacles)
        .find().stream().map(members -> new Cycle(members, obstacles)).toList();
  }

  private void add(String name, List<Participant> holders, List<Participant> waiters, int depth) {
    List<Held> holds = new ArrayList<>();
    for (Participant holder : holders) {
      if (holder instanceof StoredParticipant stored) {
        stored.note().ifPresent(note -> holds.add(held(name, holder, note)));
      }
    }
    locks.put(name, new Lock(holds, waiters, depth));
  }

  private Held held(String name, Participant holder, WaitNote note) {
    Wait wait = waits.computeIfAbsent(note.id(), id -> new Wait(note));
    return new Held(name, holder, wait, note.vouchesFor());
  }

  private List<Held> holdsOf(String name) {
    Lock lock = locks.get(name);
    return lock == null ? List.of() : lock.holds;
  }

  private Obstacle obstacle(WaitNote note, String name) {
    List<Held> holds = holdsOf(name);
    if (!couldShare(note, holds)) {
      return new Obstacle(holds, null);
    }
    // The reader must be in the queue. Otherwise: it is granted, a writer queues, and the reader's
    // client, which has yet to hear of its grant, vouches for a wait behind that writer.
    Participant writer = null;
    for (Participant waiter : requireNonNull(locks.get(name)).waiters) {
      if (writer == null && waiter.mode() == LockMode.EXCLUSIVE) {
        writer = waiter;
      } else if (writer != null && waiter.id().equals(note.readerId())) {
        return new Obstacle(holds, writer);
      }
    }
    return new Obstacle(List.of(), null);
  }

  private static boolean couldShare(WaitNote note, List<Held> holds) {
    return note.mode() == LockMode.SHARED
        && holds.stream().anyMatch(held -> held.holder().mode() == LockMode.SHARED);
  }

  private static List<Participant> read(List<Occupant> occupants) {
    return occupants.stream().<Participant>map(StoredParticipant::new).toList();
  }
}
