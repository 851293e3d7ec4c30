package dev.latchkey.simulation;

import dev.latchkey.DistributedLock;
import dev.latchkey.LockClient;
import dev.latchkey.LockMode;
import dev.latchkey.internal.client.LockSpec;
import java.util.List;

/** A kind of lock, and the names that a hold of it may have. */
record Wanted(Kind kind, List<String> names) {
  enum Kind {
    PLAIN,
    FAIR,
    READ,
    WRITE,
    ALL_OF,
    ANY_OF,
    SEMAPHORE
  }

  private static final String SEMAPHORE = "pool";

  static Wanted plain(String name) {
    return new Wanted(Kind.PLAIN, List.of(name));
  }

  static Wanted semaphore(int permits) {
    return new Wanted(Kind.SEMAPHORE, LockSpec.semaphore(SEMAPHORE, permits).names());
  }

  DistributedLock lockOf(LockClient client) {
    String name = names.get(0);
    return switch (kind) {
      case PLAIN -> client.lock(name);
      case FAIR -> client.fairLock(name);
      case READ -> client.readWriteLock(name).readLock();
      case WRITE -> client.readWriteLock(name).writeLock();
      case ALL_OF -> client.allOf(names);
      case ANY_OF -> client.anyOf(names);
      case SEMAPHORE -> client.semaphore(SEMAPHORE, names.size());
    };
  }

  LockMode mode() {
    return kind == Kind.READ ? LockMode.SHARED : LockMode.EXCLUSIVE;
  }

  boolean isFair() {
    return kind == Kind.FAIR || kind == Kind.READ || kind == Kind.WRITE;
  }

  boolean isMetBy(List<String> held) {
    return kind == Kind.ALL_OF
        ? held.containsAll(names)
        : held.size() == 1 && names.contains(held.get(0));
  }
}
