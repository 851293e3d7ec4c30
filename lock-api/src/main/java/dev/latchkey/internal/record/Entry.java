package dev.latchkey.internal.record;

import dev.latchkey.LockMode;

/**
 * A request or a claim in a record.
 *
 * @param token the first token of its grant, or zero if it has none
 * @param deadline the store's time after which anyone may remove it, in epoch milliseconds
 * @param leaseMillis how far each sign of life moves the deadline ahead
 */
record Entry(
    String id, LockMode mode, long token, long deadline, long leaseMillis, String description) {

  boolean isHolder() {
    return token != 0;
  }

  boolean hasExpired(StoreTime now) {
    return deadline < now.earliest();
  }

  /** Returns how long it is sure to last, which is negative if it may have expired. */
  long millisLeft(StoreTime now) {
    return deadline - now.latest();
  }

  /**
   * Returns this entry with at least a lease left, and always with another deadline. Were nothing
   * written, an earlier write that is still on its way could land and shorten the entry.
   */
  Entry extended(StoreTime now) {
    long least = now.latest() + leaseMillis;
    boolean clockWentBack = deadline - least > leaseMillis;
    long later = clockWentBack ? least : Math.max(least, deadline + 1);
    return new Entry(id, mode, token, later, leaseMillis, description);
  }

  Entry granted(long firstToken) {
    return new Entry(id, mode, firstToken, deadline, leaseMillis, description);
  }

  Entry amended(LockMode newMode, String newDescription) {
    return new Entry(id, newMode, token, deadline, leaseMillis, newDescription);
  }
}
