package dev.latchkey.spi.record;

import dev.latchkey.LockUnavailableException;
import dev.latchkey.internal.record.Keys;
import dev.latchkey.internal.record.RecordLockStore;
import dev.latchkey.spi.LockStore;
import dev.latchkey.spi.StoreContext;

/**
 * Turns a {@link RecordStore} into a {@link LockStore}, with queues, readers, tokens, claims,
 * administration, bridging and clean-up.
 *
 * <p>The result starts no thread, and takes all its time and timers from the context. It keeps its
 * state on the thread that it shares with the engine, so code that wraps it must call it from
 * there: in a call from the engine, a scheduled task, or a dependent of a bounded stage.
 */
public final class RecordLocks {
  private RecordLocks() {}

  /**
   * Prepares the store, proves that it answers a read and tells its time, and returns locks that
   * close it when they are closed. Blocks for at most the connect timeout, and closes the store if
   * it throws.
   *
   * @param address names the store in an error, and so must not have a password
   * @throws LockUnavailableException if the store is unreachable or refuses the client
   */
  public static LockStore open(RecordStore store, StoreContext context, String address) {
    return RecordLockStore.open(store, context, address);
  }

  /** Like {@link #open}, for a store that is ready and known to answer. Does not block. */
  public static LockStore of(RecordStore store, StoreContext context) {
    return RecordLockStore.start(store, context);
  }

  /** Returns the key of a lock's record, for tests and tools. */
  public static String keyOf(String namespace, String name) {
    return new Keys(namespace).lock(name);
  }

  /**
   * Returns the prefix of the keys of a namespace's locks and claims, for tests and tools. Its
   * token counters, of which there is a fixed number, have another.
   */
  public static String prefixOf(String namespace) {
    return new Keys(namespace).namesPrefix();
  }
}
