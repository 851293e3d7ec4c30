package dev.latchkey;

import dev.latchkey.internal.deadlock.DeadlockSearch;
import java.util.List;
import java.util.stream.Stream;

/**
 * The operator's view of a namespace. Each call blocks for at most the store timeout per round
 * trip, and throws {@link LockUnavailableException} if the store does not answer.
 */
public interface LockAdmin {
  /** Returns who holds a name and who waits for it. */
  LockInfo inspect(String name);

  /**
   * Returns the locks in use whose names start with {@code prefix}, which is plain text and may be
   * empty. The stream reads the store a page at a time as it is consumed, in no stated order. A
   * lock that comes or goes meanwhile may be missed, and one may appear twice.
   */
  Stream<LockInfo> list(String prefix);

  /**
   * Returns the deadlocks in the namespace, each from about two seconds after it has formed. It
   * lists all locks in use, and writes nothing.
   */
  default List<Deadlock> deadlocks() {
    return DeadlockSearch.in(this);
  }

  /**
   * Ends one hold. The lock is free at once, while its holder learns of the loss by its next
   * renewal: until then only the fencing token protects the resource.
   *
   * @param holderId a {@link Participant#id()}, which no later grant shares
   * @return false if that hold had already ended
   */
  boolean revoke(String name, String holderId);
}
