package dev.latchkey.tck.internal.checks;

import dev.latchkey.DistributedLock;
import dev.latchkey.LockClient;
import dev.latchkey.LockHandle;
import dev.latchkey.LockMode;
import dev.latchkey.tck.internal.run.Trial;
import java.util.List;

/** The ways to lock one name. */
enum LockKind {
  PLAIN,
  FAIR,
  WRITE,
  ALL_OF,
  ANY_OF,
  READ;

  private static final List<LockKind> ALL = List.of(values());

  /** Returns each kind in turn. */
  static LockKind inTurn(int index) {
    return ALL.get(index % ALL.size());
  }

  DistributedLock of(LockClient client, String name) {
    return switch (this) {
      case PLAIN -> client.lock(name);
      case FAIR -> client.fairLock(name);
      case WRITE -> client.readWriteLock(name).writeLock();
      case ALL_OF -> client.allOf(List.of(name));
      case ANY_OF -> client.anyOf(List.of(name));
      case READ -> client.readWriteLock(name).readLock();
    };
  }

  LockMode mode() {
    return this == READ ? LockMode.SHARED : LockMode.EXCLUSIVE;
  }

  /** Has threads of three clients fight for one name, in every way, blocking and async. */
  static CriticalSection contend(Trial trial) {
    var section = new CriticalSection(trial);
    trial.inParallel(
        9,
        worker -> {
          for (int round = 0; round < 10; round++) {
            // Plain locks of one client pass locally, so half of all rounds use them.
            LockKind kind = round < 5 ? PLAIN : inTurn(worker + round);
            DistributedLock lock = kind.of(trial.client(worker), trial.name());
            try (LockHandle held =
                round % 2 == 0 ? lock.acquire(trial.patience()) : trial.hold(lock)) {
              section.visit(kind.mode(), held.fencingToken());
            }
          }
        });
    return section;
  }
}
