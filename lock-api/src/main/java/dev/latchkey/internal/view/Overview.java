package dev.latchkey.internal.view;

import dev.latchkey.Deadlock;
import dev.latchkey.LockAdmin;
import dev.latchkey.LockInfo;
import dev.latchkey.Participant;
import java.time.Instant;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.TreeSet;

/**
 * The locks that most need a look, from one pass over a namespace in constant memory.
 *
 * @param lockCount how many locks are in use
 * @param waitingCalls how many calls wait for them in all
 * @param longestHolds the locks whose oldest holds are the oldest
 * @param longestQueues the locks for which the most calls wait
 */
public record Overview(
    long lockCount,
    long waitingCalls,
    List<LockInfo> longestHolds,
    List<LockInfo> longestQueues,
    List<Deadlock> deadlocks) {

  /** Reads the locks with a prefix, and keeps up to {@code limit} in each ranking. Blocks. */
  public static Overview read(LockAdmin admin, String prefix, int limit) {
    NavigableSet<LockInfo> holds =
        ranking(
            Comparator.comparing(
                lock -> oldest(lock.holders()).flatMap(Participant::since).orElse(Instant.MAX)));
    NavigableSet<LockInfo> queues = ranking(Comparator.comparingInt(lock -> -lock.waitingCalls()));
    long count = 0;
    long waiting = 0;
    boolean anyHolderWaits = false;
    for (Iterator<LockInfo> locks = admin.list(prefix).iterator(); locks.hasNext(); ) {
      LockInfo lock = locks.next();
      count++;
      waiting += lock.waitingCalls();
      anyHolderWaits |= lock.holders().stream().anyMatch(holder -> !holder.waitsFor().isEmpty());
      if (lock.holders().stream().anyMatch(holder -> !holder.isRetained())) {
        rank(lock, holds, limit);
      }
      if (lock.waitingCalls() > 0) {
        rank(lock, queues, limit);
      }
    }
    // The search lists all locks again, and there is no deadlock unless a holder waits.
    List<Deadlock> deadlocks = anyHolderWaits ? admin.deadlocks() : List.of();
    return new Overview(count, waiting, List.copyOf(holds), List.copyOf(queues), deadlocks);
  }

  /** Returns who began first. Those whose start is unknown come last. */
  public static Optional<Participant> oldest(List<Participant> participants) {
    return participants.stream().min(Comparator.comparing(who -> who.since().orElse(Instant.MAX)));
  }

  private static NavigableSet<LockInfo> ranking(Comparator<LockInfo> order) {
    return new TreeSet<>(order.thenComparing(LockInfo::name));
  }

  private static void rank(LockInfo lock, NavigableSet<LockInfo> ranking, int limit) {
    ranking.add(lock);
    if (ranking.size() > limit) {
      ranking.pollLast();
    }
  }
}
