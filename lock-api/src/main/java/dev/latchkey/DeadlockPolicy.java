package dev.latchkey;

/** What a client does about a {@link Deadlock} that one of its threads is in. */
public enum DeadlockPolicy {
  /** Logs it and tells the listeners. The threads go on waiting. This is the default. */
  REPORT,
  /**
   * Reports it, and lets this client's wait be the one that fails with {@link
   * LockDeadlockException}. One wait of the deadlock fails, however many clients have this policy.
   */
  BREAK,
  /** Nothing. No other client can then see a deadlock that passes through this one. */
  OFF
}
